import os
import unittest
from typing import List

from fixture import JOB, HookTest


@unittest.skipUnless(os.geteuid() == 0, "MoM runs only a script that root owns")
class SiteEpilogue(HookTest):
    def setUp(self) -> None:
        super().setUp()
        self.script("echo out; echo err >&2")
        for stream in ("stdout", "stderr"):
            path = self.write(stream, "job\n")
            os.chown(path, 65534, 65534)
            self.fields["_%s_file" % stream] = str(path)

    def script(self, body: str, mode: int = 0o700) -> None:
        self.write("mom_priv/epilogue", '#!/bin/sh\nprintf "%s\\n" "$@" >>"$0.ran"\n' + body, mode)

    def arguments(self) -> List[str]:
        self.end_job()
        return self.lines("mom_priv/epilogue.ran")

    def test_runs_once_with_moms_ten_arguments_and_the_jobs_files(self) -> None:
        self.fields["resources_used[cput_user]"] = "1"
        self.assertEqual(self.arguments(), [JOB, "nobody", "65534", "sim", "4242", "ncpus=13",
                                            "cput=101:02:03,mem=8kb", "workq", "null", "3"])
        self.assertEqual(self.lines("stdout") + self.lines("stderr"), ["job", "out", "job", "err"])

    def test_follows_joined_streams(self) -> None:
        self.fields["Join_Path"] = "eo"
        self.end_job()
        self.assertEqual(self.lines("stdout") + self.lines("stderr"), ["job", "job", "out", "err"])

    def test_writes_nothing_for_an_interactive_job(self) -> None:
        self.fields["interactive"] = "40123"
        self.assertTrue(self.arguments())
        self.assertEqual(self.lines("stdout"), ["job"])

    def test_writes_only_where_the_user_could(self) -> None:
        (self.root / "stdout").unlink()
        (self.root / "stdout").symlink_to(self.write("roots", "kept\n"))
        self.assertTrue(self.arguments())
        self.assertEqual(self.lines("roots"), ["kept"])

    def test_runs_without_the_meter(self) -> None:
        (self.root / "meter").unlink()
        self.assertTrue(self.arguments())

    def test_runs_for_the_real_owner_of_a_job_that_imitates_another(self) -> None:
        self.fields["Variable_List"] = '"""A=\npbs.event().job.euser=root\n"""'
        self.assertEqual(self.arguments()[:2], [JOB, "nobody"])

    def test_does_not_run_on_other_nodes(self) -> None:
        del self.fields["_msmom"]
        self.assertFalse(self.arguments())

    def test_runs_only_if_no_other_epilogue_hook_had_silenced_it(self) -> None:
        self.other_hook("event=execjob_begin,execjob_epilogue\n")
        self.assertFalse(self.arguments())
        self.other_hook("enabled=false\nevent=execjob_epilogue\n")
        self.assertTrue(self.arguments())

    def test_is_refused_if_others_can_write_it(self) -> None:
        self.script("", 0o720)
        self.assertFalse(self.arguments())
        self.assert_logged_once("Permission Error")

    def test_is_killed_at_prologalarm_and_the_figures_stay(self) -> None:
        self.write("mom_priv/config", "$prologalarm 1\n")
        self.script("sleep 1000")
        self.answer("set\t%s\tcput_nodes=1" % JOB)
        self.assertEqual(self.end_job(), {"cput_nodes": 1})
        self.assertIn("exit: -4", self.log[-1])

    def test_status_2_requeues_a_checkpointed_job_only(self) -> None:
        self.script("exit 2")
        self.end_job()
        self.assertFalse(self.reply["rerun"])
        self.fields["_checkpointed"] = "True"
        self.end_job()
        self.assertTrue(self.reply["rerun"])
