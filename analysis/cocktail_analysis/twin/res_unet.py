"""The stages of the ResUnet of Kuo et al."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Stage(NamedTuple):
    channels: int
    frequency: int
    time: int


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
