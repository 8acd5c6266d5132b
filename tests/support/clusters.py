"""Starting, watching and killing runs."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

from support.programs import BUILD, ROOT, command

SWEEP = ROOT / "sweeps/workstation.yaml"
ULFM = ["--with-ft", "ulfm"]
# Cuts gdmm.yaml down to a dozen short tasks.
CURVE = {"gdmm.repeats": 2, "gdmm.training_rows": 200, "gdmm.test_rows": 500}


def mixed(tiny, steps=40):
    """Settings for two small networks and a small GDMM curve, with a checkpoint after every few steps."""
    return tiny | {
        "checkpoint_seconds": 0.05,
        "attention.repeats": 2,
        "attention.training.mixture_steps": steps,
        "gdmm": "{repeats: 2, mixing_fraction: [0, 0.1, 0.2], training_rows: 200, test_rows: 500}",
    }


@contextlib.contextmanager
def started(out, **how):
    """A run in the background. What is left of it at the end is killed."""
    process = subprocess.Popen(
        # Tests started with a shell's `&` would otherwise pass on that Ctrl-C is ignored.
        ["env", "--default-signal=INT", *command(SWEEP, out, **how)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        yield process
    finally:
        kill_all(process)


def descendants(pid):
    """A process's children, each followed by its own descendants."""
    children = []
    with contextlib.suppress(OSError):
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):  # A thread may end at any time.
                children += map(int, path.read_text().split())
    return [found for child in children for found in (child, *descendants(child))]


def ranks_of(launcher):
    """The process id of each of mpirun's ranks."""
    found = {}
    for pid in descendants(launcher.pid):
        with contextlib.suppress(OSError):
            for variable in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                if variable.startswith(b"OMPI_COMM_WORLD_RANK="):
                    found[int(variable.split(b"=")[1])] = pid
    return found


def kill(pid):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def kill_all(launcher):
    if launcher.poll() is None:
        for pid in ranks_of(launcher).values():
            kill(pid)
        launcher.kill()
    launcher.wait()


def wait_for(condition, seconds=120, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(pause)
    return result


def status(out):
    return subprocess.run([BUILD / "cocktail", "status", out], capture_output=True, text=True)


def task_files(out):
    """Each finished task, and what would change if its file were written again."""
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in out.glob("tasks/*.h5")}
