"""How often the tests reject in simulated studies. `pytest -s` prints all rates."""

import csv
import json
import re

import pytest

from support import programs
from support.masking import commonest_words, speak_stories

MEASURES = ("temporal", "spectral")


@pytest.fixture(scope="module", params=["spoken", "recorded"])
def stimulus(request, tmp_path_factory):
    """A folder, two stories for a sweep, and the words of each."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "spoken":
        words = [[row[0] for row in times] for times in speak_stories(folder)]
        return folder, [{"audio": f"{name}.wav", "words": f"{name}.csv"} for name in ("one", "two")], words
    grids = [
        request.getfixturevalue("test_data") / "narratives" / f"libri26_male_{name}.TextGrid" for name in "AB"
    ]
    words = [re.findall(r'text = "([^"]+)"', grid.read_text()) for grid in grids]
    return folder, [{"audio": str(grid.with_suffix(".flac")), "words": str(grid)} for grid in grids], words


def rejection_rates(stimulus, studies, **simulate):
    folder, stories, _ = stimulus
    sweep = {
        "stimuli": {"pair": stories},
        "responses": {"simulate": simulate},
        "permutations": 499,
        "bootstrap": 100,
    }
    (folder / "sweep.yaml").write_text(json.dumps({"masking": sweep}))
    output = programs.tool("calibration_tool", folder / "sweep.yaml", folder / "out", studies)
    print(output)
    return {tuple(row[:3]): float(row[3]) for row in csv.reader(output.splitlines()[1:])}


@pytest.mark.parametrize(
    ("stimulus", "words"),
    [("spoken", "repeated"), ("recorded", "single"), ("recorded", "repeated")],
    indirect=["stimulus"],
)
def test_only_the_corrected_test_keeps_its_level(stimulus, words):
    checklist = (
        {"max_occurrences": 1} if words == "single" else {"words": commonest_words(*stimulus[2], count=12)}
    )
    rates = rejection_rates(stimulus, 2000, slope=0, **checklist)
    for measure in MEASURES:
        assert 0.03 <= rates["corrected", "undirected", measure] <= 0.07
        assert 0.03 <= rates["corrected", "directed", measure] <= 0.07
        assert rates["uncorrected", "undirected", measure] > 0.15
        assert rates["difference", "both", measure] <= 0.07


def test_a_planted_slope_is_found(stimulus):
    rates = rejection_rates(stimulus, 300, slope=-0.75, max_occurrences=1)
    assert rates["corrected", "undirected", "temporal"] >= 0.9
