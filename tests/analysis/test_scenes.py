"""The scorecard against people, on planted results."""

import numpy as np
import pandas as pd
import pytest

from cocktail_analysis.attention.scenes.listeners import PEOPLE_FILE, people
from cocktail_analysis.report import build_sections
from cocktail_analysis.section import Verdict
from support.planted_corpus import NETWORK, planted_corpus

SCENES = f"{NETWORK}/scenes"


def scorecard(results):
    return next(section for section in build_sections(results) if section.name == "scenes")


def verdicts(results):
    return [claim.verdict for claim in scorecard(results).claims]


def test_the_differences_of_the_network_the_mixture_and_people(corpus_report):
    rows = pd.read_csv(corpus_report / "tables/attention_scorecard.csv")
    assert list(rows["people"]) == pytest.approx([0.34, 0.24, 0.112, 0.25, 0.03, 0.24, 0.12])
    scores = rows[rows["difference"].str.startswith("Score")]
    assert list(scores["network"]) == pytest.approx([0.24, 0.1, 0.05, -0.1, 0.1])
    assert list(scores["network_verdict"]) == ["Shown", "Shown", "Shown", "Opposite", "Shown"]
    assert list(scores["mixture"]) == pytest.approx([0.36, 0, 0, 0, 0])


def test_an_effect_needs_all_its_parts_and_the_mixture_is_judged_too():
    claims = scorecard(planted_corpus()).claims
    assert [claim.verdict for claim in claims] == [Verdict.SHOWN] * 3 + [Verdict.OPPOSITE]
    alone = [claim.context.removeprefix("The unprocessed mixture alone: ").split(",")[0] for claim in claims]
    assert alone == ["shown", "undecided", "undecided", "undecided"]


def test_a_network_with_the_scores_of_people_shows_every_effect():
    results = planted_corpus()
    for name, values in people().data.squeeze().reindex_like(results[SCENES]).items():
        results[SCENES][name] = 0 * results[SCENES][name] + values
    assert verdicts(results) == [Verdict.SHOWN] * 4


def test_the_table_of_scenes_holds_the_right_cells(corpus_report):
    rows = pd.read_csv(
        corpus_report / "tables/attention_scenes.csv", index_col=["condition", "scene", "tmr_db"]
    )
    assert len(rows) == 3 * 6 * 5
    assert rows.loc[("all", "canteen", -3), "target_correlation"] == pytest.approx(0.66)
    assert rows.loc[("all", "canteen", -3), "si_sdr_improvement"] == pytest.approx(4.6)
    assert rows.loc[("unprocessed mixture", "noise", -9), "confused"] == 1


def test_an_effect_of_one_masking_talker_is_not_shown_however_many_trials_have_it():
    results = planted_corpus()
    for path in (path for path, group in results.items() if "trial" in group.dims):
        results[path] = results[path].isel(trial=list(range(28)) * 10).assign_coords(trial=range(280))
    results[SCENES]["confused"] = (results["/attention/scenes"]["masker_talkers"] == "m1") * (
        results[SCENES]["scene"] == "same_sex"
    ) + 0 * results[SCENES]["confused"]
    assert results[SCENES]["confused"].sum() > 0
    assert verdicts(results)[1] is Verdict.UNDECIDED


@pytest.mark.parametrize(
    ("kept", "expected"),
    [
        ({"tmr_db": [0]}, [Verdict.NO_DATA, Verdict.SHOWN, Verdict.NO_DATA, Verdict.UNDECIDED]),
        (
            {"scene": ["two_talkers", "four_talkers"]},
            [Verdict.SHOWN, Verdict.NO_DATA, Verdict.UNDECIDED, Verdict.NO_DATA],
        ),
        ({"scene": ["canteen"]}, [Verdict.NO_DATA] * 4),
    ],
)
def test_missing_scenes_and_ratios_show_nothing(kept, expected):
    results = {path: g.sel(kept) if path.endswith("scenes") else g for path, g in planted_corpus().items()}
    results[SCENES]["confused"].loc[{"scene": results[SCENES]["scene"] == "same_sex"}] = 1
    assert verdicts(results) == expected
    assert [len(plot.draw().axes) for plot in scorecard(results).plots] == [6, 3]


def test_the_order_of_dimensions_does_not_matter_and_unfinished_scores_are_left_out():
    results = planted_corpus()
    expected = [claim.here for claim in scorecard(results).claims]
    results[SCENES] = results[SCENES].transpose("tmr_db", "trial", "scene", "repeat", "condition")
    results["/attention/scenes"] = results["/attention/scenes"][["target_talker", "masker_talkers", "tmr_db"]]
    claims = scorecard(results).claims
    assert [claim.here for claim in claims] == expected
    assert "alone: no data" in claims[0].context
    results[SCENES] = results[SCENES] * np.nan
    assert "scenes" not in [section.name for section in build_sections(results)]


def test_people_are_drawn_without_intervals():
    found = people().by_ratio("confused", "same_sex")
    assert [estimate.value for estimate in found] == [0.41, 0.35, 0.28, 0.16, 0.09]
    assert np.isnan([estimate.low for estimate in found]).all()


def test_the_peoples_values_are_the_published_ones(test_data):
    published = pd.read_csv(test_data / "listeners/griffith2026.csv")
    pd.testing.assert_frame_equal(pd.read_csv(PEOPLE_FILE, comment="#"), published)
