"""Questions for pbs-meter, which calls the library. Its sources give the protocol."""

from . import watch
from .job import Ambiguous, Job
from .mom import Mom

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Dict, List

UNTOUCHED = "; PBS's own figures stand"


class Meter:
    def __init__(self, program: str, mom: Mom, node: str, config: str,
                 log: "Callable[[str, str], None]") -> None:
        self.program, self.mom, self.node, self.config, self.log = program, mom, node, config, log

    def words_for(self, job: Job) -> "List[str]":
        job_id = job.get("id")
        if not self.mom.has_job(job_id):
            raise Ambiguous("MoM has no such job")
        labels = [job.get(name)[:256]
                  for name in ("euser", "egroup", "Account_Name", "queue", "Job_Name")]
        cores, nodes = job.shape(self.node)
        return [job_id, job.run()] + labels + [str(cores), str(nodes), self.mom.job_file(job_id)]

    def ask(self, event: str, detail: str, jobs: "List[str]") -> "Dict[str, Dict[str, float]]":
        """The values for each job's resources_used. Logs whatever goes wrong."""
        subject = "" if event == "sample" else jobs[0]
        cputmult = 1.0 if event == "attach" else self.mom.number("$cputmult", 1.0)
        output, fate = watch.run(
            [self.program, self.node, self.config, repr(cputmult), event, detail] + jobs)
        *lines, unfinished = output.split("\n")
        values, last_words = {}, []
        for line in lines:
            kind, job_id, *fields = (line + "\t").split("\t")
            if kind == "set":
                pairs = (field.split("=") for field in fields if field)
                values[job_id] = {name: float(value) for name, value in pairs}
            elif kind in ("log", "fault"):
                outcome = UNTOUCHED if kind == "fault" else ""
                self.log(job_id or subject, "cputally: " + fields[0] + outcome)
            elif kind != "closing":
                last_words.append(line)
        if fate:
            cause = " ".join(" ".join(last_words + [unfinished]).split())[:400]
            self.log(subject, "cputally: %s %s%s%s" % (
                self.program, fate, cause and " (%s)" % cause, "" if values else UNTOUCHED))
        return values

    def attach(self, job: Job, pids: "List[int]") -> None:
        self.ask("attach", ",".join(map(str, pids)), self.words_for(job))

    def sample(self, jobs: "List[Job]") -> "Dict[str, Dict[str, float]]":
        words = []
        for job in jobs:
            try:
                words += self.words_for(job)
            except (Ambiguous, ValueError):
                pass  # The job's epilogue says so, once.
        return self.ask("sample", "-", words)

    def end(self, job: Job, can_record: bool) -> "Dict[str, float]":
        words = self.words_for(job)
        known = (self.mom.tasks(words[0]), job.cput(), int(can_record))
        detail = ",".join("" if value is None else str(value) for value in known)
        return self.ask("end", detail, words).get(words[0], {})
