"""A private Slurm of two nodes. It needs root."""

import contextlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.clusters import descendants, wait_for
from support.programs import BUILD, ROOT


@dataclass
class Slurm:
    folder: Path
    first_process: int

    def call(self, *arguments, variables=None, **how):
        """Runs a command on n1, in the checkout."""
        enter = [
            "nsenter",
            f"--target={self.first_process}",
            "--net",
            "--uts",
            "--mount",
            "--pid",
            f"--wdns={ROOT}",
        ]
        variables = {"SLURM_CONF": self.folder / "slurm.conf", **(variables or {})}
        return subprocess.run(
            [*enter, *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
            timeout=300,
            **how,
        )

    def submit(self, folder, *arguments, **variables):
        """Starts a job whose log and output folder, `out`, are in `folder`."""
        variables = {"OUT": folder / "out", "COCKTAIL": BUILD / "cocktail", **variables}
        done = self.call(
            "sbatch", "--parsable", "--output", folder / "job.log", *arguments, variables=variables
        )
        assert done.returncode == 0, done.stderr
        return Job(self, done.stdout.strip(), folder / "job.log")

    def processes(self, name):
        """The ids, as seen from here, of the processes of that name on both nodes."""
        found = []
        for pid in descendants(self.first_process):
            with contextlib.suppress(OSError):
                if Path(f"/proc/{pid}/comm").read_text().strip() == name:
                    found.append(pid)
        return found


@dataclass
class Job:
    slurm: Slurm
    id: str
    log_file: Path

    def field(self, name):
        return re.search(rf"\b{name}=(\S*)", self.slurm.call("scontrol", "show", "job", self.id).stdout)[1]

    def log(self, status=0):
        """Waits for the job to end, through any requeues, and checks its exit status."""
        wait_for(
            lambda: self.field("JobState") in ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT"), 600, pause=0.5
        )
        log = self.log_file.read_text(errors="replace")
        assert status is None or self.field("ExitCode") == f"{status}:0", log
        return log


@contextlib.contextmanager
def two_nodes(folder):
    script = [ROOT / "tests/cluster/two_nodes.sh", folder, "sh", "-c", "echo up; exec cat"]
    # Both nodes end when `cat` does, as its input is closed.
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as nodes:
        assert nodes.stdout.readline() == "up\n"
        yield Slurm(folder, descendants(nodes.pid)[0])
