import os
import pwd
import subprocess

from fixture import HookTest


class Launch(HookTest):
    def launch(self, argument: str, as_pbs_reads_it: str, env: str = "A=b\\,c") -> None:
        lines = ["progname=/bin/x", "argv[0]=x", "argv[1]=" + argument, 'env="""%s"""' % env]
        self.fire("execjob_launch", lines + self.job_lines(),
                  launch={"progname": "/bin/x", "argv": ["x", as_pbs_reads_it], "env": env})

    def test_attaches_the_process_that_started_the_hook(self) -> None:
        self.launch("a b", "a b")
        self.assertEqual(self.asked[3:5], ["attach", str(os.getpid())])
        self.assertEqual((self.status, self.log), (0, []))

    def test_gives_no_reply_that_would_alter_the_task(self) -> None:
        for case in [(" a ", "a"), ("a\nb", "a"), ('"""a"""', "a"), ("caf\udce9", ""),
                     ("a", "a", "A=b\\\\\\,c")]:
            with self.subTest(ascii(case)):
                self.launch(*case)
                self.assertNotIn(self.status, (0, 253, 254))
                self.assertEqual((self.reply, self.asked[3]), ({}, "attach"))

    def test_keeps_the_changes_of_an_earlier_launch_hook(self) -> None:
        self.other_hook("event=execjob_begin,execjob_launch\n")
        self.launch(" a ", "a")
        self.assertEqual(self.status, 0)

    def test_a_crash_does_not_reach_the_task(self) -> None:
        self.meter("echo noise; kill -ABRT $$")
        self.launch("a", "a")
        self.assertEqual(self.status, 0)
        self.assert_logged_once("signal 6")


class Attach(HookTest):
    def adopted_by(self, user: str) -> bool:
        self.fields["euser"] = user
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
            self.fire("execjob_attach", ["pid=%d" % process.pid] + self.job_lines())
        self.assertIn(self.asked[4], ("", str(process.pid)))
        return self.asked[4] != ""

    def test_takes_the_owners_process(self) -> None:
        self.assertTrue(self.adopted_by(pwd.getpwuid(os.getuid()).pw_name))

    def test_leaves_another_users(self) -> None:
        self.assertFalse(self.adopted_by("daemon"))
