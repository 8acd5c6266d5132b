"""Our network against the PyTorch twin, whose gradients come from autograd in double precision."""

import functools

import pytest
import torch
from torch.overrides import TorchFunctionMode

from cocktail_analysis.twin import Network, spectrogram
from support.networks import STAGES, random_case
from support.programs import tool

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
VARIANTS = ["n4k1m0", "n6k1m1", "n9k1m0", "n3k0m2", "n3k1m0-noskips-S2S3", "n3k1m1-frozen-channels"]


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


@functools.cache
def reference(variant):
    network, case = random_case(variant, batch=2)
    with KeepClearOfKinks():
        recovered = network.double()(case["input"].double(), case["attention"].double())
    case |= {name: parameter.detach().float() for name, parameter in network.named_parameters()}
    torch.nn.functional.mse_loss(recovered, case["target"].double()).backward()
    expected = {name: parameter.grad for name, parameter in network.named_parameters()}
    expected |= {name: buffer for name, buffer in network.named_buffers() if "running" in name}
    if "frozen" in variant:
        expected = {name: value for name, value in expected.items() if "gates" in name or "running" in name}
    return case, expected | {"recovered": recovered.detach()}


def relative_errors(variant, folder, *backend):
    """The worst of the output and running statistics, and the worst of the gradients."""
    case, expected = reference(variant)
    torch.save(case, folder / "case.pt")
    tool("network_tool", "learn", folder / "case.pt", *backend, 2)
    found = torch.load(folder / "case.pt", weights_only=True)
    assert found.keys() == expected.keys() or "frozen" in variant
    errors = {name: (found[name] - value).norm() / value.norm() for name, value in expected.items()}
    forward = [errors.pop(name) for name in expected if name == "recovered" or "running" in name]
    return torch.stack(forward).max().item(), torch.stack([*errors.values()]).max().item()


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    ("device", "precision", "form", "forward_tolerance", "gradient_tolerance"),
    [
        ("cpu", "fp64", "portable", 1e-11, 1e-9),
        ("cpu", "fp32", "portable", 2e-5, 2e-4),
        ("cpu", "fp32", "tuned", 2e-5, 2e-4),
        pytest.param("cuda", "fp32", "portable", 2e-5, 2e-4, marks=needs_gpu),
    ],
)
def test_output_gradients_and_statistics_agree(
    variant, device, precision, form, forward_tolerance, gradient_tolerance, tmp_path
):
    forward, gradients = relative_errors(variant, tmp_path, device, precision, form)
    print(forward, gradients)
    assert forward < forward_tolerance
    assert gradients < gradient_tolerance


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
