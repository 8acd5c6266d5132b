"""Bad ranks, slow disks, wrong clocks and strange launchers, on one node and without root."""

import os
import re
import resource
import subprocess
import time
from pathlib import Path

import h5py
import pytest

from support.clusters import CURVE, ULFM, status
from support.programs import BUILD, ROOT, command, run
from support.results import differences

GDMM = ROOT / "sweeps/gdmm.yaml"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    run(GDMM, out, settings=CURVE)
    return out / "results.h5"


@pytest.fixture(scope="module")
def faulty_disk(tmp_path_factory):
    """mpirun's options for ranks with the faults of faulty_disk.c."""
    library = tmp_path_factory.mktemp("preload") / "faulty_disk.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("faulty_disk.c")], check=True
    )
    return lambda *faults: [part for entry in (f"LD_PRELOAD={library}", *faults) for part in ("-x", entry)]


@pytest.mark.parametrize("bad", ["0", "12"])
def test_ranks_that_fail_every_task_cost_none(bad, faulty_disk, undisturbed, tmp_path):
    log = run(GDMM, tmp_path, ranks=3, mpirun=faulty_disk(f"BAD_RANKS={bad}"), settings=CURVE).stderr
    assert re.search("another rank will try .* Input/output error", log)
    assert set(re.findall(r"rank (\d) gets no more tasks", log)) <= set(bad)
    assert not differences(undisturbed, tmp_path / "results.h5")


@pytest.mark.parametrize("name", ["tasks.h5", "activity.h5"])
def test_workers_stay_while_rank_0_waits_for_the_disk(name, faulty_disk, undisturbed, tmp_path):
    stall = faulty_disk(f"STALL=state/{name}", "STALL_SECONDS=8")
    log = run(
        GDMM, tmp_path, ranks=2, mpirun=[*ULFM, *stall], settings=CURVE, options=["--patience", 5]
    ).stderr
    assert "stalling" in log
    assert not re.search("lost|silent", log)
    assert not differences(undisturbed, tmp_path / "results.h5")
    with h5py.File(tmp_path / "results.h5") as results:
        assert set(results["run/rank"]) == {0, 1}


def test_ranks_may_share_a_gpu_only_if_none_is_idle(tmp_path):
    def log(visible, held, *options, status=2):
        given = ["-x", f"CUDA_VISIBLE_DEVICES={visible}", "-x", f"SLURM_GPUS_ON_NODE={held}"]
        return run(
            GDMM, tmp_path, ranks=3, mpirun=given, settings=CURVE, options=options, status=status
        ).stderr

    # No machine has GPUs with these numbers, so a job that passes this check finds none to use.
    assert "ranks 0, 1, 2 share GPU 95 while 1 of the job's 2 GPUs would sit idle" in log("95", 2)
    assert re.search(
        r"ranks 0, \d share GPU 95; rank \d has GPU 97 \(not used\)\n.*use a GPU", log("95,97", 2)
    )
    assert "idle" not in log("94,95,96,97", 4)
    assert "share GPU 95 (not used)" in log("95", 2, "--device=cpu", status=0)


@pytest.mark.parametrize(
    "variables",
    [
        {"PMI_RANK": "0", "PMI_SIZE": "2", "MPI_LOCALRANKID": "0"},
        {"PALS_RANKID": "1", "PALS_LOCAL_RANKID": "1"},
    ],
    ids=["MPICH", "Cray"],
)
def test_a_process_from_another_mpi_s_launcher_does_not_run_alone(variables, tmp_path, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert "This build is for Open MPI" in run(GDMM, tmp_path, settings=CURVE, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_command_typed_in_srun_s_shell_runs_alone(tmp_path, monkeypatch):
    for name, value in {"STEP_NUM_TASKS": 4, "PROCID": 0, "PTY_PORT": 1, "TASK_PID": os.getpid()}.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    typed = subprocess.run(
        command(GDMM, tmp_path, settings=CURVE), process_group=0, capture_output=True, text=True
    )
    assert "on 1 rank" in typed.stderr
    assert typed.returncode == 0


@pytest.mark.parametrize("skew", [-3600, 45, 3600])
def test_status_knows_a_live_run_on_a_host_with_another_clock(skew, tmp_path):
    lock = tmp_path / "state/lock.1"
    lock.parent.mkdir()
    lock.write_text("1 1 elsewhere/a/b\n")
    (tmp_path / "state/planning").touch()

    def renew():
        os.utime(lock, 2 * (time.time() - skew,))

    renew()
    with subprocess.Popen(
        [BUILD / "cocktail", "status", tmp_path], stdout=subprocess.PIPE, text=True
    ) as asking:
        while asking.poll() is None:
            time.sleep(0.05)
            renew()
        assert asking.stdout.read() == "A run is reading its inputs.\n"


def test_a_file_size_limit_is_named_and_loses_nothing(undisturbed, tmp_path):
    limit = max(path.stat().st_size for path in undisturbed.parent.glob("tasks/*.h5")) // 2
    limited = subprocess.run(
        command(GDMM, tmp_path, settings=CURVE),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert limited.returncode == 1
    assert "File too large" in limited.stderr
    assert status(tmp_path).returncode == 1
    run(GDMM, tmp_path, settings=CURVE)
    assert not differences(undisturbed, tmp_path / "results.h5")
