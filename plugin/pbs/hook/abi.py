"""cputally.h, through ctypes."""

import ctypes
import os
from ctypes import byref, c_char_p, c_double, c_int, c_int32, c_uint32, c_uint64, c_void_p

from . import NotHere

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Optional, Type, TypeVar
    Struct = TypeVar("Struct", bound=ctypes.Structure)

VERSION = 1
OK, NOT_HERE, UNSEEN = 0, 4, 5
FINAL, PARTIAL = 1, 2
HAS_TOTAL = 1

Logger = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)


class Options(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("config_path", c_char_p), ("node_name", c_char_p),
                ("log", Logger), ("log_context", c_void_p)]


class Settings(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("correct_totals", c_uint32), ("interval_seconds", c_uint32),
                ("slurm_unchecked_releases", c_uint32), ("cpu_factor", c_double)]


class JobInfo(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("flags", c_uint32), ("scheduler", c_char_p), ("id", c_char_p),
                ("step", c_char_p), ("run", c_char_p), ("user", c_char_p), ("group", c_char_p),
                ("account", c_char_p), ("queue", c_char_p), ("name", c_char_p),
                ("cores", c_uint32), ("nodes", c_uint32), ("keeper_pid", c_int32),
                ("keeper_path", c_char_p)]


class Usage(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("quality", c_uint32), ("user_ns", c_uint64),
                ("system_ns", c_uint64)]


class Ending(ctypes.Structure):
    _fields_ = [("size", c_uint32), ("flags", c_uint32), ("total_ns", c_uint64),
                ("user_ns", c_uint64), ("system_ns", c_uint64), ("rounding_ns", c_uint64),
                ("cpu_factor", c_double), ("tasks", c_uint32)]


def sized(kind: "Type[Struct]", **members: "Any") -> "Struct":
    """A struct that knows its size. Empty text becomes NULL."""
    for name, value in members.items():
        if isinstance(value, str):
            members[name] = value.encode("utf-8", "surrogateescape") or None
    return kind(size=ctypes.sizeof(kind), **members)


class Failed(Exception):
    """The library's own account of a fault."""


class Node:
    """Never closed: its process ends with the event."""

    def __init__(self, path: str, name: str, config: str, log: "Callable[[str], None]") -> None:
        # A node may keep its libraries elsewhere than the host on which `setup` ran.
        self.library = ctypes.CDLL(path if os.path.exists(path) else os.path.basename(path))
        version = self.library.cputally_abi_version()
        if version != VERSION:
            raise OSError("%s has ABI version %d, not %d: install the release that the server has"
                          % (path, version, VERSION))
        self.library.cputally_last_error.restype = c_char_p
        self.logger = Logger(lambda context, level, line: log(line.decode("utf-8", "replace")))
        self.handle = c_void_p()
        options = sized(Options, config_path=config, node_name=name, log=self.logger)
        self.check(self.library.cputally_open(byref(options), byref(self.handle)))

    def check(self, status: int) -> None:
        if status == NOT_HERE:
            raise NotHere()
        if status != OK:
            raise Failed(self.library.cputally_last_error().decode("utf-8", "replace"))

    def settings(self) -> Settings:
        settings = sized(Settings)
        self.check(self.library.cputally_get_settings(self.handle, byref(settings)))
        return settings

    def sweep(self) -> None:
        self.check(self.library.cputally_sweep(self.handle))


class Tally:
    """One job's handle, closed on leaving a `with` block."""

    def __init__(self, node: Node, info: JobInfo) -> None:
        self.node, self.library, self.handle = node, node.library, c_void_p()
        node.check(self.library.cputally_job_open(node.handle, byref(info), byref(self.handle)))

    def __enter__(self) -> "Tally":
        return self

    def __exit__(self, *exception: object) -> None:
        self.library.cputally_job_close(self.handle)

    def attach(self, pid: int) -> None:
        self.node.check(self.library.cputally_job_attach(self.handle, pid))

    def borrowed(self) -> bool:
        return bool(self.library.cputally_job_borrowed(self.handle))

    def sample(self) -> "Optional[Usage]":
        return self.usage(self.library.cputally_job_sample)

    def end(self, ending: Ending) -> "Optional[Usage]":
        return self.usage(self.library.cputally_job_end, byref(ending))

    def recorded(self) -> None:
        self.library.cputally_job_recorded(self.handle)

    def usage(self, call: "Any", *arguments: object) -> "Optional[Usage]":
        """None if no process of the job was seen here."""
        usage = Usage(ctypes.sizeof(Usage))
        status = call(self.handle, *arguments, byref(usage))
        if status == UNSEEN:
            return None
        self.node.check(status)
        return usage
