"""Random networks and inputs, for comparing the PyTorch twin with network_tool."""

import json
import re

import torch

from cocktail_analysis.twin import FRONT_END, MODEL_FORMAT, TALKERS, Network

STAGES = {
    4: [(16, 256, 128), (64, 85, 43), (128, 28, 14), (128, 8, 4)],
    6: [(8, 256, 128), (16, 128, 64), (32, 64, 32), (64, 32, 16), (128, 16, 8), (128, 8, 4)],
    9: [
        *[(8, 256, 128), (12, 166, 83), (16, 108, 54), (24, 70, 35), (32, 46, 23)],
        *[(48, 30, 15), (64, 20, 10), (128, 13, 6), (128, 8, 4)],
    ],
    # Not the paper's: odd sizes, and channel counts that fill no vector.
    3: [(5, 256, 128), (21, 37, 13), (36, 5, 1)],
}
VARIANTS = [f"n{n}k{k}m{m}" for n in (4, 6, 9) for k in (1, 2, 3) for m in (0, k)]


def random_case(variant, batch):
    """A twin in which no parameter has its initial value, and its model file as a dict, with inputs added."""
    n, k, m = map(int, re.findall(r"\d+", variant)[:3])
    gated = [int(stage) for stage in re.findall(r"S(\d+)", variant)] or None
    torch.manual_seed(n)
    network = Network(
        STAGES[n],
        k,
        m,
        skips="noskips" not in variant,
        channel_gates="channels" in variant,
        gated_stages=gated,
    )
    for name, tensor in network.state_dict().items():
        if name.startswith("gates"):
            tensor.normal_(0, 0.03)
        elif "norm" in name and tensor.is_floating_point():
            tensor.add_(0.4 * torch.rand_like(tensor) - 0.2)
        # Weak branches and mostly open ReLUs keep a deep random network from amplifying rounding errors.
        if name.endswith("norm2.weight"):
            tensor.mul_(0.3)
        elif "norm" in name and name.endswith("bias"):
            tensor.add_(0.5)
    network.embeddings.normal_()
    case = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    case["stages"], case["blocks"] = torch.tensor(STAGES[n]), torch.tensor([k, m])
    case["input"], case["target"] = 3 * torch.rand(2, batch, 256, 128)
    case["attention"] = torch.randn(batch, 256)
    architecture = {
        "type": "res_unet",
        "stages": STAGES[n],
        "k": k,
        "m": m,
        "skips": "noskips" not in variant,
        "frozen": "frozen" in variant,
        "gates": "channels" if "channels" in variant else "frequency",
        "gated_stages": gated or list(range(1, n + 1)),
    }
    case["description"] = json.dumps(
        {
            "format": MODEL_FORMAT,
            "architecture": architecture,
            "front_end": FRONT_END,
            "talkers": TALKERS,
            "training": {"settings": {}, "spans": []},
        }
    )
    return network.train("frozen" not in variant), case
