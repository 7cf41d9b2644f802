"""PBS's events as calls to the library. Runs in the child, and answers with (job id, news), where
the news is a line for the log or a dictionary of values for resources_used."""

import os

from . import abi
from .job import Ambiguous, Job
from .mom import Mom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional
    from .isolation import Channel

NANOS = 10**9
# The library gives a stuck journal one second.
CLOSING = 1.4


def rounding(total: float, processes: int) -> float:
    """How far MoM's total may lie above the truth. It rounds four counters of each living process
    to whole seconds, which at worst doubles them."""
    return min(total / 2, 2.0 * processes)


def parts(usage: abi.Usage, factor: float) -> "Dict[str, float]":
    return {"cput_user": round(usage.user_ns * factor / NANOS, 3),
            "cput_sys": round(usage.system_ns * factor / NANOS, 3)}


def owned_session(pid: int, user: str) -> "List[int]":
    """The processes that MoM adopts with `pid`. It checks their owner only after the hook."""
    import pwd
    uid, session = pwd.getpwnam(user).pw_uid, os.getsid(pid)
    members = []
    for member in map(int, filter(str.isdigit, os.listdir("/proc"))):
        try:
            if os.getsid(member) == session and os.stat("/proc/%d" % member).st_uid == uid:
                members.append(member)
        except OSError:
            pass
    return members if session > 1 and pid in members else []


class Meter:
    def __init__(self, channel: "Channel", mom: Mom, library: str, name: str, config: str) -> None:
        self.channel, self.mom, self.name = channel, mom, name
        self.job_id = ""
        self.node = abi.Node(library, name, config, self.log)
        self.settings = self.node.settings()
        self.cputmult: "Optional[float]" = None

    def log(self, line: str) -> None:
        self.channel.send((self.job_id, line))

    def open(self, job: Job) -> abi.Tally:
        self.job_id = job.get("id")
        if not self.mom.has_job(self.job_id):
            raise Ambiguous("MoM has no file %s" % self.mom.job_file(self.job_id))
        cores, nodes = job.shape(self.name)
        return abi.Tally(self.node, abi.sized(
            abi.JobInfo, scheduler="pbs", id=self.job_id, run=job.run(), user=job.get("euser"),
            group=job.get("egroup"), account=job.get("Account_Name"), queue=job.get("queue"),
            name=job.get("Job_Name"), cores=cores, nodes=nodes,
            keeper_path=self.mom.job_file(self.job_id)))

    def moms_factor(self) -> float:
        if self.cputmult is None:
            self.cputmult = self.mom.number("$cputmult", 1.0)
        return self.cputmult

    def factor(self, tally: abi.Tally) -> float:
        """Where the stock cgroups hook has the job, it writes cput last, and ignores $cputmult."""
        return float(self.settings.cpu_factor or (1.0 if tally.borrowed() else self.moms_factor()))

    def launch(self, job: Job, pid: int) -> None:
        with self.open(job) as tally:
            tally.attach(pid)

    def adopt(self, job: Job, pid: int) -> None:
        members = owned_session(pid, job.get("euser")) if os.path.exists("/proc/%d" % pid) else []
        with self.open(job) as tally:
            for member in members:
                try:
                    tally.attach(member)
                except abi.Failed:
                    if os.path.exists("/proc/%d" % member):
                        raise

    def sample(self, jobs: "List[Job]") -> None:
        for job in jobs:
            try:
                with self.open(job) as tally:
                    usage = tally.sample()
                    if usage and usage.quality != abi.PARTIAL:
                        self.channel.send((self.job_id, parts(usage, self.factor(tally))))
            except (Ambiguous, ValueError, abi.Failed):
                pass  # The job's epilogue says so, once.
        self.job_id = ""
        self.channel.send(("", {}), CLOSING)
        self.node.sweep()

    def end(self, job: Job, recording: bool) -> None:
        with self.open(job) as tally:
            factor, tasks, cput = self.factor(tally), self.mom.tasks(self.job_id), job.cput()
            # Beside the stock hook, cput is either MoM's, scaled, or that hook's, unscaled.
            scale = max(self.moms_factor(), 1.0) if tally.borrowed() else self.moms_factor()
            theirs = (cput or 0) / scale
            processes = job.shape(self.name)[0] + (tasks or 0)
            usage = tally.end(abi.sized(
                abi.Ending, flags=0 if cput is None else abi.HAS_TOTAL, tasks=tasks or 0,
                total_ns=int(theirs * NANOS), rounding_ns=int(rounding(theirs, processes) * NANOS),
                cpu_factor=factor))
            values: "Dict[str, float]" = {}
            if not recording:
                pass
            elif usage and usage.quality == abi.FINAL:
                values = dict(parts(usage, factor), cput_nodes=1)
                if self.settings.correct_totals:
                    values["cput"] = int(values["cput_user"] + values["cput_sys"] + 0.5)
                tally.recorded()
            elif not usage and tasks == 0 and not cput:
                values = {"cput_user": 0.0, "cput_sys": 0.0, "cput_nodes": 1}
            elif not usage:
                self.log("no figure: the job's start was not seen on this node; if it started "
                         "after `cputally setup pbs`, run `cputally doctor`")
            self.channel.send((self.job_id, values), CLOSING)
