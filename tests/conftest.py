import os
from pathlib import Path

import pytest

from support.corpus import SWEEP, settings_for, write_corpus
from support.files import fault, format1  # noqa: F401
from support.programs import run
from support.voices import write_talker


@pytest.fixture(scope="session")
def test_data():
    """The folder of public recordings and TextGrids."""
    if "COCKTAIL_TEST_DATA" not in os.environ:
        pytest.skip("COCKTAIL_TEST_DATA is not set")
    return Path(os.environ["COCKTAIL_TEST_DATA"])


@pytest.fixture(scope="session")
def talkers(tmp_path_factory):
    """Settings that name two folders of made-up speech, 50 s each."""
    folder = tmp_path_factory.mktemp("talkers")
    return {
        "attention.talkers.sp1": write_talker(folder / "low", pitch_hz=110),
        "attention.talkers.sp2": write_talker(folder / "high", pitch_hz=230),
    }


@pytest.fixture(scope="session")
def tiny(talkers):
    """Settings that cut workstation.yaml down to a second or two."""
    return talkers | {
        "attention.stages": "{3: [[8, 256, 128], [12, 40, 21], [16, 8, 4]]}",
        "attention.variants": "{n: 3, k: 0, m: 0}",
        "attention.feature_net": "{hidden: 16, layers: 1}",
        "attention.test_clips": 3,
        "attention.training": "{batch: 2, feature_steps: 10, clean_steps: 4, mixture_steps: 20}",
    }


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with train/, test/ and sex.csv."""
    return write_corpus(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="session")
def voices_network(corpus, tmp_path_factory):
    """The output folder of a tiny network that was trained on that corpus."""
    out = tmp_path_factory.mktemp("voices")
    run(SWEEP, out, settings=settings_for(corpus))
    return out
