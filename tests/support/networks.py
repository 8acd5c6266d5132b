"""Random networks and inputs, for comparing the PyTorch twin with network_tool."""

import json
import re

import torch

from cocktail_analysis.twin import FRONT_END, MODEL_FORMAT, Batch, build_network
from support.programs import tool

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
CUE_ENCODERS = {
    "embedding": {"type": "voice_encoder", "rms": 0.1, "embedding_size": 256},
    "activity": {"type": "activity", "rms": 0.1},
}
VOICES = 7


def describe(variant):
    """The description of a model file, from a name such as n3k1m0-embedding-noskips-S2S3."""
    n, k, m = map(int, re.findall(r"\d+", variant)[:3])
    description = {
        "format": MODEL_FORMAT,
        "architecture": {
            "type": "res_unet",
            "stages": STAGES[n],
            "k": k,
            "m": m,
            "skips": "noskips" not in variant,
            "frozen": "frozen" in variant,
            "gates": "channels" if "channels" in variant else "frequency",
            "gated_stages": [int(stage) for stage in re.findall(r"S(\d+)", variant)] or [*range(1, n + 1)],
        },
        "front_end": FRONT_END,
        "talkers": ["sp1", "sp2"],
        "training": {"settings": {}, "spans": []},
    }
    for cue, encoder in CUE_ENCODERS.items():
        if cue in variant:
            description |= {"talkers": [], "cue_encoder": encoder}
    return description


def random_network(variant):
    """A twin in which no parameter has its initial value, and its model file as a dict."""
    description = describe(variant)
    architecture = description["architecture"]
    torch.manual_seed(len(architecture["stages"]))
    network = build_network(description, VOICES)
    for name, tensor in network.state_dict().items():
        if name.endswith(("floor", "slope", "threshold", "mean_gain")):
            tensor.add_(0.6 * torch.rand_like(tensor))
        elif name.startswith("gates"):
            tensor.normal_(0, 0.03)
        elif "norm" in name and tensor.is_floating_point():
            tensor.add_(0.4 * torch.rand_like(tensor) - 0.2)
        # Weak branches and mostly open ReLUs keep a deep random network from amplifying rounding errors.
        if name.endswith("norm2.weight"):
            tensor.mul_(0.3)
        elif "norm" in name and name.endswith("bias"):
            tensor.add_(0.5)
    if network.talkers:
        network.embeddings.normal_()
    model = {name: tensor.clone() for name, tensor in network.state_dict().items()} | {
        "stages": torch.tensor(architecture["stages"]),
        "blocks": torch.tensor([architecture["k"], architecture["m"]]),
        "description": json.dumps(description),
    }
    return network.train("frozen" not in variant), model


def save_random_model(variant, path):
    model = random_network(variant)[1]
    model.pop("voice_encoder.head.weight", None)
    torch.save(model, path)
    return path


def random_case(variant, batch):
    """random_network, with a batch added to the file. With `uncued` in the name, example 1 has no cue."""
    network, case = random_network(variant)
    case["input"], case["target"] = 3 * torch.rand(2, batch, 256, 128)
    if network.talkers:
        case["cue"] = torch.randn(batch, 256)
    else:  # Each cue has a spectrum of its own, or their means over time would all be alike.
        case["cue"] = 5 * torch.rand(batch, 256, 1) * torch.rand(batch, 256, 128)
    case["voices"], case["naming_weight"] = torch.randint(VOICES, (batch,)), torch.tensor(2**-7)
    if "uncued" in variant:
        case["cued"] = (torch.arange(batch) != 1).float().unsqueeze(1)
    return network, case


def batch_of(case, *to):
    """The case's batch, with its real numbers on another device or of another type."""
    parts = {name: case[name] for name in Batch._fields if name in case}
    return Batch(
        **{name: part.to(*to) if to and part.is_floating_point() else part for name, part in parts.items()}
    )


def run_case(action, case, folder, *options):
    """What network_tool makes of it."""
    torch.save(case, folder / "case.pt")
    tool("network_tool", action, folder / "case.pt", *options)
    return torch.load(folder / "case.pt", weights_only=True)
