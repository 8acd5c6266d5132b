"""Starts the built programs the way users do."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("COCKTAIL_BUILD", ROOT / "build"))


def overrides(settings):
    return [f"--set={key}={value}" for key, value in (settings or {}).items()]


def command(sweep, out, *, ranks=None, mpirun=(), settings=None, options=()):
    """`cocktail run`, under mpirun if `ranks` is given, with `settings` as --set options."""
    crowding = ["--oversubscribe"] if ranks != 1 else []  # It also turns mpirun's binding off.
    launcher = ["mpirun", "--allow-run-as-root", *crowding, *mpirun, "-n", ranks] if ranks else []
    parts = [*launcher, BUILD / "cocktail", "run", sweep, "--out", out, *overrides(settings), *options]
    return [str(part) for part in parts]


def run(sweep, out, *, status=0, timeout=900, **how):
    """Runs `command` and checks its exit status."""
    done = subprocess.run(command(sweep, out, **how), capture_output=True, text=True, timeout=timeout)
    assert done.returncode == status, done.stderr
    return done


def plan(sweep, settings, *options, program=BUILD / "cocktail"):
    arguments = [program, "plan", sweep, *overrides(settings), *map(str, options)]
    return subprocess.run(arguments, capture_output=True, text=True)


def tool(name, *arguments):
    """The output of a program built from tests/**/NAME.cpp."""
    return subprocess.run(
        [BUILD / name, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def write_some_trials(*talkers):
    """Eight seconds of one talker against the other, in a table beside their folders."""
    target, masker = (min(Path(folder).iterdir()) for folder in talkers)
    rows = [f"{second},{target},{masker},{second},{second + 1},9,{second}\n" for second in range(8)]
    table = target.parents[1] / "trials.csv"
    table.write_text("trial,target,masker,start_s,end_s,listeners,heard\n" + "".join(rows))
    return table


def peak_bytes(arguments):
    """Runs a command. Returns what became of it, and its peak resident memory."""
    # A fresh small process starts it, since a child's peak begins at its parent's.
    script = (
        "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    )
    launched = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(launched, capture_output=True, text=True, check=True)
    return done, int(done.stdout.split()[-1]) * 1024


def talkers_for(sweep, talkers, corpus, network):
    """The settings that a shipped sweep's own example gives it."""
    given = talkers | {
        "attention.corpus.train": corpus / "train",
        "attention.corpus.test": corpus / "test",
        "attention.corpus.sex": corpus / "sex.csv",
        "attention.networks": network,
    }
    settings = {key: value for key, value in given.items() if f"--set {key}=" in sweep.read_text()}
    if "attention.corpus.train" in settings:
        settings["attention.corpus.validation"] = 2
    if "--set masking.trials=" in sweep.read_text():
        settings["masking.trials"] = write_some_trials(*talkers.values())
    if "attention.networks" in settings:
        settings["attention.scenes"] = "[same_sex, two_talkers, noise]"  # The corpus is too small for babble.
    return settings
