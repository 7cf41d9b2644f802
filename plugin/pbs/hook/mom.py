"""What MoM keeps in its private directory."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Optional


def bytes_of(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def text_of(path: str) -> str:
    try:
        return os.fsdecode(bytes_of(path))
    except OSError:
        return ""


def names_in(directory: str) -> "Optional[List[str]]":
    try:
        return sorted(os.listdir(directory))
    except OSError:
        return None


def leading_number(text: str) -> float:
    """As C's atof, with which MoM reads its directives."""
    for end in range(len(text), 0, -1):
        try:
            return float(text[:end])
        except ValueError:
            pass
    return 0.0


class Mom:
    def __init__(self, private: str) -> None:
        self.private = private

    def job_file(self, job_id: str) -> str:
        """Exists while MoM has the job, restarts included."""
        return "%s/jobs/%s.JB" % (self.private, job_id)

    def has_job(self, job_id: str) -> bool:
        return "/" not in job_id and os.path.exists(self.job_file(job_id))

    def tasks(self, job_id: str) -> "Optional[int]":
        """How many tasks the job has had on this node, ended ones included."""
        names = names_in("%s/jobs/%s.TK" % (self.private, job_id))
        return None if names is None else len(names)

    def configuration_files(self) -> "List[str]":
        pid = text_of(self.private + "/mom.lock").strip()
        arguments = text_of("/proc/%s/cmdline" % pid).split("\0") if pid.isdigit() else []
        main = arguments[arguments.index("-c") + 1] if "-c" in arguments else "config"
        added = ["config.d/" + name for name in names_in(self.private + "/config.d") or []]
        return [os.path.join(self.private, name) for name in [main] + added]

    def number(self, directive: str, default: float) -> float:
        """The last value given to a directive such as $cputmult."""
        value = default
        for path in self.configuration_files():
            for line in text_of(path).split("\n"):
                words = line.split()
                if len(words) > 1 and words[0] == directive:
                    value = leading_number(words[1]) or value
        return value

    def has_other_hook(self, event: str, ours: str) -> bool:
        """Whether MoM would run a hook at `event` without us."""
        hooks = self.private + "/hooks/"
        for name in names_in(hooks) or []:
            if not name.endswith(".HK") or name == ours + ".HK":
                continue
            settings = dict(line.partition("=")[::2] for line in text_of(hooks + name).split("\n"))
            if (event in settings.get("event", "").split(",")
                    and settings.get("enabled", "true") == "true"
                    and os.path.exists(hooks + name[:-2] + "PY")):
                return True
        return False
