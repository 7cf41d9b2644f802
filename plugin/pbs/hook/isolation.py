"""Runs work in a child process, so that neither a crash nor a hang in it can reach the hook."""

import marshal
import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, List, Optional, Tuple

SIGKILL = 9
# A launch and an epilogue that both hang delay a job by under two seconds.
PATIENCE = 0.9
# Time that the child spends queuing for a CPU is not a hang, up to this much.
CROWDING = 30.0


class Channel:
    """The child's way of answering."""

    def __init__(self, pipe: int) -> None:
        self.pipe = pipe

    def send(self, message: "Any", patience: float = PATIENCE) -> None:
        """Also gives the child `patience` seconds until its next message."""
        data = marshal.dumps((message, patience))
        data = len(data).to_bytes(4, "big") + data
        while data:
            data = data[os.write(self.pipe, data):]


def be_child(work: "Callable[[Channel], None]", pipe: int) -> None:
    status = 1
    try:
        # At launch these are the job's output files.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            if stream != pipe:
                os.dup2(nowhere, stream)
        work(Channel(pipe))
        status = 0
    finally:
        os._exit(status)


def is_starved(pid: int) -> bool:
    """Wants a CPU, and has had too little of one to be spinning."""
    with open("/proc/%d/stat" % pid, "rb") as file:
        fields = file.read().rpartition(b") ")[2].split()
    used = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return fields[0] == b"R" and used < PATIENCE / 3


def listen(child: int, pipe: int, messages: "List[Any]") -> bool:
    """Collects messages, and says whether the child ended in time."""
    started = time.monotonic()
    deadline, data = started + PATIENCE, b""
    while True:
        if not select.select([pipe], [], [], max(0.0, deadline - time.monotonic()))[0]:
            now = time.monotonic()
            if now - started < CROWDING and is_starved(child):
                deadline = now + 0.1
                continue
            return False
        block = os.read(pipe, 65536)
        if not block:
            return True
        data += block
        while len(data) >= 4:
            end = 4 + int.from_bytes(data[:4], "big")
            if len(data) < end:
                break
            message, patience = marshal.loads(data[4:end])
            messages.append(message)
            data, deadline = data[end:], max(deadline, time.monotonic() + patience)


def isolated(work: "Callable[[Channel], None]") -> "Tuple[List[Any], Optional[str]]":
    """What `work` sent, and what became of it if it did not simply return."""
    messages: "List[Any]" = []
    ours, theirs = os.pipe()
    child = os.fork()
    if child == 0:
        be_child(work, theirs)
    os.close(theirs)
    ended = listen(child, ours, messages)
    os.close(ours)
    if not ended:
        # Not awaited: a process stuck in the kernel does not die.
        os.kill(child, SIGKILL)
        return messages, "gave no answer in time"
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status):
        return messages, "crashed with signal %d" % os.WTERMSIG(status)
    return messages, "exited with status %d" % os.WEXITSTATUS(status) if status else None
