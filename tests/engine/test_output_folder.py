"""A run deletes or replaces only what a run wrote, and only once the replacement is complete."""

import itertools
import shutil
import signal
import subprocess

import h5py
import pytest

from support.clusters import SWEEP, started, status, wait_for
from support.files import files_in, write_files
from support.programs import BUILD, ROOT, command, run
from support.results import differences

GDMM = ROOT / "sweeps/gdmm.yaml"
SMALL_GDMM = {"gdmm": "{repeats: 2, mixing_fraction: [0, 0.1, 0.2], training_rows: 200, test_rows: 500}"}
ONE_THREAD = ["--threads", 1]
CHANGED = {"attention.training.mixture_steps": 3}
ENDLESS = {"attention.training.mixture_steps": 10**6, "checkpoint_seconds": 0.05}


def results_in(folder):
    """results.h5 and the weights."""
    return {
        name: data for name, data in files_in(folder).items() if name.startswith(("results.h5", "weights/"))
    }


def is_complete(folder):
    with h5py.File(folder / "results.h5") as results:
        return results.attrs["complete"] == 1


def train(out, settings, **how):
    return run(SWEEP, out, settings=settings, options=ONE_THREAD, **how).stderr


@pytest.fixture(scope="module")
def finished(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    train(out, tiny)
    return out


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def copied(finished, tmp_path):
    """A folder with results and weights alone, as they are fetched from a cluster."""
    write_files(tmp_path / "copied", results_in(finished))
    return tmp_path / "copied"


def interrupt(out, settings, how):
    with started(out, settings=settings | ENDLESS, options=ONE_THREAD) as job:
        wait_for(lambda: list(out.glob("checkpoints/mixture-*.h5")))
        job.send_signal(how)
        return job.communicate(timeout=120)[1]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL, signal.SIGUSR1])
def test_an_aborted_change_leaves_the_results_and_their_network(how, tiny, finished, copied, tmp_path):
    assert "stays as it is during this run" in interrupt(copied, tiny, how)
    assert results_in(copied) == results_in(finished)
    assert status(copied).returncode == 1
    mixture = tiny["attention.talkers.sp1"] / "part2.wav"
    arguments = [copied, mixture, "--variant", "n3k0m0", "--attend", "sp1", "-o", tmp_path / "voice.wav"]
    subprocess.run([BUILD / "cocktail", "separate", *arguments, "--threads", "1"], check=True)


def test_a_stopped_run_s_part_is_kept_apart_until_results_contain_it(tiny, finished, out):
    assert f"{out}/unfinished/results.h5 holds what finished" in interrupt(out, tiny, signal.SIGUSR1)
    assert not is_complete(out / "unfinished")
    assert results_in(out / "unfinished").keys() == {"results.h5", "weights/feature_net.pt"}
    train(out, tiny)
    assert not (out / "unfinished").exists()
    assert not (out / "earlier").exists()
    assert not differences(finished / "results.h5", out / "results.h5")


def test_a_stopped_run_s_part_that_no_results_contain_is_moved_aside(tiny, out):
    interrupt(out, tiny | {"seed": 2}, signal.SIGUSR1)
    part = results_in(out / "unfinished")
    train(out, tiny)
    assert [results_in(folder) for folder in out.glob("earlier/*")] == [part]


def test_a_recording_saved_again_moves_the_results_aside(tiny, finished, out, tmp_path):
    talker = shutil.copytree(tiny["attention.talkers.sp1"], tmp_path / "talker")
    (talker / "part2.wav").write_bytes((talker / "part2.wav").read_bytes()[:-4] + bytes(4))
    log = train(out, tiny | {"attention.talkers.sp1": talker})
    (earlier,) = out.glob("earlier/*")
    assert f"now in {earlier}" in log
    assert results_in(earlier) == results_in(finished)
    assert status(out).returncode == 0


def test_a_sweep_without_networks_takes_the_weights_aside_and_leaves_the_user_s(finished, copied):
    own = write_files(copied, {"weights/n6k3m3.pt": b"mine"})
    run(GDMM, copied, settings=SMALL_GDMM)
    assert [results_in(folder) for folder in copied.glob("earlier/*")] == [results_in(finished)]
    assert results_in(copied).keys() == {"results.h5", *own}


