"""What the masking study prints when it ends."""

import xarray as xr

from support import programs

SWEEP = programs.ROOT / "sweeps/masking.yaml"
QUICK = {"masking.permutations": 99, "masking.bootstrap": 100}


def test_the_summary_names_the_axes_on_which_a_search_ends_at_the_edge(tmp_path):
    def summary(grid):
        return programs.run(SWEEP, tmp_path, settings=QUICK | {"masking.grid": grid}).stdout

    # With two values on an axis, each of the eight tests ends at an edge.
    printed = summary("{lc_db: [-10, -4], window_ms: 20, channels: 8}")
    assert printed.count("the search ends at the grid's edge in lc_db\n") == 8
    assert printed.count("the lowest is at the grid's edge in lc_db\n") == 8
    # Masks are all 1 at the first criterion and all 0 at the last, so r is defined only between them.
    assert "edge" not in summary("{lc_db: [-100, -4, 100], window_ms: 20, channels: 8}")


def test_attended_among_the_strata_keeps_the_stories_apart_in_undirected_listening_too(tmp_path):
    strata = {"masking.strata": "[occurrences, stimulus, attended]", "masking.grid.channels": 8}
    programs.run(SWEEP, tmp_path, settings=QUICK | strata)
    data = xr.load_dataset(tmp_path / "results.h5", group="masking", engine="h5netcdf")
    words = data[["stratum", "word_story"]].sel(listening="undirected").to_dataframe()
    assert set(words.groupby("stratum")["word_story"].nunique()) == {1}
