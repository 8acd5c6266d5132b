"""How often the tests reject in simulated studies. `pytest -s` prints all rates."""

import csv
import json
import re

import pytest

from support import programs
from support.masking import commonest_words, speak, speak_stories

MEASURES = ("temporal", "spectral")
RECORDED = {"recorded": ("libri26_male_A", "libri26_male_B"), "mixed": ("libri26_male_A", "lj_female_B")}


@pytest.fixture(scope="module", params=["spoken", "recorded"])
def stimulus(request, tmp_path_factory):
    """A folder, two stories for a sweep, and the words of each."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param not in RECORDED:
        first, second = speak_stories(folder)
        if request.param == "uneven":
            # Story 1 ends early, so most words of story 2 have no rival to overlap with.
            (folder / "short.txt").write_text(" ".join(row[0] for row in first[: len(first) // 3]))
            first = speak(folder, "one", "rms", folder / "short.txt")
        words = [[row[0] for row in times] for times in (first, second)]
        return folder, [{"audio": f"{name}.wav", "words": f"{name}.csv"} for name in ("one", "two")], words
    grids = [
        request.getfixturevalue("test_data") / "narratives" / f"{name}.TextGrid"
        for name in RECORDED[request.param]
    ]
    words = [re.findall(r'text = "([^"]+)"', grid.read_text()) for grid in grids]
    return folder, [{"audio": str(grid.with_suffix(".flac")), "words": str(grid)} for grid in grids], words


def checklist(stimulus, words):
    return {"max_occurrences": 1} if words == "single" else {"words": commonest_words(*stimulus[2], count=12)}


def rejection_rates(stimulus, studies, settings=None, **simulate):
    folder, stories, _ = stimulus
    sweep = {
        "stimuli": {"pair": stories},
        "responses": {"simulate": simulate},
        "permutations": 499,
        "bootstrap": 100,
    }
    (folder / "sweep.yaml").write_text(json.dumps({"masking": sweep | (settings or {})}))
    output = programs.tool("calibration_tool", folder / "sweep.yaml", folder / "out", studies)
    print(output)
    return {tuple(row[:3]): float(row[3]) for row in csv.reader(output.splitlines()[1:])}


@pytest.mark.parametrize(
    ("stimulus", "words"),
    [("spoken", "repeated"), ("recorded", "single"), ("recorded", "repeated")],
    indirect=["stimulus"],
)
def test_only_the_corrected_test_keeps_its_level(stimulus, words):
    rates = rejection_rates(stimulus, 2000, slope=0, **checklist(stimulus, words))
    for measure in MEASURES:
        assert 0.03 <= rates["corrected", "undirected", measure] <= 0.07
        assert 0.03 <= rates["corrected", "directed", measure] <= 0.07
        assert rates["uncorrected", "undirected", measure] > 0.15
        assert rates["difference", "both", measure] <= 0.07


@pytest.mark.parametrize(
    ("stimulus", "words"), [("uneven", "single"), ("mixed", "repeated")], indirect=["stimulus"]
)
def test_a_story_that_is_simply_heard_more_is_no_effect_of_overlap(stimulus, words):
    null = {"slope": 0, "story_advantage": -1.5, **checklist(stimulus, words)}
    rates = rejection_rates(stimulus, 2000, **null)
    assert max(rate for (test, *_), rate in rates.items() if test != "uncorrected") <= 0.07
    pooled = rejection_rates(stimulus, 300, {"strata": ["occurrences", "stimulus"]}, **null)
    assert max(pooled["corrected", "undirected", measure] for measure in MEASURES) > 0.2


def test_the_difference_keeps_its_level_with_one_listener(stimulus):
    rates = rejection_rates(stimulus, 2000, {"permutations": 1}, slope=0, listeners=1, max_occurrences=1)
    for measure in MEASURES:
        assert 0.02 <= rates["difference", "both", measure] <= 0.065


def test_a_planted_slope_is_found(stimulus):
    rates = rejection_rates(stimulus, 300, slope=-0.75, max_occurrences=1)
    assert rates["corrected", "undirected", "temporal"] >= 0.945
