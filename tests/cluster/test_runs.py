"""Resuming, lost ranks, locks, `status` and `plan`, with real processes."""

import os
import re
import shutil
import signal

import h5py
import pytest

from support.clusters import SWEEP, ULFM, kill, mixed, ranks_of, started, status, task_files, wait_for
from support.programs import ROOT, plan, run
from support.results import differences

ONE_THREAD = ["--threads", 1]
LONG = 10**6


@pytest.fixture(scope="module")
def undisturbed(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    run(SWEEP, out, settings=mixed(tiny, steps=150))
    return out


def both_training(out):
    return len(list(out.glob("checkpoints/mixture-*.h5"))) == 2


@pytest.mark.parametrize(
    ("fault", "patience", "mpirun"),
    [(signal.SIGKILL, 600, ULFM), (signal.SIGSTOP, 5, ULFM), (signal.SIGSTOP, 5, [])],
)
def test_the_job_outlives_a_dead_or_silent_worker(fault, patience, mpirun, tiny, undisturbed, tmp_path):
    options = [*ONE_THREAD, "--patience", patience]
    with started(tmp_path, ranks=2, mpirun=mpirun, settings=mixed(tiny, steps=150), options=options) as job:
        wait_for(lambda: both_training(tmp_path))
        worker = ranks_of(job)[1]
        os.kill(worker, fault)
        assert job.wait(timeout=300) == 0
    wait_for(lambda: not os.path.exists(f"/proc/{worker}/exe"))
    assert status(tmp_path).returncode == 0
    assert "rank 1 has died or fallen silent" in job.stderr.read()
    assert not differences(undisturbed / "results.h5", tmp_path / "results.h5")


def test_workers_end_when_rank_0_dies_and_status_knows(tiny, tmp_path):
    with started(tmp_path, ranks=2, mpirun=ULFM, settings=mixed(tiny, LONG), options=ONE_THREAD) as job:
        wait_for(lambda: both_training(tmp_path))
        kill(ranks_of(job)[0])
        job.wait(timeout=60)
    report = status(tmp_path)
    assert report.returncode == 1
    assert "0 running" in report.stdout
    assert "not running" in report.stdout


def test_a_second_run_is_refused_but_a_dead_one_blocks_nothing(tiny, tmp_path):
    with started(tmp_path, settings=mixed(tiny, LONG), options=ONE_THREAD) as first:
        report = wait_for(lambda: "/mixture (" in (found := status(tmp_path)).stdout and found)
        assert report.returncode == 1
        assert re.search(r"1 running, 0 failed.*\nRunning: .* left", report.stdout)
        assert f"in use by process {first.pid}" in run(SWEEP, tmp_path, settings=tiny, status=2).stderr
    run(SWEEP, tmp_path, settings=tiny)
    assert status(tmp_path).returncode == 0
    assert not list(tmp_path.rglob("*.part"))


def test_a_failed_task_is_named_and_the_others_go_on(tiny, tmp_path):
    run(SWEEP, tmp_path, settings=mixed(tiny))
    blocked = next(tmp_path.glob("tasks/evaluation-*.h5"))
    for path in [blocked, *tmp_path.glob("tasks/gdmm-*.h5")]:
        path.unlink()
    blocked.mkdir()
    log = run(SWEEP, tmp_path, ranks=2, settings=mixed(tiny), status=1).stderr
    assert re.search(r"error: attention/n3k0m0/\d/trials 0-2 failed on rank", log)
    assert "0 running, 1 failed, 0 waiting" in status(tmp_path).stdout
    blocked.rmdir()
    assert " 1 to run" in run(SWEEP, tmp_path, settings=mixed(tiny)).stderr


def test_a_loss_that_is_not_finite_fails_its_task(tiny, tmp_path):
    settings = tiny | {"checkpoint_seconds": 0, "attention.training.mixture_steps": LONG}
    with started(tmp_path, settings=settings):
        checkpoint = wait_for(lambda: list(tmp_path.glob("checkpoints/mixture-*.h5")))[0]
    with h5py.File(checkpoint, "r+") as state:
        state["mean"][...] = float("inf")
    log = run(SWEEP, tmp_path, settings=settings, status=1, timeout=60).stderr
    assert "n3k0m0/mixture failed on rank 0: the loss is not finite" in log


def test_a_truncated_task_is_made_again_while_the_results_are_open(tiny, undisturbed, tmp_path):
    out = shutil.copytree(undisturbed, tmp_path / "moved")
    os.truncate(next(out.glob("tasks/evaluation-*.h5")), 5000)
    assert status(out).returncode == 1
    with h5py.File(out / "results.h5"):
        assert " 1 to run" in run(SWEEP, out, settings=mixed(tiny, steps=150)).stderr
    assert not differences(undisturbed / "results.h5", out / "results.h5")


def test_tasks_follow_contents_and_grid_points(tiny, tmp_path):
    out = tmp_path / "out"
    settings = mixed(tiny, steps=2)

    def new_kinds(changes):
        before = task_files(out)
        run(SWEEP, out, settings=settings | changes)
        assert before.items() <= task_files(out).items()
        return sorted(name.rsplit("-", 1)[0] for name in task_files(out).keys() - before.keys())

    new_kinds({})
    moved = {"attention.talkers.sp1": shutil.copytree(tiny["attention.talkers.sp1"], tmp_path / "moved")}
    assert new_kinds(moved | {"gdmm.mixing_fraction": "[0.2, 0, 1e-1]"}) == []
    assert new_kinds({"gdmm.mixing_fraction": "[0, 0.1, 0.15, 0.2]"}) == ["gdmm-score"]
    assert new_kinds({"attention.variants.k": "[1, 0]"}) == sorted(
        ["example", *2 * ["clean", "evaluation", "likeness", "mixture", "separation"]]
    )

    recording = tmp_path / "moved/part2.wav"
    before = recording.stat()
    recording.write_bytes(recording.read_bytes()[:-4] + bytes(4))
    os.utime(recording, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert new_kinds(moved) == sorted(
        [
            "baselines",
            "corpus",
            "corpus-comparison",
            "example",
            "features",
            "fixed-gain",
            *2 * ["clean", "evaluation", "likeness", "mixture", "separation"],
        ]
    )
    assert sorted(path.name for path in out.glob("weights/*")) == [
        "feature_net.pt",
        "n3k0m0-repeat1.pt",
        "n3k0m0.pt",
    ]


def test_an_earlier_sweeps_results_do_not_pass_for_a_killed_runs(tiny, undisturbed, tmp_path):
    out = shutil.copytree(undisturbed, tmp_path / "out")
    with started(out, settings=mixed(tiny, LONG)):
        wait_for(lambda: list(out.glob("checkpoints/mixture-*.h5")))
    assert status(out).returncode == 1


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}, [], "srun --mpi=pmix"),
        ({"CUDA_VISIBLE_DEVICES": ""}, ["--device", "cuda"], "--device cpu"),
        ({"CUDA_VISIBLE_DEVICES": "", "SLURM_GPUS_ON_NODE": "1"}, [], "has GPUs allocated"),
    ],
)
def test_a_launch_that_would_waste_its_allocation_is_refused(
    variables, options, message, tiny, tmp_path, monkeypatch
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert message in run(SWEEP, tmp_path, settings=tiny, options=options, status=2).stderr
    assert not task_files(tmp_path)


def test_an_output_folder_that_cannot_be_used_is_refused_at_once(tiny, tmp_path):
    (tmp_path / "weights").touch()
    assert "cannot hold the results" in run(SWEEP, tmp_path, settings=tiny, status=2).stderr
    assert "is empty" in run(SWEEP, "", settings=tiny, status=2).stderr
    assert status(tmp_path).returncode == 2


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")
def test_mpirun_s_default_binding_is_undone_and_a_requested_one_kept(tiny, tmp_path_factory, monkeypatch):
    def cores(*binding):
        out = tmp_path_factory.mktemp("out")
        with started(out, ranks=1, mpirun=binding, settings=mixed(tiny, LONG)) as job:
            wait_for(lambda: task_files(out))
            return os.sched_getaffinity(ranks_of(job)[0])

    assert cores() == os.sched_getaffinity(0)
    assert len(cores("--bind-to", "hwthread")) == 1
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    assert cores() == os.sched_getaffinity(0)
    monkeypatch.setenv("PRTE_MCA_hwloc_default_binding_policy", "hwthread")
    assert len(cores()) == 1


def test_plan_lists_the_tasks_and_suggests_an_allocation(tiny, undisturbed):
    report = plan(SWEEP, mixed(tiny, LONG), "--ranks", 3, *ONE_THREAD).stdout
    counts = [int(count) for count in re.findall(r"^\S.{23} +(\d+) ", report, re.MULTILINE)]
    assert sum(counts) == len(task_files(undisturbed))
    assert re.search(r"mixture n3k0m0 +2 +\d+h", report), "a million steps take hours, and were not all run"
    assert "#SBATCH --ntasks=3" in report


def test_plan_checks_the_inputs(tiny):
    report = plan(ROOT / "sweeps/full.yaml", tiny | {"attention.test_clips": 100})
    assert report.returncode == 2
    assert "too little speech" in report.stderr
