"""A job as MoM describes it in the file that it gives to pbs_python.

The file is read in place of the `pbs` module's objects, which lose fields when a job's text is not
UTF-8, and cannot tell MoM's lines from lines inside the job's own variables.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, List, Optional, Tuple

EVENT = "pbs.event()."


class Ambiguous(Exception):
    """The job's own text holds a line that passes for one of MoM's."""


class Job:
    def __init__(self) -> None:
        self.fields: "Dict[str, List[str]]" = {}

    def get(self, name: str) -> str:
        """The field's value, or "" if it is not set."""
        values = self.fields.get(name, [""])
        if len(values) > 1:
            raise Ambiguous("the job's own text repeats the field %s" % name)
        return values[0]

    def first(self, name: str) -> str:
        """For the fields that MoM writes before any free text."""
        return self.fields.get(name, [""])[0]

    def resources(self, attribute: str) -> "List[Tuple[str, str]]":
        start = attribute + "["
        return [(name[len(start):-1], values[0])
                for name, values in self.fields.items() if name.startswith(start)]

    def run(self) -> str:
        """The cookie tells a reused id apart, but is the job's password: keep a few bits of it."""
        cookie = int.from_bytes(self.get("cookie").encode("ascii", "replace"), "big")
        return "%s-%d" % (self.get("run_version"), cookie % 999983)

    def cput(self) -> "Optional[int]":
        """MoM's own seconds on this node."""
        text = self.get("resources_used[cput]")
        if not text:
            return None
        hours, minutes, seconds = map(int, text.split(":"))
        return hours * 3600 + minutes * 60 + seconds

    def shape(self, node: str) -> "Tuple[int, int]":
        """Cores on `node`, and nodes in all, from HOST:PORT/INDEX[*CORES]+..."""
        cores, moms = 0, set()
        for chunk in filter(None, self.get("exec_host2").split("+")):
            mom, _, slot = chunk.partition("/")
            moms.add(mom)
            if mom.partition(":")[0].partition(".")[0] == node.partition(".")[0]:
                cores += int(slot.partition("*")[2] or 1)
        return cores, len(moms)


def job_of(event: str) -> Job:
    """The job of an execjob event."""
    job, start = Job(), EVENT + "job."
    for line in event.split("\n"):
        if line.startswith(start):
            name, _, value = line[len(start):].partition("=")
            job.fields.setdefault(name, []).append(value)
    return job


def jobs_of(event: str) -> "List[Job]":
    """The jobs of a periodic event."""
    jobs: "Dict[str, Job]" = {}
    for line in ("\n" + event).split("\n" + EVENT + 'job_list["')[1:]:
        job_id, _, field = line.partition('"].')
        name, _, value = field.partition("\n")[0].partition("=")
        if job_id not in jobs:
            jobs[job_id] = Job()
            jobs[job_id].fields["id"] = [job_id]
        jobs[job_id].fields.setdefault(name, []).append(value)
    return list(jobs.values())
