"""The attention network in plain PyTorch, for looking inside trained models.

network = load_network("results/weights/n6k3m3.pt")
mixture = spectrogram(waveform)
stages = network.encode(mixture, network.attend("sp1"))   # each (batch, channels, frequency, time)
recovered = network.decode(stages)                        # (batch, 256, 128)
"""

import json
from collections.abc import Collection, Sequence
from os import PathLike
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

EMBEDDING_SIZE = 256
TALKERS = ("sp1", "sp2")
CLIP_SAMPLES = 44_800
MODEL_FORMAT = 2
FRONT_END = {
    "rate_hz": 11_200,
    "window_samples": 1024,
    "hop_samples": 350,
    "first_bin": 19,
    "bins": 256,
    "frames": 128,
}


class Stage(NamedTuple):
    channels: int
    frequency: int
    time: int


def spectrogram(waveform: Tensor) -> Tensor:
    """(batch, 256, 128) from (batch, 44800): 4 s at 11,200 Hz, with each talker's peak at 1."""
    if waveform.shape[-1] != CLIP_SAMPLES:
        raise ValueError(
            f"the waveform has shape {tuple(waveform.shape)}, but the network takes clips of {CLIP_SAMPLES} "
            "samples (4 s at 11,200 Hz); cut longer sound into a batch of clips, and pad shorter with zeros"
        )
    window = torch.hann_window(1024, dtype=waveform.dtype, device=waveform.device)
    stft = torch.stft(waveform, 1024, 350, window=window, pad_mode="constant", return_complex=True)
    return (2 * stft[..., 19:275, :128]).abs().square().clamp_min(1).log10()


def _conv3(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


def _resize(x: Tensor, size: tuple[int, int]) -> Tensor:
    return x if x.shape[2:] == size else functional.interpolate(x, size, mode="bilinear")


class ResBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1, self.norm1 = _conv3(inputs, outputs), nn.BatchNorm2d(outputs)
        self.conv2, self.norm2 = _conv3(outputs, outputs), nn.BatchNorm2d(outputs)
        self.shortcut = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm2(self.conv2(self.norm1(self.conv1(x)).relu_()))
        return torch.relu_(y.add_(self.shortcut(x)))


class Down(nn.Module):
    def __init__(self, below: Stage, stage: Stage) -> None:
        super().__init__()
        self.size = (2 * stage.frequency, 2 * stage.time)
        self.conv = nn.Conv2d(below.channels, below.channels, 2, stride=2, bias=False)
        self.norm = nn.BatchNorm2d(below.channels)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.norm(self.conv(_resize(x, self.size))))


class Up(nn.Module):
    """ResTranspose, and the convolution that merges the skip."""

    def __init__(self, below: Stage, skips: bool) -> None:
        super().__init__()
        self.skips = skips
        channels = below.channels
        self.size = (below.frequency, below.time)
        self.transpose = nn.ConvTranspose2d(channels, channels, 2, stride=2, bias=False)
        self.norm1 = nn.BatchNorm2d(channels)
        self.conv, self.norm2 = _conv3(channels, channels), nn.BatchNorm2d(channels)
        self.merge = _conv3(2 * channels if skips else channels, channels)
        self.merge_norm = nn.BatchNorm2d(channels)

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        y = self.norm2(self.conv(self.norm1(_resize(self.transpose(x), self.size)).relu_()))
        y = y.add_(functional.interpolate(x, self.size, mode="nearest")).relu_()
        return torch.relu_(self.merge_norm(self.merge(torch.cat([y, skip], 1) if self.skips else y)))


class EncoderStage(nn.Sequential):
    def __init__(self, below: Stage | None, stage: Stage, k: int) -> None:
        super().__init__()
        if below:
            self.down = Down(below, stage)
        inputs = [below.channels if below else 1] + [stage.channels] * k
        self.blocks = nn.Sequential(*(ResBlock(channels, stage.channels) for channels in inputs))


class DecoderStage(nn.Module):
    def __init__(self, below: Stage | None, stage: Stage, m: int, skips: bool) -> None:
        super().__init__()
        outputs = [stage.channels] * m + ([below.channels] if below else [])
        self.blocks = nn.Sequential(*(ResBlock(stage.channels, channels) for channels in outputs))
        self.up = Up(below, skips) if below else None

    def forward(self, x: Tensor, skip: Tensor | None) -> Tensor:
        x = self.blocks(x)
        return self.up(x, skip) if self.up else x


