"""A whole network's gradients from the CPU's bf16 kernels, against the PyTorch twin's in fp32.

Rounding to bf16 flips ReLUs, which moves the deep stages' gradients by tens of percent. So each limit is the
error that PyTorch's own bf16 makes on the same network, with a margin.
"""

import copy

import pytest
import torch

from support.networks import batch_of, random_case, run_case


def twin_results(network, case, *, bf16):
    network = copy.deepcopy(network)
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        loss, recovered = network.loss(batch_of(case))
    loss.backward()
    return {name: value.grad for name, value in network.named_parameters()} | {
        "recovered": recovered.detach().float()
    }


@pytest.mark.parametrize(
    "variant",
    ["n6k1m1", "n3k0m2", "n3k1m0-noskips-S2S3", "n3k1m1-frozen-channels"],
)
def test_the_cpu_kernels_are_as_close_as_pytorchs_own_bf16(variant, tmp_path):
    network, case = random_case(variant, batch=2)
    exact, autocast = (twin_results(network, case, bf16=bf16) for bf16 in (False, True))
    found = run_case("learn", case, tmp_path, "cpu", "bf16", "tuned", 2)

    def errors(results, names):
        return torch.stack([(results[name] - exact[name]).norm() / exact[name].norm() for name in names])

    assert 1e-4 < errors(found, ["recovered"]) < 1.5 * errors(autocast, ["recovered"])
    trained = [name for name, _ in network.named_parameters() if "frozen" not in variant or "gates" in name]
    ours, pytorchs = errors(found, trained), errors(autocast, trained)
    assert ours.median() < 1.5 * pytorchs.median()
    # A gradient that is left out has an error of 1.
    assert ours.max() < min(2 * pytorchs.max(), 0.75)


@pytest.mark.parametrize("variant", ["n3k1m0-embedding", "n3k1m0-activity"])
def test_so_are_they_with_speech_for_a_cue(variant, tmp_path):
    """Each part is taken whole, since in bf16 the gradient of a tensor of a few numbers can be all noise."""
    network, case = random_case(variant, batch=2)
    exact, autocast = (twin_results(network, case, bf16=bf16) for bf16 in (False, True))
    found = run_case("learn", case, tmp_path, "cpu", "bf16", "tuned", 2)
    for part in {name.partition(".")[0] for name in exact}:
        ours, pytorchs, right = (
            torch.cat([results[name].flatten() for name in exact if name.startswith(part)])
            for results in (found, autocast, exact)
        )
        assert (ours - right).norm() < min(1.5 * (pytorchs - right).norm(), 0.5 * right.norm()), part
