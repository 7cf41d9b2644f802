"""Keeps a task's command line and environment from being changed by the mere presence of a hook.

MoM hands both to a launch hook as lines of text and runs what comes back. That trims blanks, cuts
an argument at its first line break, and drops one that is not UTF-8. If a hook exits with an error
of no special meaning, MoM runs the task as it was.
"""

from .job import EVENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEEP_AS_IT_WAS = 3


def comes_back_whole(text: str, event: "Any") -> bool:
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
