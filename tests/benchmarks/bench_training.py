"""A training step of 10 clips on the CPU, beside the PyTorch twin. VARIANTS=all times all 18."""

import os

from benchmarks.networks import pytorch_step, time_ours, time_pytorch, tune_pytorch
from support.networks import VARIANTS, random_case

chosen = os.environ.get("VARIANTS", "n4k2m2 n6k3m3 n9k1m0")
tune_pytorch()
print("| variant | PyTorch fp32, ms | ours, ms | ratio | ours on 2 threads, ms | gain |")
print("|---|---|---|---|---|---|")
for variant in VARIANTS if chosen == "all" else chosen.split():
    network, case = random_case(variant, batch=10)
    theirs = time_pytorch(pytorch_step(network, case))
    one, two = (time_ours("train", case, threads=threads) for threads in (1, 2))
    print(
        f"| {variant} | {1e3 * theirs:.0f} | {1e3 * one:.0f} | {theirs / one:.2f}× "
        f"| {1e3 * two:.0f} | {one / two:.2f}× |",
        flush=True,
    )
