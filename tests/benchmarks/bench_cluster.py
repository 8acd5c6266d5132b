"""The engine's own costs, how well `plan` predicts, and how well the scheduler packs tasks."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from support.clusters import SWEEP, ranks_of, started, task_files, wait_for
from support.programs import BUILD, ROOT, run

TEXTS = ROOT / "sweeps/texts"
VOICES = {
    "attention.talkers.sp1": f"{{voice: rms, text: {TEXTS / 'harbour.txt'}}}",
    "attention.talkers.sp2": f"{{voice: slt, text: {TEXTS / 'orchard.txt'}}}",
    "attention.feature_net.hidden": 96,
}


def row(what, measured):
    print(f"| {what} | {measured} |", flush=True)


def time_run(sweep, settings, ranks):
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        run(sweep, out, ranks=ranks, settings=settings)
        return time.perf_counter() - start, len(task_files(Path(out)))


def plan(sweep, settings, ranks):
    """For each count of ranks, the predicted seconds and their lower bound."""
    overrides = [f"--set={key}={value}" for key, value in settings.items()]
    options = [f"--ranks={count}" for count in ranks]
    text = subprocess.run(
        [BUILD / "cocktail", "plan", sweep, *overrides, *options], capture_output=True, text=True, check=True
    ).stdout
    work, chain = map(float, re.search(r"Work: .*?\((\d+) s\).*?\((\d+) s\)", text).groups())
    predicted = map(float, re.findall(r"^On .*?\((\d+) s\)", text, re.MULTILINE))
    return [(seconds, max(chain, work / count)) for seconds, count in zip(predicted, ranks, strict=True)]


def predictions():
    networks = VOICES | {
        "attention.variants": "{n: [4, 9], k: 1, m: 0}",
        "attention.training.mixture_steps": 150,
    }
    grid = {"gdmm.rotation_deg": "{from: 0, to: 45, step: 2}"}
    for name, sweep, settings, ranks in [
        ("two networks", SWEEP, networks, 2),
        ("a GDMM grid", ROOT / "sweeps/gdmm.yaml", grid, 1),
    ]:
        predicted, measured = plan(sweep, settings, [ranks])[0][0], time_run(sweep, settings, ranks)[0]
        row(f"`plan` for {name}", f"{predicted:.0f} s predicted, {measured:.0f} s measured")


def packing():
    counts = [4, 18, 64]
    for count, (seconds, bound) in zip(counts, plan(ROOT / "sweeps/full.yaml", VOICES, counts), strict=True):
        row(f"`full.yaml` simulated on {count} CPU ranks", f"{seconds / bound - 1:.1%} over the lower bound")


def waiting():
    settings = VOICES | {"attention.variants": "{n: 6, k: 1, m: 0}", "attention.training.feature_steps": 0}

    def cpu_seconds(pid):
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    with (
        tempfile.TemporaryDirectory() as out,
        started(out, ranks=2, settings=settings, options=["--threads", 1]) as job,
    ):
        wait_for(lambda: list(Path(out).glob("tasks/mixture-*")))
        before = {pid: cpu_seconds(pid) for pid in ranks_of(job).values()}
        time.sleep(10)
        least = min(cpu_seconds(pid) - used for pid, used in before.items())
        row("a waiting rank", f"{least / 10:.1%} of a core")


def many_tasks():
    def small(count):
        settings = {
            "gdmm": "{repeats: 1, training_rows: 100, test_rows: 100, gamma: [1, 2]}",
            "gdmm.mixing_fraction": f"{{from: 0, to: 0.49999, step: {1 / count}}}",
        }
        return time_run(ROOT / "sweeps/gdmm.yaml", settings, 2)

    (few_seconds, few), (many_seconds, many) = small(2000), small(20_000)
    times = f"{many_seconds:.1f} s against {few_seconds:.1f} s: {many_seconds / few_seconds:.1f}×"
    row(f"{many:,} tiny tasks against {few:,}", times)


print("| what | measured |\n|---|---|")
for part in (predictions, packing, waiting, many_tasks):
    part()
