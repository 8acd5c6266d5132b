"""A training step of 10 clips on a GPU in bf16, beside the PyTorch twin, eager and compiled."""

import multiprocessing
import sys

import torch

from benchmarks.networks import pytorch_step, time_ours, time_pytorch, tune_pytorch
from support.networks import random_case

VARIANTS = ["n4k2m2", "n6k3m3", "n9k1m0"]


def gpu_step(variant, compile_mode=None):
    tune_pytorch()
    return pytorch_step(*random_case(variant, batch=10), device="cuda", bf16=True, compile_mode=compile_mode)


def fill_compile_cache(variant):
    gpu_step(variant, "reduce-overhead")()


def main():
    if not torch.cuda.is_available():
        print("skipped: no GPU")
        sys.exit()
    # Compiling takes minutes, so the variants compile side by side before anything is timed.
    with multiprocessing.get_context("spawn").Pool(len(VARIANTS)) as pool:
        pool.map(fill_compile_cache, VARIANTS)

    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__, "\n")
    print("| variant | eager, ms | torch.compile, ms | ours, ms | against eager | against compiled |")
    print("|---|---|---|---|---|---|")
    for variant in VARIANTS:
        eager, compiled = (
            time_pytorch(gpu_step(variant, mode), calls_per_round=20) for mode in (None, "reduce-overhead")
        )
        ours = time_ours("train", random_case(variant, batch=10)[1], device="cuda", precision="bf16")
        print(
            f"| {variant} | {1e3 * eager:.2f} | {1e3 * compiled:.2f} | {1e3 * ours:.2f} "
            f"| {eager / ours:.2f}× | {compiled / ours:.2f}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
