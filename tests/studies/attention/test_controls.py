"""Controls, test axes and further measures, checked against the PyTorch twin and NumPy."""

import itertools

import numpy as np
import pytest
import torch

from cocktail_analysis.twin import Gate, load_network, spectrogram
from support.attention import SWEEP, correlations, open_results, waveforms_of_trials
from support.programs import run
from support.voices import read_talker, write_talker

TALKERS = ("sp1", "sp2")
BASE = "n: 3, k: 0, m: 0"
CONTROLS = {
    "n3k0m0": "",
    "n3k0m0-noskips": "skips: false",
    "n3k0m0-frozen": "frozen: true",
    "n3k0m0-channels": "gates: channels",
    "n3k0m0-S1S3": "gated_stages: [1, 3]",
}


@pytest.fixture(scope="module", autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def plain(tiny):
    return tiny | {"attention.training.precision": "fp32", "attention.training.schedule": "constant"}


@pytest.fixture(scope="module")
def folder(plain, tmp_path_factory):
    out = tmp_path_factory.mktemp("controls")
    grids = ", ".join(f"{{{BASE}, {control}}}" for control in CONTROLS.values())
    more = {"variants": f"[{grids}]", "conditions": "subsets", "unattended": "[one, mean]"}
    more |= {"tmr_db": "[-6, 3]", "selectivity": "true", "profile_steps": "[5, 20]"}
    run(SWEEP, out, settings=plain | {f"attention.{key}": value for key, value in more.items()})
    return out


@pytest.fixture(scope="module")
def study(folder):
    return open_results(folder)["attention"]


@pytest.fixture(scope="module")
def waveforms(study, talkers):
    return waveforms_of_trials(study, talkers)


def levelled(waveforms):
    rms = waveforms.square().mean(2, keepdim=True).sqrt()
    return waveforms / rms * rms.prod(0).sqrt()


def mixed(waveforms, target, ratio_db):
    talkers = levelled(waveforms)
    return spectrogram(talkers[target] + talkers[1 - target] * 10 ** (-ratio_db / 20))


def recover(network, mixture, attended, gated, unattended):
    x, skips = mixture.unsqueeze(1), []
    for stage, gate, attends in zip(network.encoder, network.gates, gated, strict=True):
        x = stage(x)
        if attends:
            x = x * gate(network.attend(attended))
        elif unattended == "mean" and isinstance(gate, Gate):
            x = x * gate(network.embeddings).mean(0)
        skips.append(x)
    return network.decode(skips)


@pytest.mark.parametrize("name", CONTROLS)
def test_shared_evaluation_equals_running_each_condition_alone(name, folder, study, waveforms):
    variant = study[name]
    assert variant.correlation.dims[5:] == ("unattended", "tmr_db")
    assert len({tuple(row) for row in variant.gated.values}) == 2 ** int(variant.has_gate.sum())
    network = load_network(folder / f"weights/{name}.pt")
    clean = [spectrogram(source) for source in levelled(waveforms)]
    for (unattended, ratio), (target, attended) in zip(
        (("one", -6), ("mean", 3)), enumerate(TALKERS), strict=True
    ):
        mixture = mixed(waveforms, target, ratio)
        found = variant.correlation.sel(repeat=0, unattended=unattended, tmr_db=ratio, attended=attended)
        for gated, r in zip(variant.gated.values, found.values, strict=True):
            recovered = recover(network, mixture, attended, gated, unattended)
            np.testing.assert_allclose(r.T, [correlations(recovered, source) for source in clean], atol=2e-5)


@pytest.mark.parametrize("name", ["n3k0m0", "n3k0m0-S1S3"])
def test_shapley_shares_are_the_mean_gain_over_all_orders_and_sum_to_the_whole(name, study):
    variant = study[name]
    worth = {
        frozenset(np.flatnonzero(row)): ami
        for row, ami in zip(variant.gated.values, variant.ami[0].values, strict=True)
    }
    orders = list(itertools.permutations(np.flatnonzero(variant.has_gate)))
    expected = np.zeros(variant.shapley.shape[1:])
    for order in orders:
        for place, stage in enumerate(order):
            expected[stage] += worth[frozenset(order[: place + 1])] - worth[frozenset(order[:place])]
    assert variant.shapley.dims[:3] == ("repeat", "stage", "trial")
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(variant.shapley[0], expected / len(orders), atol=1e-6)
    whole = variant.ami.sel(condition="all") - variant.ami.sel(condition="none")
    np.testing.assert_allclose(variant.shapley.sum("stage"), whole, atol=1e-6)


def test_controls_have_the_parameters_that_they_should(folder, study):
    count = {name: study[name].attrs["parameters"] for name in CONTROLS}
    assert count["n3k0m0"] - count["n3k0m0-noskips"] == 9 * (8 * 8 + 12 * 12)
    assert count["n3k0m0"] - count["n3k0m0-S1S3"] == 257 * 12 * 40
    assert count["n3k0m0"] - count["n3k0m0-channels"] == 257 * (8 * 255 + 12 * 39 + 16 * 7)
    assert sum("clean" in task for task in open_results(folder)["run"].task.values) == 2


def test_a_frozen_pathway_is_what_the_clean_phase_left(plain, folder, tmp_path):
    run(SWEEP, tmp_path, settings=plain | {"attention.training.mixture_steps": 0})
    before = torch.load(tmp_path / "weights/n3k0m0.pt")
    after = torch.load(folder / "weights/n3k0m0-frozen.pt")
    assert {name for name in before.keys() - {"description"} if not before[name].equal(after[name])} == {
        f"gates.{stage}.{part}" for stage in range(3) for part in ("weight", "bias")
    }


def test_the_profile_is_what_stopping_there_gives(plain, study, tmp_path):
    profile = study["n3k0m0"].profile_ami.sel(unattended="one")
    assert list(profile.profile_step) == [5, 20]
    for steps in (5, 20):
        run(SWEEP, tmp_path, settings=plain | {"attention.training.mixture_steps": steps})
        ami = open_results(tmp_path)["attention/n3k0m0"].ami
        expected = ami.sel(condition=profile.profile_condition.values)
        np.testing.assert_array_equal(profile.sel(profile_step=steps), expected)


def test_selectivity_correlates_the_units_time_courses(folder, study, waveforms):
    network = load_network(folder / "weights/n3k0m0.pt")

    def courses(waveform, attended):
        stages = network.encode(spectrogram(waveform), network.attend(attended))
        return [activity - activity.mean(3, keepdim=True) for activity in stages]

    for attended, (index, source) in itertools.product(TALKERS, enumerate(TALKERS)):
        expected = map(correlations, courses(waveforms.sum(0), attended), courses(waveforms[index], attended))
        found = study["n3k0m0"].selectivity.sel(repeat=0, attended=attended, source=source)
        np.testing.assert_allclose(found, list(expected), atol=2e-5)


def test_no_other_fixed_gain_fits_the_training_clips_better(study, talkers, waveforms):
    training = torch.tensor(np.stack([read_talker(talker)[1:9] for talker in talkers.values()]))
    mixture = spectrogram(training.sum(0))
    for target, attended in enumerate(TALKERS):
        cut = torch.tensor(study.fixed_gain.sel(attended=attended).values).unsqueeze(1) / -10
        clean = spectrogram(training[target])
        errors = torch.stack(
            [((mixture - a).relu() - clean).square().mean((0, 2)) for a in (cut, *np.arange(0, 6, 0.1))]
        )
        assert (errors[0] <= errors[1:].min(0).values + 1e-5).all()
        unprocessed = mixed(waveforms, target, 3)
        sources = [spectrogram(source) for source in levelled(waveforms)]
        expected = [correlations((unprocessed - cut).relu(), source) for source in sources]
        found = study.fixed_gain_correlation.sel(attended=attended, tmr_db=3)
        np.testing.assert_allclose(found.T, expected, atol=1e-5)
        found = study.mixture_correlation.sel(source=attended, tmr_db=3)
        np.testing.assert_allclose(found, correlations(unprocessed, sources[target]), atol=1e-5)


def test_each_pair_gives_what_it_would_alone(plain, talkers, tmp_path):
    low = talkers["attention.talkers.sp1"]
    middle = write_talker(tmp_path / "middle", pitch_hz=150, seconds=30)
    shared = {key: value for key, value in plain.items() if key not in talkers and "test_clips" not in key}
    middle_and_longer = {"low": low, "mid": middle, "high": write_talker(tmp_path / "high", 230, seconds=30)}
    pairs = {f"attention.talkers.{name}": path for name, path in middle_and_longer.items()}
    run(SWEEP, tmp_path / "both", settings=shared | pairs | {"attention.pairs": "[[low, mid], [high, mid]]"})
    both = open_results(tmp_path / "both")["attention"]
    assert both["n3k0m0"].ami.dims == ("repeat", "condition", "trial", "pair")
    assert both.talker.values.tolist() == [["low", "high"], ["mid", "mid"]]
    assert both["n3k0m0"].ami.sel(pair="low+mid", trial=1).isnull().all()  # It has one trial fewer.
    for first in ("low", "high"):
        alone = dict(zip(talkers, (middle_and_longer[first], middle), strict=True))
        run(SWEEP, tmp_path / first, settings=shared | alone)
        for node in open_results(tmp_path / first)["attention"].subtree:
            together = both.root[node.path].to_dataset().sel(pair=f"{first}+mid", trial=node.trial)
            for name in node.data_vars.keys() - {"talker"}:
                np.testing.assert_array_equal(together[name], node[name], name)
        assert (tmp_path / f"both/weights/{first}+mid/n3k0m0.pt").exists()


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("variants", f"{{{BASE}, gated_stages: [4]}}", "gated_stages"),
        ("variants", f"{{{BASE}, gated_stages: [all, 2]}}", "give it brackets too"),
        ("variants", f"{{{BASE}, gated_stages: [[]]}}", "empty list"),
        ("profile_steps", "[5, 21]", "has the step 21"),
        ("pairs", "[[sp1, sp1]]", "has sp1 twice"),
        ("pairs", "[sp1, sp2]", "needs two talkers"),
        ("pairs", "[[sp1, sp3]]", "sp3"),
        ("tmr_db", "{from: -60, to: 60, step: 0.1}", "the limit is"),
    ],
)
def test_bad_settings_are_refused(key, value, words, tiny, tmp_path):
    many = {"attention.repeats": 1000, "attention.test_clips": 1000} if key == "tmr_db" else {}
    done = run(SWEEP, tmp_path, settings=tiny | many | {f"attention.{key}": value}, status=2)
    assert words in done.stderr
