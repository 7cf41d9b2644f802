"""Runs the site's mom_priv/epilogue, which MoM skips once any epilogue hook is enabled."""

import grp
import os
import pwd
import signal
import stat
import time

from . import RESOURCES
from .job import Ambiguous, Job
from .mom import Mom, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Dict, List, Tuple

# MoM's own codes for how a script ended.
REFUSED, KILLED, TIMED_OUT = -1, -3, -4
REQUEUE_IF_CHECKPOINTED = 2


def is_trusted(status: os.stat_result) -> bool:
    bits = stat.S_IRUSR | stat.S_IXUSR | stat.S_IWGRP | stat.S_IWOTH
    return (status.st_uid == 0 and stat.S_ISREG(status.st_mode)
            and status.st_mode & bits == stat.S_IRUSR | stat.S_IXUSR)


def certain(job: Job, name: str) -> str:
    """A job that imitates MoM's lines may not choose a value, nor escape the script."""
    try:
        return job.get(name)
    except Ambiguous:
        return ""


def owner(job: Job) -> "Tuple[pwd.struct_passwd, str]":
    user = pwd.getpwnam(certain(job, "euser") or job.first("Job_Owner").partition("@")[0])
    return user, certain(job, "egroup") or grp.getgrgid(user.pw_gid).gr_name


def listed(job: Job, attribute: str) -> str:
    return ",".join("%s=%s" % pair for pair in job.resources(attribute)
                    if pair[0] not in RESOURCES)


def arguments(job: Job, user: str, group: str) -> "List[str]":
    return [job.first("id"), user, group, job.first("Job_Name"), certain(job, "session_id") or "0",
            listed(job, "Resource_List"), listed(job, "resources_used"), job.first("queue"),
            job.first("Account_Name") or "null", certain(job, "Exit_status") or "0"]


def environment(home: str) -> "Dict[str, str]":
    """MoM's. Python has added to os.environ."""
    entries = filter(None, text_of("/proc/self/environ").split("\0"))
    variables = dict(entry.partition("=")[::2] for entry in entries)
    variables.pop("PBS_HOOK_CONFIG_FILE", None)
    return dict(variables, PBS_JOBDIR=home)


def output_paths(job: Job) -> "List[str]":
    if job.first("interactive") not in ("", "0", "False"):
        return ["", ""]
    paths = [certain(job, "_stdout_file"), certain(job, "_stderr_file")]
    join = job.first("Join_Path")
    return [paths[0]] * 2 if join == "oe" else [paths[1]] * 2 if join[:1] == "e" else paths


def open_streams(job: Job, user: "pwd.struct_passwd", group: str) -> None:
    """As the user, who chooses what the paths lead to."""
    groups, gid = os.getgroups(), os.getegid()
    os.initgroups(user.pw_name, user.pw_gid)
    os.setegid(int(group) if group.isdigit() else grp.getgrnam(group).gr_gid)
    os.seteuid(user.pw_uid)
    for stream, path in enumerate([""] + output_paths(job)):
        try:
            opened = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOCTTY)
        except OSError:
            opened = os.open(os.devnull, os.O_WRONLY if stream else os.O_RDONLY)
        os.dup2(opened, stream)
        os.set_inheritable(stream, True)
    os.seteuid(0)
    os.setegid(gid)
    os.setgroups(groups)


def become_script(path: str, job: Job) -> None:
    try:
        os.setsid()
        user, group = owner(job)
        open_streams(job, user, group)
        private = job.first("sandbox").upper() == "PRIVATE" and certain(job, "jobdir")
        try:
            os.chdir(private or user.pw_dir)
        except OSError:
            os.chdir(os.path.dirname(path))
        try:
            with open("/proc/self/oom_score_adj", "w") as protection:
                protection.write("0")
        except OSError:
            pass
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        for name in os.listdir("/proc/self/fd"):
            os.closerange(max(int(name), 3), int(name) + 1)
        os.execve(path, [path] + arguments(job, user.pw_name, group), environment(user.pw_dir))
    finally:
        os._exit(255)


def supervise(child: int, seconds: float) -> int:
    """Whatever the script leaves running in its process group is killed, as MoM does."""
    deadline, pause = time.monotonic() + seconds, 0.001
    ended = None
    while not ended and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
        ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    try:
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass
    if not ended:
        return TIMED_OUT
    os.waitpid(child, 0)
    return ended.si_status if ended.si_code == os.CLD_EXITED else KILLED


def run(mom: Mom, job: Job, log: "Callable[[str], None]") -> bool:
    """Says whether the script asks for the job to be requeued. Logs in MoM's words, which a site's
    monitoring may look for."""
    path = mom.private + "/epilogue"
    if is_trusted(os.stat(path)):
        log("running epilogue")
        child = os.fork()
        if child == 0:
            become_script(path, job)
        status = supervise(child, int(mom.number("$prologalarm", 30)))
    else:
        status = REFUSED
    if status != 0:
        log("pro/epilogue failed, file: %s, exit: %d, %s" % (
            path, status, "Permission Error" if status == REFUSED else "nonzero p/e exit status"))
    return status == REQUEUE_IF_CHECKPOINTED and certain(job, "_checkpointed") == "True"
