"""Times the attention network in PyTorch and in network_tool."""

import ctypes
import statistics
import tempfile
import time

import torch
from torch.nn.utils.fusion import fuse_conv_bn_eval

from support.programs import tool

ROUNDS = 7
WARM_UP_ROUNDS = 2
FOLDS = {"ResBlock": ("conv1 norm1", "conv2 norm2"), "Down": ("conv norm",)}
FOLDS["Up"] = ("transpose norm1", "conv norm2", "merge merge_norm")


def tune_pytorch():
    """One thread, cuDNN's fastest algorithms, and a malloc that keeps its memory."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)
    torch.set_num_threads(1)
    torch.backends.cudnn.benchmark = True


def fold_norms(network):
    for module in list(network.eval().modules()):
        for convolution, norm in map(str.split, FOLDS.get(type(module).__name__, ())):
            parts = getattr(module, convolution), getattr(module, norm)
            setattr(module, convolution, fuse_conv_bn_eval(*parts, transpose=convolution == "transpose"))
            setattr(module, norm, torch.nn.Identity())
    return network.to(memory_format=torch.channels_last)


def time_pytorch(call, *, calls_per_round=1, rounds=ROUNDS):
    """The median seconds per call."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        for _ in range(calls_per_round):
            call()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        seconds.append((time.perf_counter() - start) / calls_per_round)
    return statistics.median(seconds[WARM_UP_ROUNDS:])


def time_ours(action, case, *, device="cpu", precision="fp32", threads=1, rounds=ROUNDS):
    """The median seconds per call."""
    with tempfile.NamedTemporaryFile(suffix=".pt") as file:
        torch.save(case, file.name)
        seconds = tool("network_tool", action, file.name, device, precision, "tuned", threads, rounds).split()
    return statistics.median(map(float, seconds[WARM_UP_ROUNDS:]))


def pytorch_step(network, case, *, device="cpu", bf16=False, compile_mode=None):
    """A training step: channels-last, with fused Adam. Unlike ours, it need not mix its own inputs."""
    network = network.to(device, memory_format=torch.channels_last)
    mixture, target, attention = (case[name].to(device) for name in ("input", "target", "cue"))
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)

    def loss():
        with torch.autocast(device, torch.bfloat16, enabled=bf16):
            return torch.nn.functional.mse_loss(network(mixture, attention), target)

    forward = torch.compile(loss, mode=compile_mode, dynamic=False) if compile_mode else loss

    def step():
        optimiser.zero_grad()
        forward().backward()
        optimiser.step()

    return step
