import os
import subprocess

from fixture import JOB, HookTest

FINAL = "set\t%s\tcput_user=1500e-3\tcput_sys=250e-3\tcput_nodes=1\tcput=2" % JOB
RECORD = {"cput_user": 1.5, "cput_sys": 0.25, "cput_nodes": 1, "cput": "2 s"}


class Epilogue(HookTest):
    def test_records_the_answer_and_logs_nothing(self) -> None:
        self.answer(FINAL, "closing\t\t")
        self.assertEqual(self.end_job(), RECORD)
        self.assertEqual(self.log, [])

    def test_tells_the_meter_what_mom_knows(self) -> None:
        self.write("mom_priv/jobs/%s.TK/2" % JOB, "")
        self.end_job()
        self.assertRegex(self.asked.pop(6), r"^2-\d+$")
        self.assertEqual(self.asked, [
            "n1", "/hooks/cputally.CF", "1.0", "end", "2,%d,1" % (101 * 3600 + 2 * 60 + 3),
            JOB, "nobody", "65534", "", "workq", "sim", "5", "2",
            "%s/mom_priv/jobs/%s.JB" % (self.root, JOB)])

    def test_a_reused_id_is_another_run(self) -> None:
        self.end_job()
        first = self.asked[6]
        self.fields["cookie"] = "ABCE"
        self.end_job()
        self.assertNotEqual(self.asked[6], first)

    def test_reads_cputmult_as_mom_does(self) -> None:
        for config, factor in [("#$cputmult 9\n", "1.0"), ("  $cputmult\t2.5 # fast\r\n", "2.5"),
                               ("$cputmult 2\n$cputmult .5x\n", "0.5")]:
            self.write("mom_priv/config", config)
            self.end_job()
            self.assertEqual(self.asked[2], factor, config)
        self.write("mom_priv/config.d/speed", "$cputmult 3\n")
        self.end_job()
        self.assertEqual(self.asked[2], "3.0")

    def test_sets_nothing_if_one_resource_is_undefined(self) -> None:
        self.defined.remove("cput_nodes")
        self.fields["resources_used[cput_user]"] = "1"
        self.assertEqual(self.end_job(), {})
        self.assertTrue(self.asked[4].endswith(",0"))
        self.assert_logged_once("cput_nodes is not defined")

    def test_withdraws_a_running_figure_that_has_no_final_one(self) -> None:
        self.fields["resources_used[cput_user]"] = "1"
        self.assertEqual(self.end_job(), {"cput_user": None, "cput_sys": None, "cput_nodes": 0})
        self.answer(FINAL)
        self.assertEqual(self.end_job(), RECORD)

    def test_a_name_that_is_not_utf8_is_measured(self) -> None:
        self.fields["Account_Name"] = "caf\udce9 \u00e9"
        self.answer(FINAL)
        self.assertEqual(self.end_job(), RECORD)

    def test_a_field_imitated_by_a_variable_gives_no_figure(self) -> None:
        self.fields["Variable_List"] = '"""A=\npbs.event().job.resources_used[cput]=00:00:00\n"""'
        self.answer(FINAL)
        self.assertEqual(self.end_job(), {})
        self.assert_logged_once(r"repeats the field resources_used\[cput\]")


class Faults(HookTest):
    def test_each_is_one_line_and_no_figure(self) -> None:
        for body, cause in [("kill -SEGV $$", "crashed with signal 11"),
                            ("echo no; echo library >&2; exit 127", r"failed \(no library\)"),
                            ("exec sleep 100", "no answer in time"),
                            ("while :; do :; done", "no answer in time"),
                            (r"printf 'fault\t\tbad\033key\n'", r"bad\?key"),
                            (r"printf 'set\t%s\tcput_user=1'; exit 1" % JOB, "failed"),
                            (r"printf 'set\t%s\tcput_user=x\n'" % JOB, "float")]:
            with self.subTest(body):
                self.meter(body)
                self.assertEqual(self.end_job(), {})
                self.assert_logged_once(r"^7\[2\].head;cputally: .*%s.*own figures stand$" % cause)

    def test_the_meter_is_missing(self) -> None:
        (self.root / "meter").unlink()
        self.assertEqual(self.end_job(), {})
        self.assert_logged_once("meter failed .No such file")

    def test_a_slow_journal_costs_neither_the_figures_nor_its_line(self) -> None:
        journal = self.root / "journal"
        os.mkfifo(journal)
        self.meter("printf '%s\\nclosing\\t\\t\\n'; echo $$ >%s" % (FINAL, journal))
        self.assertEqual(self.end_job(), RECORD)
        self.assert_logged_once("left to finish$")
        self.assertRegex(subprocess.check_output(["cat", str(journal)], timeout=60), rb"^\d+$")

    def test_an_event_that_makes_no_sense_is_accepted(self) -> None:
        self.fire("execjob_unheard_of", [])
        self.assertEqual(self.status, 0)
        self.assert_logged_once("unheard_of")

    def test_a_damaged_copy_of_the_compiled_hook_is_replaced(self) -> None:
        self.answer(FINAL)
        self.end_job()
        (cache,) = self.root.glob("mom_priv/hooks/tmp/cputally-*")
        cache.write_bytes(cache.read_bytes()[:1000])
        self.assertEqual(self.end_job(), RECORD)
        self.assertGreater(cache.stat().st_size, 1000)


class Periodic(HookTest):
    def test_samples_every_job_of_moms_in_one_call_and_never_sets_cput(self) -> None:
        self.write("mom_priv/jobs/8.head.JB", "")
        jobs = [JOB, "8.head", "../9.head"]
        self.answer("set\t8.head\tcput_user=5e-3\tcput_sys=0e-3")
        self.fire("exechost_periodic", ['job_list["%s"].queue=workq' % job for job in jobs], jobs)
        self.assertEqual(self.asked[5::10], [JOB, "8.head"])
        self.assertEqual(self.reply["used"],
                         {JOB: {}, "8.head": {"cput_user": 0.005, "cput_sys": 0}, "../9.head": {}})