def test_results_that_are_set_aside_twice_are_kept_twice(tmp_path):
    for seed in (1, 2, 1, 2):
        run(GDMM, tmp_path, settings=SMALL_GDMM | {"seed": seed})
    assert len(list(tmp_path.glob("earlier/*/results.h5"))) == 3


def test_a_wider_sweep_replaces_the_results_that_it_contains(tiny, finished, copied):
    train(copied, tiny | {"attention.repeats": 2})
    assert not (copied / "earlier").exists()
    assert files_in(finished / "weights").items() < files_in(copied / "weights").items()


def test_weights_that_the_user_has_changed_are_moved_aside(tiny, finished, out):
    write_files(out, {"weights/n3k0m0.pt": b"tuned"})
    train(out, tiny)
    assert next(out.glob("earlier/*/weights/n3k0m0.pt")).read_bytes() == b"tuned"
    assert files_in(out / "weights") == files_in(finished / "weights")


def test_results_that_were_removed_are_written_again(tiny, finished, out):
    (out / "results.h5").unlink()
    assert " 0 to run" in train(out, tiny)
    assert not differences(finished / "results.h5", out / "results.h5")


def test_results_that_list_no_weights_name_them_through_their_tasks(tiny, talkers, tmp_path):
    """That is how the first release wrote them."""
    pairs = {f"attention.talkers.{name}": path for name, path in zip("ab", talkers.values(), strict=True)}
    pairs |= {key: value for key, value in tiny.items() if key not in talkers} | CHANGED
    pairs = {"attention.talkers": "null"} | pairs | {"attention.pairs": "[[a, b]]", "attention.repeats": 2}
    train(tmp_path, pairs)
    with h5py.File(tmp_path / "results.h5", "r+") as results:
        del results["run/weights_file"]
    before = results_in(tmp_path)
    assert "weights/a+b/n3k0m0-repeat1.pt" in before
    run(GDMM, tmp_path, settings=SMALL_GDMM)
    assert [results_in(folder) for folder in tmp_path.glob("earlier/*")] == [before]
    assert not list(tmp_path.glob("weights/*"))


@pytest.mark.parametrize("file", ["n3k0m0.pt", "results.h5"])
def test_a_full_disk_leaves_the_earlier_results(file, tiny, finished, out, fault):
    with fault("FULL_AT", file):
        assert "No space left" in train(out, tiny | CHANGED, status=1)
    assert results_in(out) == results_in(finished)
    assert not list(out.glob("state/**/*.pt"))


def test_a_kill_at_any_step_of_the_replacement_loses_and_mixes_nothing(tiny, finished, out, fault, tmp_path):
    old, settings = results_in(finished), tiny | CHANGED
    train(out, settings)
    new_weights = files_in(out / "weights")
    shutil.rmtree(out / "earlier")
    write_files(out, old)
    for step in itertools.count(1):
        folder = shutil.copytree(out, tmp_path / "killed")
        with fault("KILL_AT", step):
            if subprocess.run(command(SWEEP, folder, settings=settings), capture_output=True).returncode == 0:
                break
        now = results_in(folder)
        if now != old:
            assert is_complete(folder / "state/gathering")
            assert "results.h5" not in now or now.items() <= old.items()
        run(GDMM, folder, settings=SMALL_GDMM)
        kept = [results_in(earlier) for earlier in folder.glob("earlier/*")]
        assert old in kept
        assert now == old or new_weights in [
            files_in(weights) for weights in folder.glob("earlier/*/weights")
        ]
        assert results_in(folder).keys() == {"results.h5"}
        shutil.rmtree(folder)
    assert step == 10, "three files are written, three moved aside and three moved in"


def test_weights_may_be_on_another_disk(tiny, finished, out, fault):
    with fault("OTHER_DISK", out / "weights"):
        train(out, tiny | CHANGED)
    assert [results_in(folder) for folder in out.glob("earlier/*")] == [results_in(finished)]
    assert results_in(out).keys() == results_in(finished).keys()


