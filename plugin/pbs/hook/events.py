"""Routes MoM's events, and writes the answers into the jobs' records."""

import atexit
import os

from . import RESOURCES
from .job import EVENT, Job, job_of, jobs_of
from .meter import UNTOUCHED, Meter
from .mom import Mom, bytes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, List


class Handler:
    def __init__(self, pbs: "Any", event_file: str, program: str) -> None:
        self.pbs, self.event = pbs, pbs.event()
        self.text = bytes_of(event_file).decode("utf-8", "surrogateescape")
        self.mom = Mom(event_file.rsplit("/", 3)[0])  # mom_priv/hooks/tmp/FILE
        self.meter = Meter(program, self.mom, self.last("pbs.get_local_nodename()"),
                           pbs.hook_config_filename or "", self.log)

    def last(self, field: str) -> str:
        """MoM writes these after the job's text."""
        return self.text.rpartition("\n" + field + "=")[2].partition("\n")[0]

    def log(self, job_id: str, line: str) -> None:
        job_id, line = ("".join(letter if letter.isprintable() else "?" for letter in text)
                        for text in (job_id, line))
        if job_id:
            self.pbs.logjobmsg(job_id, line)
        else:
            self.pbs.logmsg(self.pbs.LOG_WARNING, line)

    def complain(self, job: Job, error: Exception) -> None:
        self.log(job.first("id"), "cputally: %s%s" % (str(error) or repr(error), UNTOUCHED))

    def defined(self, job_id: str, used: "Any") -> bool:
        """One undefined name would make the server drop the job's whole final update."""
        missing = [name for name in RESOURCES if name not in used]
        if missing:
            self.log(job_id, "cputally: the resource %s is not defined: run `cputally setup pbs`%s"
                     % (missing[0], UNTOUCHED))
        return not missing

    def shares(self, event: str) -> bool:
        return self.mom.has_other_hook(event, self.last(EVENT + "hook_name"))

    def launch(self) -> None:
        from .tasks import KEEP_AS_IT_WAS, comes_back_whole
        job = job_of(self.text)
        try:
            self.meter.attach(job, [os.getppid()])
        except Exception as error:
            self.complain(job, error)
        # After another launch hook the damage is done, and that hook's changes would be lost.
        if not (comes_back_whole(self.text, self.event) or self.shares("execjob_launch")):
            self.log(job.first("id"), "cputally: leaving the hook with an error, on purpose, so "
                     "that MoM keeps this task's arguments and environment as they are")
            os._exit(KEEP_AS_IT_WAS)

    def attach(self) -> None:
        from .tasks import owned_session
        job, pid = job_of(self.text), int(self.text.partition("\n")[0].partition("=")[2])
        try:
            self.meter.attach(job, owned_session(pid, job.get("euser"), job.get("id")))
        except Exception as error:
            self.complain(job, error)

    def periodic(self) -> None:
        values, jobs = self.meter.sample(jobs_of(self.text)), self.event.job_list
        records = {job_id: jobs[job_id].resources_used for job_id in values if job_id in jobs}
        if records and self.defined("", next(iter(records.values()))):
            for job_id, used in records.items():
                for name, value in values[job_id].items():
                    used[name] = value

    def epilogue(self) -> None:
        job = job_of(self.text)
        try:
            self.record(job)
        except Exception as error:
            self.complain(job, error)
        if (job.first("_msmom") == "True" and os.path.exists(self.mom.private + "/epilogue")
                and not self.shares("execjob_epilogue")):
            from . import site_epilogue
            if site_epilogue.run(self.mom, job, lambda line: self.log(job.first("id"), line)):
                self.event.job.rerun()

    def record(self, job: Job) -> None:
        used = self.event.job.resources_used
        defined = self.defined(job.first("id"), used)
        if defined and "resources_used[cput_user]" in job.fields:
            # Unless replaced below, a running figure would stay in the record.
            used["cput_user"] = used["cput_sys"] = None
            used["cput_nodes"] = 0
        kinds = {"cput": self.pbs.duration, "cput_nodes": int}
        for name, value in self.meter.end(job, defined).items():
            used[name] = kinds[name](int(value)) if name in kinds else value


def leave_if_answered(reply_file: str) -> None:
    """Taking the interpreter apart costs a sixth of an event, and MoM waits for it."""
    try:
        reply = os.stat(reply_file)
        with os.scandir("/proc/self/fd") as descriptors:
            is_open = any(os.path.samestat(entry.stat(), reply) for entry in descriptors)
        if reply.st_size > 0 and not is_open:
            os._exit(0)
    except Exception:
        pass


def handle(pbs: "Any", arguments: "List[str]", program: str) -> None:
    """`arguments` are pbs_python's."""
    handler = Handler(pbs, arguments[arguments.index("-i") + 1], program)
    {"execjob_launch": handler.launch, "execjob_attach": handler.attach,
     "exechost_periodic": handler.periodic,
     "execjob_epilogue": handler.epilogue}[handler.last(EVENT + "type")]()
    atexit.register(leave_if_answered, arguments[arguments.index("-o") + 1])
