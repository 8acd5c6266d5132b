"""Reads the files of a run's weights/ folder."""

import json
from os import PathLike
from typing import Any

import torch
from torch import Tensor

from cocktail_analysis.twin.front_end import FRONT_END, VOICE_RMS
from cocktail_analysis.twin.network import TALKERS, Cue, Network

MODEL_FORMAT = 2
CUES: dict[str, Cue] = {"feature_net": "talker", "voice_encoder": "embedding", "activity": "activity"}
FEATURE_NET = {"type": "feature_net"}


def _migrate_format1(state: dict[str, Tensor]) -> dict[str, Any]:
    """A network of format 1 has no description, so its tensors' shapes must stand in."""
    stages = state["stages"].tolist()
    k, m = state["blocks"].tolist()
    gates = {i + 1: state[f"gates.{i}.bias"] for i in range(len(stages)) if f"gates.{i}.bias" in state}
    architecture = {
        "type": "res_unet",
        "stages": stages,
        "k": k,
        "m": m,
        "skips": state["decoder.1.up.merge.weight"].shape[1] > stages[0][0],
        "gates": "channels" if all(bias.shape[1] == 1 for bias in gates.values()) else "frequency",
        "gated_stages": list(gates),
    }
    return {"format": MODEL_FORMAT, "architecture": architecture, "front_end": FRONT_END, "talkers": TALKERS}


def build_network(description: dict[str, Any], voices: int = 0) -> Network:
    """An untrained network as a model file describes it. A voice encoder learns to name so many voices."""
    architecture = description["architecture"]
    return Network(
        architecture["stages"],
        architecture["k"],
        architecture["m"],
        skips=architecture["skips"],
        channel_gates=architecture["gates"] == "channels",
        gated_stages=architecture["gated_stages"],
        talkers=description["talkers"],
        cue=CUES[description.get("cue_encoder", FEATURE_NET)["type"]],
        voices=voices,
    )


def load_network(path: str | PathLike[str]) -> Network:
    """A network from a model file, such as those in a run's weights/ folder, in evaluation mode."""
    state = torch.load(path, weights_only=True)
    try:
        description = (
            json.loads(state.pop("description")) if "description" in state else _migrate_format1(state)
        )
    except KeyError:
        raise ValueError(f"{path} is not a network of cocktail: it has no entry 'description'") from None
    if description["format"] != MODEL_FORMAT:
        raise ValueError(f"{path} has model format {description['format']}; use a newer cocktail_analysis")
    if "architecture" not in description:
        raise ValueError(f"{path} holds only a cue encoder; give a network, such as weights/n6k3m3.pt")
    if description["architecture"]["type"] != "res_unet" or description["front_end"] != FRONT_END:
        raise ValueError(f"{path} has an architecture or a front end that this package cannot run")
    encoder = description.get("cue_encoder", FEATURE_NET)
    if encoder["type"] not in CUES or encoder.get("rms", VOICE_RMS) != VOICE_RMS:
        raise ValueError(f"{path} has a cue encoder that this package cannot run")
    network = build_network(description)
    others = ("stages", "blocks", "cue_encoder.")
    network.load_state_dict({name: tensor for name, tensor in state.items() if not name.startswith(others)})
    return network.eval()
