"""Runs a program that may crash or hang, and collects what it prints."""

import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Tuple

SIGKILL = 9
# Seconds of silence. A launch and an epilogue that both hang delay a job by under two.
PATIENCE = 0.9
# After this line the library gives a stuck journal one second.
CLOSING, CLOSING_PATIENCE = b"closing\t\t\n", 1.4
# Queuing for a CPU is not hanging, for up to this long.
CROWDING = 30.0


def become(command: "List[str]", pipe: int) -> None:
    try:
        # MoM kills a hook's process group, and a journal line may still be on its way.
        os.setsid()
        # At launch the inherited streams are the job's output files.
        os.dup2(pipe, 1)
        os.dup2(pipe, 2)
        os.execv(command[0], command)
    except OSError as error:
        os.write(pipe, str(error.strerror).encode())
    finally:
        os._exit(127)


def is_starved(pid: int) -> bool:
    """Wants a CPU, and has had too little of one to be spinning."""
    with open("/proc/%d/stat" % pid, "rb") as file:
        fields = file.read().rpartition(b") ")[2].split()
    used = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return fields[0] in (b"R", b"Z") and used < PATIENCE / 3


def listen(child: int, pipe: int, output: bytearray) -> bool:
    """Says whether the program ended in time."""
    give_up, patience = time.monotonic() + CROWDING, PATIENCE
    while time.monotonic() < give_up:
        if select.select([pipe], [], [], patience)[0]:
            block = os.read(pipe, 65536)
            if not block:
                return True
            output += block
            patience = CLOSING_PATIENCE if CLOSING in output[-4096:] else PATIENCE
        elif is_starved(child):
            patience = 0.1
        else:
            break
    return False


def run(command: "List[str]") -> "Tuple[str, str]":
    """What it printed, and what became of it if it did not succeed."""
    output, fate = bytearray(), ""
    ours, theirs = os.pipe()
    # Not posix_spawn, which waits for the exec, and so for a file server that may be down.
    child = os.fork()
    if child == 0:
        become(command, theirs)
    os.close(theirs)
    if listen(child, ours, output):
        status = os.waitpid(child, 0)[1]
        if os.WIFSIGNALED(status):
            fate = "crashed with signal %d" % os.WTERMSIG(status)
        elif status != 0:
            fate = "failed"
    elif CLOSING in output:
        fate = "is slow to write the journal, and is left to finish"
    else:
        # Not awaited: a process stuck in the kernel does not die.
        os.kill(child, SIGKILL)
        fate = "gave no answer in time"
    os.close(ours)
    return output.decode("utf-8", "replace"), fate
