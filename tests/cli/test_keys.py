"""The manual's tables of keys, against the settings' declarations."""

import re

from support.programs import ROOT, plan

#: With the optional sections, whose keys are declared only if they are there.
EVERY_SECTION = {"masking.power": "{}"}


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
