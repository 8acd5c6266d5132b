"""The masking study: the listening experiment of Marchegiani et al. (2011)."""

from functools import partial

import xarray as xr

from ..results import labels, require
from ..section import Marks, Plot, Section
from ..text import count, setting
from .claims import claims
from .correlation_figures import draw_nulls, draw_search
from .example_figures import draw_mask, draw_overlap
from .listeners import listener_table
from .measures import (
    ALL_LISTENERS,
    ALL_LISTENING,
    AXES,
    AXIS_NOUNS,
    keeps_stories_apart,
    single_trials,
    start_cell,
)
from .power import power_parts
from .predictors import predictor_plot
from .tables import tables
from .word_figures import MOST_NAMED, MOST_UNUSUAL, draw_words

PAPER_FIGURES = {"undirected": 4, "directed": 5}
SEARCH_FIGURES = {
    "lc_db": (6, "The window and channels are those of the start."),
    "window_ms": (7, "Each panel is at its best local criterion."),
    "channels": (8, "Each panel is at its best local criterion and window."),
}


def _example_plots(data: xr.Dataset, voices: Marks) -> list[Plot]:
    return [
        Plot(
            "masking_fig1_mask",
            "Figure 1: an ideal binary mask",
            "One word's cochleagram, the noise's, and the mask at the start of the search. The mask is 1 "
            "(black) where the word's level minus the noise's exceeds the local criterion.",
            partial(draw_mask, data),
            voices,
        ),
        Plot(
            "masking_fig2_overlap",
            "Figure 2: spectral and temporal overlap",
            "The masks of both sounds during that word. Spectral overlap counts the units that are 1 in "
            "both (C). A sound is active where any channel is 1, and temporal overlap counts the frames "
            "where both are (F).",
            partial(draw_overlap, data),
            voices,
        ),
    ]


def _correlation_plots(data: xr.Dataset, marks: Marks) -> list[Plot]:
    plots = []
    for index, listening in enumerate(labels(data, "listening"), start=1):
        # Users' labels stay out of file names.
        figure = PAPER_FIGURES.get(listening)
        name = f"masking_fig{figure}_{listening}" if figure else f"masking_listening{index}"
        title = f"{f'Figure {figure}: overlap' if figure else 'Overlap'} and words heard"
        title += "" if listening == ALL_LISTENING else f" in {listening} listening"
        caption = (
            "Each point is a word, at the start of the search. The line is the least-squares fit to all "
            "words, with its 95% band. The first r is that of the line, as in the paper, so it moves if one "
            "story or talker is simply heard more. The r within strata has a 95% interval. Of more than "
            f"{MOST_NAMED} words, the {MOST_UNUSUAL} furthest from the middle are named."
        )
        plots.append(Plot(name, title, caption, partial(draw_words, data, listening), marks))
    for axis, (figure, held) in SEARCH_FIGURES.items():
        title = f"Figure {figure}: the search over the {AXIS_NOUNS[axis]}"
        caption = (
            "The correlation of overlap with times heard, over all words (solid) and within strata (dashed). "
            f"{held} Gaps are cells where it is undefined."
        )
        plots.append(
            Plot(f"masking_fig{figure}_{axis}", title, caption, partial(draw_search, data, axis), marks)
        )
    if "null_minimum" in data:
        caption = (
            "A search finds negative correlations even in shuffled answers, so the lowest observed r is "
            "compared with the lowest of each shuffle. These r are partial: words are centred and shuffled "
            "within strata."
        )
        plots.append(Plot("masking_null", "The corrected test", caption, partial(draw_nulls, data), marks))
    if "predictor_p" in data and "held_out_choice" in data:
        plots.append(predictor_plot(data, marks))
    return plots


def _voice_marks(data: xr.Dataset) -> Marks:
    return ("synthetic voices",) if data.attrs["synthetic_voices"] else ()


def marks_of(data: xr.Dataset) -> Marks:
    return (("simulated listeners",) if data.attrs["simulated_listeners"] else ()) + _voice_marks(data)


def _size(data: xr.Dataset) -> str:
    listeners = count(data.sizes.get("listener", 0), "listener")
    if not single_trials(data):
        return f"{count(data.sizes['word'], 'word')} and {listeners}"
    size = f"{count(data.sizes['word'], 'trial')} with {count(int(data['presentations'].sum()), 'answer')}"
    return size if labels(data, "listener") == [ALL_LISTENERS] else f"{size} from {listeners}"


def section(data: xr.Dataset, power: xr.Dataset | None = None) -> Section:
    require(
        data, "/masking", "word", "simulated_listeners", "synthetic_voices", *(f"start_{a}" for a in AXES)
    )
    voices, marks = _voice_marks(data), marks_of(data)
    lc_db, window_ms, channels = map(setting, start_cell(data).values())
    summary = (
        f"{_size(data)}. The "
        f"search starts at a local criterion of {lc_db} dB, a window of {window_ms} ms and {channels} "
        "channels."
    )
    if data.attrs["simulated_listeners"]:
        summary += (
            " The listeners are simulated: their results show the method, and say nothing about people."
        )
    power_plots, power_tables = ([], []) if power is None else power_parts(power, marks)
    correlated = "correlation" in data and "search_correlation" in data
    named = labels(data, "listener") != [ALL_LISTENERS]
    listeners = [listener_table(data, marks)] if named and "hit_rate" in data and "ticks" in data else []
    if correlated and not keeps_stories_apart(data):
        marks += ("stories may be pooled",)
        summary += (
            " These tests may have pooled the words of both stories, and then find an effect of overlap "
            "wherever one story is heard more. Run the sweep again with story in masking.strata, the default."
        )
    return Section(
        "masking",
        "Masking and listening",
        "Marchegiani et al. 2011",
        summary if correlated else f"{summary} The correlations have not been computed yet.",
        claims(data, marks) if correlated else [],
        power_plots
        + (_example_plots(data, voices) if "example_mask" in data else [])
        + (_correlation_plots(data, marks) if correlated else []),
        power_tables + tables(data, voices, marks) + listeners,
    )
