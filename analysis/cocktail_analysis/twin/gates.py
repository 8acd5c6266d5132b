"""From a cue to gains, which are (batch, channels, rows, 1). A gate has a row for each frequency, or one."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

EMBEDDING_SIZE = 256


class Gate(nn.Module):
    """One layer of AttentionNet: gains (batch, channels, rows, 1) from embeddings."""

    def __init__(self, channels: int, rows: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(channels, rows, EMBEDDING_SIZE))
        self.bias = nn.Parameter(torch.zeros(channels, rows))

    def forward(self, embedding: Tensor) -> Tensor:
        logits = functional.linear(embedding, self.weight.flatten(0, 1), self.bias.flatten())
        return 2 * logits.sigmoid().view(-1, *self.bias.shape, 1)


class ActivityGate(nn.Module):
    """The gains of Griffith, Hess and McDermott (2026), from a stage's activity during the cue."""

    def __init__(self, rows: int) -> None:
        super().__init__()
        self.averaged = (2, 3) if rows == 1 else (3,)
        self.floor = nn.Parameter(torch.zeros(1))
        self.slope = nn.Parameter(torch.ones(1))
        self.threshold = nn.Parameter(torch.zeros(1))

    def forward(self, activity: Tensor) -> Tensor:
        mean = activity.mean(self.averaged, keepdim=True)
        return self.floor + (1 - self.floor) * 2 * torch.sigmoid(self.slope * (mean - self.threshold))


def _hidden_layer(inputs: int, outputs: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 1, bias=False)
    return nn.Sequential(OrderedDict[str, nn.Module](conv=convolution, norm=nn.BatchNorm2d(outputs)))


class VoiceEncoder(nn.Module):
    """Embeds any voice: a perceptron on each two frames, and then its mean over time, at unit RMS.

    In training, `head` also names the voice, among `voices`. Model files leave it out.
    """

    def __init__(self, bins: int, voices: int = 0) -> None:
        super().__init__()
        width = 256
        self.hidden = nn.ModuleList(_hidden_layer(inputs, width) for inputs in (2 * bins, width, width))
        self.output = nn.Conv2d(width, EMBEDDING_SIZE, 1, bias=False)
        self.head = nn.Linear(EMBEDDING_SIZE, voices, bias=False) if voices else nn.Identity()

    def forward(self, cue: Tensor) -> Tensor:
        """(batch, 256) from spectrograms."""
        x = torch.cat([cue[..., 0::2], cue[..., 1::2]], 1).unsqueeze(3)
        x = x.contiguous(memory_format=torch.channels_last)
        for layer in self.hidden:
            x = torch.relu_(layer(x))
        mean: Tensor = self.output(x).mean((2, 3))
        return mean / mean.square().mean(1, keepdim=True).sqrt()

    def naming_loss(self, embedding: Tensor, voices: Tensor) -> Tensor:
        return functional.cross_entropy(self.head(embedding), voices)
