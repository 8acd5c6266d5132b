import pytest

from support.trials import run_trials, write_trials


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    """A folder with trials.csv and its sounds, and that table. They are too many for one task."""
    folder = tmp_path_factory.mktemp("trials")
    table = write_trials(folder, 80)
    table.to_csv(folder / "trials.csv", index=False)
    return folder, table


@pytest.fixture(scope="session")
def trial_results(trials):
    """The output folder of the shipped sweep on those."""
    run_trials(trials[0] / "trials.csv", trials[0] / "out", options=["--threads", 1])
    return trials[0] / "out"


@pytest.fixture(scope="session")
def confusions(test_data, tmp_path_factory):
    """The output folder of the shipped sweep on real listeners."""
    out = tmp_path_factory.mktemp("confusions")
    run_trials(test_data / "listeners/confusions.csv", out)
    return out
