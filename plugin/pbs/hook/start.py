"""Makes the other modules importable, and hands them the event. It can import none of them."""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, Dict, List, Optional

PACKAGE = "cputally_hook"


class Importer:
    def __init__(self, modules: "Dict[str, bytes]") -> None:
        self.modules = modules

    def find_spec(self, name: str, *_: object) -> "Any":
        if name not in self.modules:
            return None
        spec: "Any" = type(os.__spec__)  # importlib.machinery.ModuleSpec, without the import
        return spec(name, self, is_package=name == PACKAGE)

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        exec(marshal.loads(self.modules[module.__name__]), vars(module))


def compile_and_keep(sources: "Dict[str, str]", cache: str) -> "Dict[str, bytes]":
    """The loader finds this module's code and the others' bytes in `cache`."""
    codes = {name: compile(text, name, "exec", optimize=2) for name, text in sources.items()}
    own = codes.pop(PACKAGE + ".start")
    modules = {name: marshal.dumps(code) for name, code in codes.items()}
    try:
        with open("%s.%d" % (cache, os.getpid()), "xb") as draft:
            draft.write(marshal.dumps((own, modules)))
        os.rename(draft.name, cache)
    except OSError:
        pass
    return modules


def start(pbs: "Any", arguments: "List[str]", meter: str, modules: "Optional[Dict[str, bytes]]",
          sources: "Dict[str, str]", cache: str) -> None:
    """`modules` is None if the loader found nothing in `cache`."""
    sys.meta_path.insert(0, Importer(modules or compile_and_keep(sources, cache)))
    __import__(PACKAGE + ".events").events.handle(pbs, arguments, meter)
