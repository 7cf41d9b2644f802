"""cputally's hook, as `cputally setup pbs` imports it. Edit plugin/pbs/hook, not this copy.

It carries its modules with it, so that the site's epilogue script still runs on a node that has
none of cputally's files. PBS compiles this file for every event, so it does no more than find them
compiled, among MoM's temporary files, which only root can write and MoM itself clears.
"""

import gc
import marshal
import os
import sys

import pbs  # type: ignore

METER = "@METER@"
SOURCES: "dict[str, str]" = {
    # @SOURCES@
}

# An exception that left the hook would make MoM kill the job.
try:
    gc.disable()
    with open("/proc/self/cmdline", "rb", 0) as file:
        arguments = os.fsdecode(file.read()).split("\0")
    cache = "%s/cputally-@DIGEST@.%s" % (
        os.path.dirname(arguments[arguments.index("-i") + 1]), sys.implementation.cache_tag)
    try:
        with open(cache, "rb", 0) as file:
            start, modules = marshal.loads(b"" if os.fstat(file.fileno()).st_uid else file.read())
    except Exception:
        start, modules = SOURCES["cputally_hook.start"], None
    scope: "dict[str, object]" = {}
    exec(start, scope)
    scope["start"](pbs, arguments, METER, modules, SOURCES, cache)  # type: ignore
except BaseException as error:
    try:
        pbs.logmsg(pbs.LOG_WARNING, "cputally: %s; PBS's own figures stand" % ascii(error))
    except BaseException:
        pass
