"""The shell scripts' decisions, with stand-ins for the programs that they call."""

import os
import shutil
import signal
import subprocess

import pytest

from support.clusters import CURVE, wait_for
from support.programs import BUILD, ROOT, overrides

SAVE = "mkdir -p results/tasks; touch results/tasks/new.h5"
AWAIT_WARNING = "trap 'exit 75' USR1; touch up; while :; do sleep 0.1; done"


def stand_in(folder, **scripts):
    for name, body in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)


def start_job(folder, mpirun, *options, state="RUNNING", **variables):
    stand_in(folder, mpirun=mpirun, squeue=f"echo {state}", scontrol='echo "scontrol $*"')
    (folder / "slurm").symlink_to(ROOT / "slurm")
    variables |= {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "COCKTAIL": str(BUILD / "cocktail"),
        "SLURM_JOB_ID": "7",
    }
    return subprocess.Popen(
        [ROOT / "slurm/masking_sweep.sh", *options],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


@pytest.mark.parametrize(
    ("mpirun", "state", "message"),
    [
        (f"{SAVE}; exit 1", "RUNNING", "node is lost. Requeueing"),
        (f"{SAVE}; exit 0", "RUNNING", "node is lost. Requeueing"),
        (f"{SAVE}; {AWAIT_WARNING}", "RUNNING", "nearly up. Requeueing"),
        ("exit 1", "RUNNING", "not requeued"),
        (AWAIT_WARNING, "RUNNING", "not requeued; raise --time"),
        (f"{SAVE}; exit 1", "COMPLETING", ""),
    ],
)
def test_a_job_is_requeued_only_if_it_saved_something_and_was_not_cancelled(mpirun, state, message, tmp_path):
    job = start_job(tmp_path, mpirun, state=state)
    if AWAIT_WARNING in mpirun:
        wait_for((tmp_path / "up").exists)
        job.send_signal(signal.SIGUSR1)
    log = job.communicate(timeout=120)[0]
    requeued = "Requeueing" in message
    assert message in log
    assert ("scontrol requeue 7" in log) == requeued
    assert job.returncode == (0 if requeued else 1)


def test_a_job_whose_tasks_failed_is_not_requeued(tmp_path):
    # It runs the sweep twice. Before the second time, a folder takes the place of one task's file.
    mpirun = 'shift 6; "$@"; task=$(ls results/tasks/*.h5 | tail -n 1); rm "$task"; mkdir "$task"; "$@"'
    job = start_job(tmp_path, mpirun, *overrides(CURVE), SWEEP=str(ROOT / "sweeps/gdmm.yaml"))
    log = job.communicate(timeout=120)[0]
    assert "1 failed" in log
    assert "requeue" not in log
    assert job.returncode == 1


@pytest.mark.parametrize(("megabytes", "warned"), [("2048", True), ("4096", False)])
def test_a_job_with_little_memory_says_so(megabytes, warned, tmp_path):
    job = start_job(tmp_path, "exit 2", SLURM_MEM_PER_NODE=megabytes, SLURM_TASKS_PER_NODE="4(x2),1")
    assert ("each rank has 512 MB" in job.communicate(timeout=120)[0]) == warned


def test_a_download_of_micromamba_with_another_checksum_is_not_run(tmp_path):
    for name in ("bash", "chmod", "dirname", "head", "mktemp", "rm", "sed", "sha256sum", "uname"):
        (tmp_path / name).symlink_to(shutil.which(name))
    stand_in(tmp_path, curl="""echo "$4"; printf '#!/bin/sh\\necho ran\\n' >"$3" """)
    script = [ROOT / "scripts/make_environment.sh", tmp_path / "env", ROOT / "environment.yml"]
    done = subprocess.run(script, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "expected SHA-256" in done.stderr
    assert "latest" not in done.stdout
    assert "ran" not in done.stdout.split()
