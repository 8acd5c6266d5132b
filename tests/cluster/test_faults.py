"""Kills and a full disk. These are slow and need root."""

import collections
import random
import shutil
import subprocess
import time

import h5py
import pytest

from support.clusters import (
    SWEEP,
    ULFM,
    kill,
    kill_all,
    mixed,
    ranks_of,
    started,
    status,
    task_files,
)
from support.programs import run
from support.results import differences

pytestmark = pytest.mark.cluster
ONE_THREAD = ["--threads", 1]


@pytest.fixture(scope="module")
def undisturbed(tiny, tmp_path_factory):
    """The folder of a run without faults, and how long that took."""
    out = tmp_path_factory.mktemp("undisturbed")
    start = time.monotonic()
    run(SWEEP, out, ranks=2, mpirun=ULFM, settings=mixed(tiny), options=ONE_THREAD)
    return out, time.monotonic() - start


def read_everything(path):
    def read(_, item):
        if isinstance(item, h5py.Dataset):
            item[...]

    with h5py.File(path) as file:
        file.visititems(read)


def test_100_kills_lose_and_repeat_nothing(tiny, undisturbed, tmp_path):
    reference, seconds = undisturbed
    draws = random.Random(1)
    kills = collections.Counter()
    sweeps = 0
    while kills.total() < 100:
        sweeps += 1
        out, finished = tmp_path / "out", {}
        while status(out).returncode != 0:
            victim = draws.choice(["worker", "rank 0", "job"])
            options = [*ONE_THREAD, "--patience", 5]
            with started(out, ranks=2, mpirun=ULFM, settings=mixed(tiny), options=options) as job:
                time.sleep(draws.uniform(0.1, 0.8) * seconds)
                ranks = ranks_of(job)
                if len(ranks) == 2:
                    kills[victim] += 1
                    kill_all(job) if victim == "job" else kill(ranks[victim == "worker"])
                job.wait(timeout=120)
            now = task_files(out)
            assert finished.items() <= now.items()
            finished = now
            for path in out.rglob("*.h5"):
                read_everything(path)
        assert finished.keys() == task_files(reference).keys()
        assert not differences(reference / "results.h5", out / "results.h5")
        shutil.rmtree(out)
    print(f"{dict(kills)} over {sweeps} sweeps")


@pytest.mark.parametrize("room", [0.3, 0.8, 0.97])
def test_a_full_disk_loses_nothing_else(room, tiny, undisturbed, tmp_path):
    reference, _ = undisturbed
    needed = sum(path.stat().st_size for path in reference.rglob("*") if path.is_file())
    subprocess.run(
        ["mount", "-t", "tmpfs", "-o", f"size={round(room * needed)}", "tmpfs", tmp_path], check=True
    )
    try:
        assert "No space left" in run(SWEEP, tmp_path, ranks=2, settings=mixed(tiny), status=1).stderr
        finished = task_files(tmp_path)
        assert status(tmp_path).returncode == 1
        subprocess.run(["mount", "-o", f"remount,size={4 * needed}", tmp_path], check=True)
        run(SWEEP, tmp_path, settings=mixed(tiny))
        assert finished.items() <= task_files(tmp_path).items()
        assert not differences(reference / "results.h5", tmp_path / "results.h5")
    finally:
        subprocess.run(["umount", tmp_path], check=True)
