"""Stands for PBS's pbs_python: pbs_python.py --hook -i EVENT -o REPLY SCRIPT.

EVENT.json has what the `pbs` module would hold. The reply is JSON too.
"""

import json
import sys
from types import SimpleNamespace
from typing import Any, Dict, List


class Resources(Dict[str, Any]):
    """Knows the defined names, and holds what the hook sets."""

    def __contains__(self, name: object) -> bool:
        return name in given["defined"]


def new_job(job_id: str) -> SimpleNamespace:
    reply["used"][job_id] = Resources()
    return SimpleNamespace(id=job_id, resources_used=reply["used"][job_id],
                           rerun=lambda: reply.update(rerun=True))


def log(*parts: str) -> None:
    with open(event_file + ".log", "a", encoding="utf-8") as file:
        print(*parts, sep=";", file=file)


event_file, reply_file, script = sys.argv[3], sys.argv[5], sys.argv[6]
with open(event_file + ".json") as source:
    given = json.load(source)
reply: Dict[str, Any] = {"used": {}, "rerun": False}
ids: List[str] = given["jobs"]
jobs = {job_id: new_job(job_id) for job_id in ids}
event = SimpleNamespace(job=jobs[ids[0]], job_list=jobs, **given["launch"])
pbs: Any = SimpleNamespace(event=lambda: event, hook_config_filename="/hooks/cputally.CF",
                           duration=lambda seconds: "%d s" % seconds, LOG_WARNING="",
                           logmsg=log, logjobmsg=log)
sys.modules["pbs"] = pbs
with open(script) as source:
    exec(compile(source.read(), script, "exec"), {"__name__": "builtins"})
with open(reply_file, "w") as sink:
    json.dump(reply, sink)
