"""The manual's tables of keys, against the settings' declarations."""

import re

import pytest

from support.corpus import settings_for
from support.programs import ROOT, plan

#: With the optional sections, whose keys are declared only if they are there.
EVERY_SECTION = {"masking.power": "{}"}
#: Counts that take no list, and a flag that only marks the results.
NO_TASK_OF_THEIR_OWN = {"repeats", "validations", "permutations", "bootstrap", "synthetic_voices"}


def words_of(text):
    """Numbers however they are spelt, and words without their markup."""
    parts = re.findall(r"[-+\w.]+", text.replace("−", "-"))
    return [float(part) if re.fullmatch(r"-?(\d[\d.]*(e[-+]?\d+)?|inf)", part) else part for part in parts]


def documented():
    keys = {}
    for page in (ROOT / "docs").glob("*.md"):
        for section, rows in re.findall(
            r"^\| key of `([\w.]+)` \| default .*\n.*\n((?:\|.*\n)+)", page.read_text(), re.M
        ):
            for row in rows.splitlines():
                key, default, allowed = (cell.strip() for cell in row.split("|")[1:4])
                keys[f"{section}.{key.strip('`')}"] = words_of(default), words_of(allowed)
    return keys


def test_the_manual_gives_every_key_with_its_default_and_limits():
    done = plan(ROOT / "sweeps/demo.yaml", EVERY_SECTION, "--keys")
    assert done.returncode == 0, done.stderr
    rows = [line.split("\t") for line in done.stdout.splitlines()[1:]]
    assert len(rows) > 60
    assert documented() == {key: (words_of(default), words_of(allowed)) for key, default, allowed in rows}


def task_count(sweep, settings):
    done = plan(sweep, settings, "--check")
    if "would have no effect" in done.stderr:
        return None
    assert done.returncode == 0, done.stderr
    return int(re.search(r"(\d+) tasks", done.stdout)[1])


@pytest.mark.parametrize("sweeps", [["quick", "voices"], ["masking"], ["gdmm"]], ids="+".join)
def test_every_setting_that_takes_a_list_enters_some_task_s_key(sweeps, talkers, corpus):
    """Otherwise a changed setting would be served the old results."""
    given = {
        "quick": talkers,
        "voices": settings_for(corpus) | {"attention.variants.cue": "[embedding, activity]"},
    }
    runs = [(ROOT / f"sweeps/{name}.yaml", given.get(name, {})) for name in sweeps]
    alone = [task_count(*run) for run in runs]
    checked = []
    for line in plan(*runs[0], "--keys").stdout.splitlines()[1:]:
        key, default, allowed = line.split("\t")
        if not allowed or default.startswith(("[", "{")) or key.rpartition(".")[2] in NO_TASK_OF_THEIR_OWN:
            continue
        values = allowed.split(", ")
        if " to " in allowed:
            usual = float(default or 2)
            other = min(2, float(allowed.rpartition(" ")[2]))
            values = [usual, max(usual // 3, 1) if usual > 1 else usual / 2 or other]
        swept = {key: "[" + ", ".join(map(str, values)) + "]"}
        # A setting that one sweep has no use for must count in the next.
        for (sweep, settings), before in zip(runs, alone, strict=True):
            if (count := task_count(sweep, settings | swept)) is not None:
                assert count > before, key
                checked.append(key)
                break
        else:
            pytest.fail(f"no sweep takes {key}")
    assert len(checked) > 7
