"""A MoM's directory, its events, and a meter that answers as a test tells it to."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

JOB = "7[2].head"
FIELDS = {
    "id": JOB, "Job_Name": "sim", "Job_Owner": "nobody@login",
    "resources_used[cput]": "101:02:03", "resources_used[mem]": "8kb", "queue": "workq",
    "exec_host2": "n1.site:15002/0*4+n2.site:15002/0*8+n1.site:15002/1",
    "Resource_List[ncpus]": "13", "session_id": "4242", "Variable_List": '"""A=b"""',
    "euser": "nobody", "egroup": "65534", "cookie": "ABCD", "Exit_status": "3", "run_version": "2",
    "_msmom": "True"}


class HookTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        self.root.chmod(0o755)
        self.fields = dict(FIELDS)
        self.defined = ["cput", "cput_user", "cput_sys", "cput_nodes"]
        hook = Path(os.environ["CPUTALLY_BUILD"], "plugin/pbs/hook.py").read_text()
        self.write("hook.py", hook.replace("@METER@", str(self.root / "meter")))
        for name in ("hooks/cputally.PY", "jobs/%s.JB" % JOB, "jobs/%s.TK/1" % JOB):
            self.write("mom_priv/" + name, "")
        self.write("mom_priv/hooks/cputally.HK", "event=execjob_epilogue\n")
        self.meter("")

    def write(self, name: str, text: str, mode: int = 0o644) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode("utf-8", "surrogateescape"))
        path.chmod(mode)
        return path

    def lines(self, name: str) -> List[str]:
        path = self.root / name
        return path.read_text("utf-8", "replace").splitlines() if path.exists() else []

    def meter(self, body: str) -> None:
        self.write("meter", '#!/bin/sh\nprintf "%s\\n" "$@" >"$0.asked"\n' + body, 0o755)

    def answer(self, *lines: str) -> None:
        self.meter("cat <<'EOF'\n%s\nEOF\n" % "\n".join(lines))

    def other_hook(self, control: str) -> None:
        self.write("mom_priv/hooks/site.HK", control)
        self.write("mom_priv/hooks/site.PY", "")

    def fire(self, kind: str, lines: Sequence[str], jobs: Sequence[str] = (JOB,),
             launch: Optional[Dict[str, Any]] = None) -> None:
        """Runs the hook, which may never print: at launch that is the job's output."""
        text = "".join("pbs.event().%s\n" % line for line in lines)
        text += "pbs.get_local_nodename()=n1\n"
        text += "pbs.event().type=%s\npbs.event().hook_name=cputally\n" % kind
        event = "mom_priv/hooks/tmp/event"
        self.write(event + ".log", "")
        self.write(event + ".json",
                   json.dumps({"defined": self.defined, "jobs": jobs, "launch": launch or {}}))
        reply = self.write("reply", "")
        done = subprocess.run(
            [sys.executable, "-IS", "-Werror", str(Path(__file__).with_name("pbs_python.py")),
             "--hook", "-i", str(self.write(event, text)), "-o", str(reply),
             str(self.root / "hook.py")],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
        self.assertEqual(done.stdout, b"")
        self.status, self.log = done.returncode, self.lines(event + ".log")
        self.reply = json.loads(reply.read_text() or "{}")
        self.asked = self.lines("meter.asked")

    def job_lines(self) -> List[str]:
        return ["job.%s=%s" % field for field in self.fields.items()]

    def end_job(self) -> Any:
        """What the epilogue puts in resources_used."""
        self.fire("execjob_epilogue", self.job_lines())
        self.assertEqual(self.status, 0)
        return self.reply["used"][JOB]

    def assert_logged_once(self, pattern: str) -> None:
        self.assertEqual(len(self.log), 1, self.log)
        self.assertRegex(self.log[0], pattern)
