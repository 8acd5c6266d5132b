"""All 2n conditions of four trials on one thread, beside the twin in inference mode with its norms folded."""

import os

import torch

from benchmarks.networks import fold_norms, time_ours, time_pytorch, tune_pytorch
from support.networks import random_case


@torch.inference_mode()
def all_conditions(network, mixtures):
    stages = range(1, len(network.stages) + 1)
    for gated in {(), *(tuple(stages[i:]) for i in range(len(stages))), *((stage,) for stage in stages)}:
        for talker in ("sp1", "sp2"):
            network(mixtures, network.attend(talker), gated)


tune_pytorch()
print("| variant | PyTorch, ms a trial | ours, ms a trial | ratio |\n|---|---|---|---|")
for variant in os.environ.get("VARIANTS", "n4k2m2 n6k1m0 n6k3m3 n9k3m0").split():
    network, case = random_case(variant, batch=4)
    with torch.no_grad():
        unfolded = network.eval()(case["input"], case["cue"])
        torch.testing.assert_close(
            fold_norms(network)(case["input"], case["cue"]), unfolded, atol=1e-3, rtol=1e-3
        )
    theirs = (
        time_pytorch(lambda network=network, case=case: all_conditions(network, case["input"]), rounds=4) / 4
    )
    ours = time_ours("evaluate", case, rounds=5) / 4
    print(f"| {variant} | {1e3 * theirs:.0f} | {1e3 * ours:.0f} | {theirs / ours:.2f}× |", flush=True)
