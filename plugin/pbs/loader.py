"""cputally's hook, as `cputally setup pbs` imports it. Edit plugin/pbs/hook, not this copy.

It carries its modules with it, so that the site's epilogue script still runs on a node that has
none of cputally's files.
"""

import marshal
import os
import sys

import pbs  # type: ignore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, Dict

METER = "@METER@"
DIGEST = "@DIGEST@"
PACKAGE = "cputally_hook"
SOURCES: "Dict[str, str]" = {
    # @SOURCES@
}


def compiled(directory: str) -> "Dict[str, bytes]":
    """Compiling costs more than measuring, so the result is kept among MoM's temporary files,
    which only root can write and MoM itself clears."""
    cache = "%s/cputally-%s.%s" % (directory, DIGEST, sys.implementation.cache_tag)
    try:
        with open(cache, "rb") as kept:
            if os.fstat(kept.fileno()).st_uid == 0:
                return dict(marshal.loads(kept.read()))
    except Exception:
        pass
    modules = {name: marshal.dumps(compile(text, name, "exec")) for name, text in SOURCES.items()}
    try:
        with open("%s.%d" % (cache, os.getpid()), "xb") as draft:
            draft.write(marshal.dumps(modules))
        os.rename(draft.name, cache)
    except OSError:
        pass
    return modules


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


def main() -> None:
    with open("/proc/self/cmdline", "rb") as file:
        arguments = os.fsdecode(file.read()).split("\0")
    event_file = arguments[arguments.index("-i") + 1]
    sys.meta_path.insert(0, Importer(compiled(os.path.dirname(event_file))))
    __import__(PACKAGE + ".events").events.handle(pbs, arguments, METER)


# An exception that left the hook would make MoM kill the job.
try:
    main()
except BaseException as error:
    try:
        pbs.logmsg(pbs.LOG_WARNING, "cputally: %s; PBS's own figures stand" % ascii(error))
    except BaseException:
        pass
