"""Training through the command line, against the PyTorch twin under torch.optim's Adam and schedules."""

import numpy as np
import pytest
import torch
from torch.optim import lr_scheduler

from cocktail_analysis.twin import load_network, spectrogram
from support.attention import SWEEP, open_results
from support.networks import random_case, run_case
from support.programs import run
from support.voices import read_talker

STEPS = 30
PEAK = 2e-3


@pytest.fixture(scope="module")
def settings(tiny):
    """Clips 1 to 6 of each talker train, and every batch holds all twelve, so their order does not matter."""
    return tiny | {
        "attention.stages": "{2: [[1, 256, 128], [2, 8, 4]]}",
        "attention.variants": "{n: 2, k: 0, m: 0}",
        "attention.conditions": "[]",
        "attention.test_clips": 5,
        "attention.training": "{batch: 12, feature_steps: 0, clean_steps: 0, mixture_steps: 0}",
        "attention.training.precision": "fp32",
    }


@pytest.fixture(scope="module")
def untrained(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    run(SWEEP, folder, settings=settings)
    return folder / "weights/n2k0m0.pt"


def constant(adam):
    return lr_scheduler.ConstantLR(adam, factor=1)


def one_cycle(adam):
    """PyTorch's peaks and ends a step before ours, so it gets one more step."""
    rising = (STEPS / 10 + 1) / (STEPS + 1)
    return lr_scheduler.OneCycleLR(
        adam, PEAK, STEPS + 1, pct_start=rising, div_factor=25, final_div_factor=1e9, cycle_momentum=False
    )


def trapezoid(adam):
    """Of 30 steps, the rising 2% are the first, and the falling 70% the last 21."""
    rising = lr_scheduler.ConstantLR(adam, factor=1 / 25, total_iters=1)
    falling = lr_scheduler.LinearLR(adam, start_factor=1, end_factor=0, total_iters=21)
    return lr_scheduler.SequentialLR(adam, [rising, falling], milestones=[9])


@pytest.mark.parametrize("schedule", [constant, one_cycle, trapezoid])
def test_the_losses_follow_torch_optim(schedule, settings, untrained, talkers, tmp_path):
    recipe = {"clean_steps": STEPS, "learning_rate": PEAK, "schedule": schedule.__name__}
    run(SWEEP, tmp_path, settings=settings | {f"attention.training.{k}": v for k, v in recipe.items()})

    clips = spectrogram(torch.tensor(np.concatenate([read_talker(f)[1:7] for f in talkers.values()])))

    def loss_of(network):
        return torch.nn.functional.mse_loss(network(clips), clips)

    network = load_network(untrained).train()
    adam = torch.optim.Adam(network.parameters(), PEAK)
    scheduler = schedule(adam)
    losses = []
    for _ in range(STEPS):
        adam.zero_grad()
        loss = loss_of(network)
        loss.backward()
        adam.step()
        scheduler.step()
        losses.append(loss.item())

    np.testing.assert_allclose(open_results(tmp_path)["attention/n2k0m0"].clean_loss[0], losses, rtol=5e-5)
    # Weights with hardly any gradient follow rounding errors, so the stored ones are compared by their loss.
    stored = load_network(tmp_path / "weights/n2k0m0.pt").train()
    assert loss_of(stored).item() == pytest.approx(loss_of(network).item(), rel=5e-5)


@pytest.mark.parametrize("variant", ["n3k0m0-embedding-S2S3", "n3k0m0-activity", "n3k0m0-embedding-frozen"])
@pytest.mark.parametrize(("backend", "tolerance"), [("fp64 portable", 1e-12), ("fp32 tuned", 1e-6)])
def test_rates_of_their_own_follow_torchs_parameter_groups(variant, backend, tolerance, tmp_path):
    network, case = random_case(variant, batch=1)
    case |= {"gate_factor": torch.tensor(4.0), "voice_factor": torch.tensor(0.25)}
    found = run_case("optimise", case, tmp_path, "cpu", *backend.split(), 2, 3)

    rates = {"gates": 0.04, "voice_encoder": 0.0025}
    others = 0 if "frozen" in variant else 0.01
    parameters = dict(network.double().named_parameters())
    adam = torch.optim.Adam(
        {"params": part.parameters(), "lr": rates.get(name, others)}
        for name, part in network.named_children()
    )
    for _ in range(3):
        adam.zero_grad()
        sum(parameter.sin().sum() for parameter in parameters.values()).backward()
        adam.step()
    torch.testing.assert_close(found, parameters, rtol=0, atol=tolerance, check_dtype=False)
