"""Jobs on a real Slurm of two nodes, under Open MPI and MPICH. These are slow and need root."""

import os
import re
import shlex
import signal
from pathlib import Path

import h5py
import pytest

from support.clusters import CURVE, SWEEP, ULFM, kill, mixed, task_files, wait_for
from support.programs import BUILD, ROOT, command, overrides, run
from support.results import differences
from support.slurm import two_nodes

pytestmark = pytest.mark.cluster
GDMM = ROOT / "sweeps/gdmm.yaml"
MPICH_BUILD = Path(f"{BUILD}-mpich/cocktail")
MPIEXEC = ROOT / ".conda-mpich/bin/mpiexec"
ONE_ON_EACH = ["--nodes=2", "--ntasks-per-node=1"]
STEPS = 200


@pytest.fixture
def slurm(tmp_path_factory):
    with two_nodes(tmp_path_factory.mktemp("slurm")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def undisturbed(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    run(SWEEP, out, settings=mixed(tiny, STEPS))
    return out / "results.h5"


@pytest.fixture
def train(slurm, tiny, tmp_path):
    """Submits full_sweep.sh with the sweep of `undisturbed`."""

    def submit(*options, steps=STEPS, arguments=(), **variables):
        script = [
            "slurm/full_sweep.sh",
            "--device=cpu",
            "--threads=1",
            *overrides(mixed(tiny, steps)),
            *arguments,
        ]
        talkers = {"SP1": tiny["attention.talkers.sp1"], "SP2": tiny["attention.talkers.sp2"]}
        return slurm.submit(tmp_path, *options, *script, SWEEP=SWEEP, **talkers, **variables)

    return submit


def wait_until_both_train(folder):
    wait_for(lambda: len(list(folder.glob("out/checkpoints/mixture-*.h5"))) == 2, 300)


def hosts(folder):
    with h5py.File(folder / "out/results.h5") as results:
        return set(results["run/host"].asstr())


def gpus_in(log):
    """The (node, GPU) of each rank that has one to itself."""
    lines = re.findall(r"^(n\d): (.*)", log, re.MULTILINE)
    return [(node, gpu) for node, line in lines for gpu in re.findall(r"rank \d+ has GPU (\d)", line)]


def curve(out, program=BUILD / "cocktail"):
    return [str(program), *command(GDMM, out, settings=CURVE)[1:]]


def test_the_manual_s_eight_ranks_give_the_same_bits_as_one(train, undisturbed, tmp_path):
    line = re.search(r"^sbatch (.*--nodes=2.*) slurm/", (ROOT / "docs/clusters.md").read_text(), re.MULTILINE)
    log = train(*line[1].split(), "--partition=all").log()
    assert len(set(gpus_in(log))) == 8
    assert hosts(tmp_path) == {"n1", "n2"}
    assert not differences(undisturbed, tmp_path / "out/results.h5")
    assert (tmp_path / "out/report/index.html").exists()


@pytest.mark.parametrize(
    ("options", "ranks"),
    [
        ("", 1),
        ("--ntasks=8", 8),
        ("--ntasks=6 --mem-per-cpu=4G", 6),
        ("--ntasks=8 --mem=32G", 8),
        ("--ntasks=8 --gpus=8", 8),
        ("--ntasks=8 --gpu-bind=none", 8),
        ("--nodes=2 --ntasks-per-node=4", 8),
        ("--nodes=2 --ntasks-per-node=4 --gpus-per-node=4", 8),
        ("--nodes=2 --ntasks-per-node=3 --gres=gpu:3", 6),
        ("--nodes=2 --ntasks-per-node=2 --exclusive", 4),
    ],
)
def test_each_rank_gets_a_gpu_of_its_own(options, ranks, slurm, tmp_path):
    script = ["slurm/full_sweep.sh", "--set=attention=null", "--set=masking=null"]
    log = slurm.submit(tmp_path, *options.split(), *script).log(status=2)
    assert len(set(gpus_in(log))) == ranks, log
    assert "use a GPU" in log, "the GPUs being pretend ones is all that is wrong"


def test_a_job_in_which_ranks_share_a_gpu_beside_idle_ones_is_refused(slurm, tmp_path):
    plain = shlex.join(["mpirun", "--bind-to", "none", *curve(tmp_path / "out")])
    log = slurm.submit(tmp_path, "--ntasks=8", "--gpus-per-task=1", "--wrap", plain).log(status=2)
    assert "n2: ranks 4, 5, 6, 7 share GPU 0 while 3 of the job's 8 GPUs would sit idle" in log


@pytest.mark.parametrize("where", ["environment", "file"])
@pytest.mark.parametrize(("name", "value"), [("include", "eth0"), ("exclude", "lo,eth0")])
def test_a_site_s_choice_of_network_is_kept(where, name, value, slurm, tmp_path):
    variables = {f"OMPI_MCA_btl_tcp_if_{name}": value}
    if where == "file":
        (tmp_path / ".openmpi").mkdir()
        (tmp_path / ".openmpi/mca-params.conf").write_text(f"btl_tcp_if_{name} = {value}\n")
        variables = {"HOME": tmp_path}
    launch = ["timeout", "90", "mpirun", *ULFM, *curve(tmp_path / "out"), "--patience=15"]
    log = slurm.submit(tmp_path, *ONE_ON_EACH, "--wrap", shlex.join(launch), **variables).log(status=None)
    # To exclude eth0 is a bad choice, which leaves the nodes only their bridges.
    assert ("Done" in log and hosts(tmp_path) == {"n1", "n2"}) == (name == "include"), log


def test_a_job_that_loses_a_node_is_requeued_and_ends_with_the_same_bits(slurm, train, undisturbed, tmp_path):
    job = train(*ONE_ON_EACH)
    wait_until_both_train(tmp_path)
    finished = task_files(tmp_path / "out")
    kill(slurm.processes("prted")[-1])  # The first is only its parent.
    assert "node is lost. Requeueing" in job.log()
    assert finished.items() <= task_files(tmp_path / "out").items()
    assert not differences(undisturbed, tmp_path / "out/results.h5")


@pytest.mark.parametrize("frozen", [["cocktail"], ["cocktail", "prted"]], ids=["worker", "node"])
def test_a_job_finishes_although_the_second_node_freezes(frozen, slurm, train, undisturbed, tmp_path):
    job = train(*ONE_ON_EACH, arguments=["--patience=20"])
    wait_until_both_train(tmp_path)
    network = os.readlink(f"/proc/{slurm.processes('prted')[0]}/ns/net")
    for pid in [pid for name in frozen for pid in slurm.processes(name)]:
        if os.readlink(f"/proc/{pid}/ns/net") == network:
            os.kill(pid, signal.SIGSTOP)
    assert "rank 1 has died or fallen silent" in job.log()
    assert job.field("Restarts") == "0"
    assert not differences(undisturbed, tmp_path / "out/results.h5")


def test_a_cancelled_job_stays_cancelled(slurm, train, tmp_path):
    job = train(*ONE_ON_EACH, steps=10**6)
    wait_until_both_train(tmp_path)
    slurm.call("scancel", job.id, check=True)
    assert "Requeueing" not in job.log(status=None)
    assert job.field("Restarts") == "0"


@pytest.mark.parametrize("program", [BUILD / "cocktail", MPICH_BUILD], ids=["Open MPI", "MPICH"])
def test_a_job_is_requeued_at_its_time_limit_and_ends_with_the_same_bits(
    program, slurm, train, undisturbed, tmp_path
):
    job = train(*ONE_ON_EACH, COCKTAIL=program)
    wait_until_both_train(tmp_path)
    # What Slurm sends two minutes before the limit. Its own clock would do so up to a minute early or late.
    slurm.call("scancel", "--batch", "--signal=USR1", job.id, check=True)
    log = job.log()
    assert re.search(r"Stopped after .*nearly up. Requeueing", log, re.DOTALL)
    assert hosts(tmp_path) == {"n1", "n2"}
    assert not differences(undisturbed, tmp_path / "out/results.h5")


def test_slurm_sends_the_warning_that_the_script_asks_for(train):
    # Two minutes before a limit of two minutes is at Slurm's first look at the clock.
    job = train("--time=2", steps=10**6)
    wait_for(
        lambda: job.log_file.exists() and "The time is nearly up" in job.log_file.read_text(), 150, pause=0.5
    )
    assert "TIME LIMIT" not in job.log_file.read_text()


def test_slurm_runs_the_mask_grids_on_recorded_stories(slurm, test_data, tmp_path):
    stories = {
        f"STORY{i}": test_data / f"narratives/lj_female_{part}.flac" for i, part in ((1, "A"), (2, "B"))
    }
    log = slurm.submit(tmp_path, *ONE_ON_EACH, "--mem=8G", "slurm/masking_sweep.sh", **stories).log()
    assert "on 2 ranks" in log
    assert "listeners are simulated" in log
    with h5py.File(tmp_path / "out/results.h5") as results:
        assert any(path.endswith(b"lj_female_B.TextGrid") for path in results["run/input"])


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")
@pytest.mark.parametrize("policy", [None, "hwthread"])
def test_the_manual_s_binding_reaches_both_nodes(policy, slurm, train, tmp_path):
    variable = re.search(r"\w+_binding_policy", (ROOT / "docs/running.md").read_text())[0]
    train(*ONE_ON_EACH, steps=10**6, **({variable: policy} if policy else {}))
    wait_until_both_train(tmp_path)
    cores = [len(os.sched_getaffinity(pid)) for pid in slurm.processes("cocktail")]
    assert cores == 2 * [1 if policy else len(os.sched_getaffinity(0))]


def test_a_command_typed_in_srun_s_shell_runs_alone_but_srun_s_own_tasks_do_not(slurm, tmp_path):
    def in_terminal(*task, typed=""):
        srun = shlex.join(["srun", "-n4", "--pty", *task])
        return slurm.call("script", "--quiet", "--command", srun, "/dev/null", input=typed).stdout

    assert "cannot reach each other" in in_terminal(*curve(tmp_path))
    assert "on 1 rank" in in_terminal("bash", "--norc", typed=f"{shlex.join(curve(tmp_path))}; exit\n")


def test_mpich_s_own_launcher_gives_the_same_bits(slurm, tiny, undisturbed, tmp_path):
    arguments = command(SWEEP, tmp_path / "out", settings=mixed(tiny, STEPS), options=["--threads=1"])[1:]
    wrapped = shlex.join([str(MPIEXEC), str(MPICH_BUILD), *arguments])
    assert "on 4 ranks" in slurm.submit(tmp_path, "--nodes=2", "--ntasks-per-node=2", "--wrap", wrapped).log()
    assert hosts(tmp_path) == {"n1", "n2"}
    assert not differences(undisturbed, tmp_path / "out/results.h5")


@pytest.mark.parametrize(
    ("launcher", "program", "library"),
    [
        ([MPIEXEC], BUILD / "cocktail", "Open MPI"),
        (["srun", "--mpi=pmi2"], BUILD / "cocktail", "Open MPI"),
        (["mpirun"], MPICH_BUILD, "MPICH"),
        (["srun"], MPICH_BUILD, "MPICH"),
    ],
)
def test_the_wrong_launcher_is_refused(launcher, program, library, slurm, tmp_path):
    wrapped = shlex.join([*map(str, launcher), *curve(tmp_path / "out", program)])
    assert f"This build is for {library}" in slurm.submit(tmp_path, *ONE_ON_EACH, "--wrap", wrapped).log(
        status=2
    )
    assert not (tmp_path / "out").exists()
