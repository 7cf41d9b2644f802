"""What is particular to the events that start or adopt a task."""

import os

from .job import EVENT
from .mom import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List

# If a launch hook exits with a status of no special meaning, MoM runs the task as it was.
KEEP_AS_IT_WAS = 3


def comes_back_whole(text: str, event: "Any") -> bool:
    """MoM hands a task's command line and environment to a launch hook as lines of text, and runs
    what comes back. That trims blanks, cuts an argument at its first line break, and loses one that
    is not UTF-8."""
    try:
        lines = ["progname=" + event.progname]
        lines += ["argv[%d]=%s" % numbered for numbered in enumerate(event.argv)]
        lines += ['env="""%s"""' % event.env, "job.id=" + event.job.id]
    except Exception:
        return False
    # Only the environment and the variable list are quoted. MoM splits a value at an escaped comma
    # that follows an escaped backslash.
    return (text.startswith("".join(EVENT + line + "\n" for line in lines))
            and text.count('"""') == 4 and text.count(EVENT + "env=") == 1 and r"\\\," not in text)


def is_in_other_job(cgroups: str, job_id: str) -> bool:
    """From /proc/PID/cgroup: our groups are pbs-ID, the stock hook's jobid/ID."""
    paths = cgroups.replace("\n", "/\n")
    return any(part.partition("/")[0] != job_id
               for mark in ("/pbs-", "/jobid/") for part in paths.split(mark)[1:])


def owned_session(pid: int, user: str, job_id: str) -> "List[int]":
    """The processes that MoM adopts with `pid`. It checks whose they are only after the hook."""
    import pwd
    uid, sessions = pwd.getpwnam(user).pw_uid, {}
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            if os.stat("/proc/%d" % process).st_uid == uid:
                sessions[process] = os.getsid(process)
        except OSError:
            pass
    return [process for process, session in sessions.items()
            if session > 1 and session == sessions.get(pid)
            and not is_in_other_job(text_of("/proc/%d/cgroup" % process), job_id)]
