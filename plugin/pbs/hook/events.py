"""Routes MoM's events, and writes the answers into the jobs' records."""

import atexit
import os

from . import RESOURCES, NotHere
from .isolation import Channel, isolated
from .job import EVENT, Job, job_of, jobs_of, read_event
from .mom import Mom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, List
    from .measure import Meter
    Values = Dict[str, float]

UNTOUCHED = "; PBS's own figures stand"


class Handler:
    def __init__(self, pbs: "Any", event_file: str, library: str) -> None:
        self.pbs, self.event, self.library = pbs, pbs.event(), library
        self.text = read_event(event_file)
        self.mom = Mom(event_file.rsplit("/", 3)[0])  # mom_priv/hooks/tmp/FILE

    def last(self, field: str) -> str:
        """MoM writes these after the job's text."""
        return self.text.rpartition("\n" + field + "=")[2].partition("\n")[0]

    def log(self, job_id: str, line: str) -> None:
        line = "".join(letter if letter.isprintable() else "?" for letter in line)
        if job_id:
            self.pbs.logjobmsg(job_id, line)
        else:
            self.pbs.logmsg(self.pbs.LOG_WARNING, line)

    def ask(self, job_id: str, question: "Callable[[Meter], None]") -> "Dict[str, Values]":
        """The values that the library gives each job. Logs whatever goes wrong."""
        def work(channel: Channel) -> None:
            try:
                from . import measure
                question(measure.Meter(channel, self.mom, self.library,
                                       self.last("pbs.get_local_nodename()"),
                                       self.pbs.hook_config_filename or ""))
            except NotHere:
                pass
            except Exception as error:
                channel.send((job_id, (str(error) or repr(error)) + UNTOUCHED))

        messages, fate = isolated(work)
        values = {}
        for about, news in messages:
            if isinstance(news, str):
                self.log(about or job_id, "cputally: " + news)
            elif news:
                values[about] = news
        if fate:
            outcome = "" if values else UNTOUCHED
            self.log(job_id, "cputally: %s %s%s" % (self.library, fate, outcome))
        return values

    def defined(self, job_id: str, used: "Any") -> bool:
        """One undefined name would make the server drop the job's whole final update."""
        missing = [name for name in RESOURCES if name not in used]
        if missing:
            self.log(job_id, "cputally: the resource %s is not defined: run `cputally setup pbs`%s"
                     % (missing[0], UNTOUCHED))
        return not missing

    def launch(self) -> None:
        from .launch import KEEP_AS_IT_WAS, comes_back_whole
        job, starter = job_of(self.text), os.getppid()
        try:
            self.ask(job.first("id"), lambda meter: meter.launch(job, starter))
        finally:
            # After another launch hook the damage is done, and that hook's changes would be lost.
            if not (comes_back_whole(self.text, self.event) or self.shares("execjob_launch")):
                self.log(job.first("id"), "cputally: skipping the hook's reply, which would alter "
                         "this task's arguments or environment; the task is measured as usual")
                os._exit(KEEP_AS_IT_WAS)

    def attach(self) -> None:
        job, pid = job_of(self.text), int(self.text.partition("\n")[0].partition("=")[2])
        self.ask(job.first("id"), lambda meter: meter.adopt(job, pid))

    def periodic(self) -> None:
        values = self.ask("", lambda meter: meter.sample(jobs_of(self.text)))
        jobs = self.event.job_list
        for job_id in filter(jobs.__contains__, values):
            used = jobs[job_id].resources_used
            if not self.defined("", used):
                return
            for name, value in values[job_id].items():
                used[name] = value

    def epilogue(self) -> None:
        job = job_of(self.text)
        try:
            self.record(job)
        finally:
            self.run_site_script(job)

    def record(self, job: Job) -> None:
        job_id, used = job.first("id"), self.event.job.resources_used
        defined = self.defined(job_id, used)
        values = self.ask(job_id, lambda meter: meter.end(job, defined)).get(job_id, {})
        for name, value in values.items():
            used[name] = self.pbs.duration(value) if name == "cput" else value
        if defined and not values and "resources_used[cput_user]" in job.fields:
            used["cput_user"] = used["cput_sys"] = None
            used["cput_nodes"] = 0

    def shares(self, event: str) -> bool:
        return self.mom.has_other_hook(event, self.last(EVENT + "hook_name"))

    def run_site_script(self, job: Job) -> None:
        if (job.first("_msmom") == "True" and os.path.exists(self.mom.private + "/epilogue")
                and not self.shares("execjob_epilogue")):
            from . import site_epilogue
            if site_epilogue.run(self.mom, job, lambda line: self.log(job.first("id"), line)):
                self.event.job.rerun()


def leave_if_answered(reply_file: str) -> None:
    """Taking the interpreter apart costs a sixth of an event, and MoM waits for it."""
    try:
        reply = os.stat(reply_file)
    except OSError:
        return
    for name in os.listdir("/proc/self/fd"):
        try:
            if os.path.samestat(os.fstat(int(name)), reply):
                return  # pbs_python is still writing it.
        except OSError:
            pass
    if reply.st_size > 0:
        os._exit(0)


def handle(pbs: "Any", arguments: "List[str]", library: str) -> None:
    """`arguments` are pbs_python's."""
    handler = Handler(pbs, arguments[arguments.index("-i") + 1], library)
    {"execjob_launch": handler.launch, "execjob_attach": handler.attach,
     "exechost_periodic": handler.periodic,
     "execjob_epilogue": handler.epilogue}[handler.last(EVENT + "type")]()
    atexit.register(leave_if_answered, arguments[arguments.index("-o") + 1])
