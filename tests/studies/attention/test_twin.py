"""Our network against the PyTorch twin, whose gradients come from autograd in double precision."""

import functools

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from cocktail_analysis.twin import Network, load_network, spectrogram
from support.networks import STAGES, batch_of, random_case, run_case, save_random_model
from support.voices import buzz

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
VARIANTS = [
    "n4k1m0",
    "n6k1m1",
    "n9k1m0",
    "n3k0m2",
    "n3k1m0-noskips-S2S3",
    "n3k1m1-frozen-channels",
    "n3k0m0-uncued",
]
VARIANTS += [
    name.format(cue)
    for cue in ("embedding", "activity")
    for name in (
        "n6k1m0-{}",
        "n3k1m0-{}-uncued",
        "n3k0m1-{}-noskips-S1S3",
        "n3k0m0-{}-channels-S2-uncued",
        "n3k0m0-{}-frozen",
    )
]


class KeepClearOfKinks(TorchFunctionMode):
    """Nudges each norm's bias so that no input of the ReLU after it is near zero.

    Otherwise rounding flips the odd ReLU, and one flip in a top stage changes a gradient by over 1%.
    """

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function is torch.nn.functional.batch_norm:
            self.bias = keywords["bias"]
        elif function in (torch.relu_, torch.Tensor.relu_):
            x = arguments[0]
            values = x.transpose(0, 1).flatten(1).clamp(-0.1, 0.1)
            values = torch.nn.functional.pad(
                torch.nn.functional.pad(values, (1, 0), value=-0.1), (0, 1), value=0.1
            )
            ordered = values.sort().values
            widest = ordered.diff().argmax(1, keepdim=True)
            middle = (ordered.gather(1, widest) + ordered.gather(1, widest + 1)).squeeze(1) / 2
            nudge = (self.bias - middle).float() - self.bias
            self.bias.data += nudge
            x.data += nudge.view(-1, 1, 1)
        return function(*arguments, **(keywords or {}))


def gradients_and_statistics(module, prefix=""):
    gradients = {name: parameter.grad for name, parameter in module.named_parameters(prefix)}
    return gradients | {name: buffer for name, buffer in module.named_buffers(prefix) if "running" in name}


def with_parameters(case, network):
    return case | {name: parameter.detach().float() for name, parameter in network.named_parameters()}


@functools.cache
def reference(variant):
    network, case = random_case(variant, batch=3 if "uncued" in variant else 2)
    with KeepClearOfKinks():
        loss, recovered = network.double().loss(batch_of(case, torch.double))
    loss.backward()
    expected = gradients_and_statistics(network)
    if "frozen" in variant:
        learning = ("gates", "voice_encoder")
        expected = {name: x for name, x in expected.items() if name.startswith(learning) or "running" in name}
    return with_parameters(case, network), expected | {"recovered": recovered.detach()}


def worst_errors(found, expected):
    """The worst relative error of the outputs and running statistics, and the worst of the gradients."""
    errors = {name: (found[name] - value).norm() / value.norm() for name, value in expected.items()}
    forward = [errors.pop(name) for name in expected if "." not in name or "running" in name]
    return torch.stack(forward).max().item(), torch.stack([*errors.values()]).max().item()


def relative_errors(variant, folder, *backend):
    case, expected = reference(variant)
    found = run_case("learn", case, folder, *backend, 2)
    assert {name for name in found if "mean_gain" not in name} == expected.keys() or "frozen" in variant
    return worst_errors(found, expected)


each_backend = pytest.mark.parametrize(
    ("backend", "forward_tolerance", "gradient_tolerance"),
    [
        ("cpu fp64 portable", 1e-11, 1e-9),
        ("cpu fp32 portable", 2e-5, 2e-4),
        ("cpu fp32 tuned", 2e-5, 2e-4),
        pytest.param("cuda fp32 portable", 2e-5, 2e-4, marks=needs_gpu),
    ],
)


@pytest.mark.parametrize("variant", VARIANTS)
@each_backend
def test_output_gradients_and_statistics_agree(
    variant, backend, forward_tolerance, gradient_tolerance, tmp_path
):
    forward, gradients = relative_errors(variant, tmp_path, *backend.split())
    print(forward, gradients)
    assert forward < forward_tolerance
    assert gradients < gradient_tolerance


@each_backend
def test_the_voice_encoder_learns_alone_alike(backend, forward_tolerance, gradient_tolerance, tmp_path):
    network, case = random_case("n3k0m0-embedding", batch=9)
    encoder = network.voice_encoder.double().train()
    with KeepClearOfKinks():
        embeddings = encoder(case["cue"].double())
    loss = encoder.naming_loss(embeddings, case["voices"])
    loss.backward()
    expected = gradients_and_statistics(encoder, "voice_encoder") | {"embeddings": embeddings, "loss": loss}
    found = run_case("name", with_parameters(case, network), tmp_path, *backend.split(), 2)
    forward, gradients = worst_errors(found, expected)
    print(forward, gradients)
    assert forward < forward_tolerance
    assert gradients < gradient_tolerance


@pytest.mark.parametrize(
    "variant", ["n3k0m0-embedding-S1S3", "n3k0m0-activity", "n3k0m0-activity-channels-S2"]
)
def test_a_loaded_network_attends_to_speech_alike(variant, tmp_path):
    _, case = random_case(variant, batch=2)
    save_random_model(variant, tmp_path / "model.pt")
    network = load_network(tmp_path / "model.pt")
    case["cue_waveforms"] = torch.tensor(np.stack([0.01 * buzz(110, 4), 3 * buzz(230, 4)]))
    found = run_case("attend", case, tmp_path, "cpu", "fp32", "tuned", 2)
    with torch.no_grad():
        attended = network(case["input"], network.attend_to(case["cue_waveforms"]))
        mean = network(case["input"], network.mean_gains())
    assert (found["attended"] - attended).norm() < 2e-5 * attended.norm() < 0.1 * (mean - attended).norm()
    assert (found["mean"] - mean).norm() < 2e-5 * mean.norm()


@needs_gpu
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_cuda_kernels_are_as_close_as_cudnn_in_bf16(variant, tmp_path):
    ours = relative_errors(variant, tmp_path, "cuda", "bf16", "tuned")
    cudnn = relative_errors(variant, tmp_path, "cuda", "bf16", "portable")
    print(ours, cudnn)
    assert ours[0] < min(0.05, 1.5 * cudnn[0])
    assert ours[1] < 2 * cudnn[1]


@pytest.mark.parametrize(
    ("n", "k", "m", "count"), [(6, 3, 3, 8_851_977), (4, 1, 0, 6_034_641), (9, 1, 0, 6_476_937)]
)
def test_parameter_counts(n, k, m, count):
    assert sum(parameter.numel() for parameter in Network(STAGES[n], k, m).parameters()) == count


@pytest.mark.parametrize("samples", [22_400, 44_801, 89_600])
def test_sound_that_is_not_one_clip_long_is_refused(samples):
    with pytest.raises(ValueError, match=f"{samples}.*44800 samples"):
        spectrogram(torch.zeros(1, samples))


@pytest.mark.parametrize("shape", [(1, 256, 256), (1, 256, 64), (1, 128, 256), (256, 128)])
def test_a_spectrogram_of_another_size_is_refused(shape):
    with pytest.raises(ValueError, match=r"takes \(batch, 256, 128\)"):
        Network(STAGES[4], 1, 0).encode(torch.zeros(shape))