class Gate(nn.Module):
    """One layer of AttentionNet: gains (batch, channels, rows, 1) from embeddings."""

    def __init__(self, channels: int, rows: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(channels, rows, EMBEDDING_SIZE))
        self.bias = nn.Parameter(torch.zeros(channels, rows))

    def forward(self, embedding: Tensor) -> Tensor:
        logits = functional.linear(embedding, self.weight.flatten(0, 1), self.bias.flatten())
        return 2 * logits.sigmoid().view(-1, *self.bias.shape, 1)


class Network(nn.Module):
    """ResUnet and AttentionNet, with the embeddings of the talkers' enrolment clips."""

    embeddings: Tensor

    def __init__(
        self,
        stages: Sequence[Sequence[int]],
        k: int,
        m: int,
        *,
        skips: bool = True,
        channel_gates: bool = False,
        gated_stages: Collection[int] | None = None,
        talkers: Sequence[str] = TALKERS,
    ) -> None:
        super().__init__()
        self.talkers = list(talkers)
        self.stages = [Stage(*stage) for stage in stages]
        pairs = list(zip([None, *self.stages], self.stages, strict=False))
        self.encoder = nn.ModuleList(EncoderStage(below, stage, k) for below, stage in pairs)
        self.decoder = nn.ModuleList(DecoderStage(below, stage, m, skips) for below, stage in pairs)
        self.gates = nn.ModuleList(
            Gate(stage.channels, 1 if channel_gates else stage.frequency)
            if gated_stages is None or number in gated_stages
            else nn.Identity()
            for number, stage in enumerate(self.stages, start=1)
        )
        self.output = nn.Conv2d(self.stages[0].channels, 1, 3, padding=1)
        self.register_buffer("embeddings", torch.zeros(len(talkers), EMBEDDING_SIZE))

    def attend(self, talker: str) -> Tensor:
        """The embedding that directs attention to a talker, such as "sp1"."""
        return self.embeddings[self.talkers.index(talker)].unsqueeze(0)

    def encode(
        self, mixture: Tensor, embedding: Tensor | None = None, gated: Collection[int] | None = None
    ) -> list[Tensor]:
        """Each stage's activity. Attention acts at the stages in `gated` (S1 is 1), by default all."""
        _, frequency, time = self.stages[0]
        if mixture.shape[1:] != (frequency, time):
            raise ValueError(
                f"the spectrogram has shape {tuple(mixture.shape)}, but the network takes "
                f"(batch, {frequency}, {time}); cut a longer one into a batch of clips"
            )
        x = mixture.unsqueeze(1).contiguous(memory_format=torch.channels_last)
        activity = []
        for number, (stage, gate) in enumerate(zip(self.encoder, self.gates, strict=True), start=1):
            x = stage(x)
            if embedding is not None and isinstance(gate, Gate) and (gated is None or number in gated):
                x = x * gate(embedding)
            activity.append(x)
        return activity

    def decode(self, activity: Sequence[Tensor]) -> Tensor:
        x = activity[-1]
        for index in reversed(range(len(activity))):
            x = self.decoder[index](x, activity[index - 1] if index else None)
        return torch.squeeze(self.output(x), 1)

    def forward(
        self, mixture: Tensor, embedding: Tensor | None = None, gated: Collection[int] | None = None
    ) -> Tensor:
        return self.decode(self.encode(mixture, embedding, gated))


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
    architecture = description["architecture"]
    if architecture["type"] != "res_unet" or description["front_end"] != FRONT_END:
        raise ValueError(f"{path} has an architecture or a front end that this package cannot run")
    network = Network(
        architecture["stages"],
        architecture["k"],
        architecture["m"],
        skips=architecture["skips"],
        channel_gates=architecture["gates"] == "channels",
        gated_stages=architecture["gated_stages"],
        talkers=description["talkers"],
    )
    others = ("stages", "blocks", "cue_encoder.")
    network.load_state_dict({name: tensor for name, tensor in state.items() if not name.startswith(others)})
    return network.eval()