def test_weights_may_be_a_link_to_a_folder_of_their_own(tiny, finished, out, tmp_path):
    (tmp_path / "disk").mkdir()
    (out / "weights").rename(tmp_path / "disk/weights")
    (out / "weights").symlink_to("../disk/weights")
    train(out, tiny | CHANGED)
    assert [results_in(folder) for folder in out.glob("earlier/*")] == [results_in(finished)]
    assert files_in(tmp_path / "disk/weights").keys() == files_in(finished / "weights").keys()


@pytest.mark.parametrize("name", ["results.h5", "weights", "weights/n3k0m0.pt"])
def test_a_link_into_other_results_is_refused(name, tiny, finished, out, copied, tmp_path):
    (out / name).rename(tmp_path / "unused")
    (out / name).symlink_to(copied / name)
    assert f"{out / name}: " in train(out, tiny | CHANGED, status=2)
    assert results_in(copied) == results_in(finished)
    assert not (out / "earlier").exists()


def test_the_user_s_own_files_outlast_runs_in_their_folder(tiny, tmp_path):
    names = ["weights/n6k3m3.pt", "weights/a+b/n3k0m0.pt", "tasks/list.h5", "checkpoints/last.pt"]
    names += ["state/lock.txt", "earlier/notes"]
    names += ["data.h5.0123456789abcdef.part", "weights/model.pt.0123456789abcdef.part"]
    own = write_files(tmp_path, {name: name.encode() for name in names})
    train(tmp_path, tiny)
    train(tmp_path, tiny | CHANGED)
    assert own.items() <= files_in(tmp_path).items()


@pytest.mark.parametrize(
    "name",
    [
        "results.h5",
        "unfinished/results.h5",
        *(f"state/{name}" for name in ("planning", "tasks.h5", "activity.h5")),
    ]
    + [f"state/{name}" for name in ("lock.0", "lock.3", "gathering/notes")],
)
def test_a_foreign_file_in_the_way_is_refused_before_anything_is_written(name, tmp_path):
    own = write_files(tmp_path, {name: b"my own few words"})
    assert "is in the way" in run(GDMM, tmp_path, settings=SMALL_GDMM, status=2).stderr
    assert files_in(tmp_path) == own


def test_foreign_weights_in_the_way_are_refused_before_any_training(tiny, tmp_path):
    own = write_files(tmp_path, {"weights/n3k0m0.pt": b"mine"})
    assert "n3k0m0.pt: is in the way" in train(tmp_path, tiny, status=2)
    assert results_in(tmp_path) == own
    assert {path.name.split("-")[0] for path in tmp_path.glob("tasks/*")} == {"corpus"}


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({"format": "other"}, "not written by `cocktail run`"), ({"format_version": 2}, "has format version 2")],
)
def test_foreign_and_newer_results_are_refused(attributes, message, copied):
    with h5py.File(copied / "results.h5", "r+") as results:
        results.attrs.update(attributes)
    before = files_in(copied)
    assert message in run(GDMM, copied, settings=SMALL_GDMM, status=2).stderr
    assert files_in(copied) == before


def test_a_foreign_file_that_comes_during_the_run_is_kept(tiny, tmp_path):
    with started(tmp_path, settings=tiny | ENDLESS, options=ONE_THREAD) as job:
        wait_for(lambda: list(tmp_path.glob("checkpoints/mixture-*.h5")))
        own = write_files(tmp_path, {"weights/feature_net.pt": b"mine"})
        job.send_signal(signal.SIGUSR1)
        assert "feature_net.pt: is in the way" in job.communicate(timeout=120)[1]
    assert job.returncode == 1
    assert results_in(tmp_path) == own


def test_cached_misses_hide_no_task_from_any_rank(tiny, fault, tmp_path):
    settings = tiny | SMALL_GDMM
    train(tmp_path / "local", settings)
    with fault("CACHED_MISSES"):
        train(tmp_path / "nfs", settings, ranks=2)
    assert is_complete(tmp_path / "nfs")
    assert not differences(tmp_path / "local/results.h5", tmp_path / "nfs/results.h5")
    with h5py.File(tmp_path / "nfs/results.h5") as results:
        assert set(results["run/rank"]) == {0, 1}
