"""The ResUnet together with all that turns a cue into gains."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from cocktail_analysis.twin.front_end import at_voice_level, spectrogram
from cocktail_analysis.twin.gates import EMBEDDING_SIZE, ActivityGate, Gate, VoiceEncoder
from cocktail_analysis.twin.res_unet import DecoderStage, EncoderStage, Stage

TALKERS = ("sp1", "sp2")
Cue = Literal["talker", "embedding", "activity"]
Gains = dict[int, Tensor]
"""(batch, channels, rows, 1) for each stage that has a gate. S1 is 1."""


class Batch(NamedTuple):
    """Examples to learn from. Spectrograms are (batch, frequency, time)."""

    input: Tensor
    target: Tensor
    cue: Tensor
    """Embeddings for a network trained on a pair, and otherwise spectrograms."""
    cued: Tensor | None = None
    """(batch, 1): 0 for an example that gets no attention, and otherwise 1."""
    voices: Tensor | None = None
    """For a voice encoder: whose voice each cue is."""
    naming_weight: float = 0


def _where_cued(gain: Tensor, cued: Tensor | None) -> Tensor:
    return gain if cued is None else torch.where(cued.view(-1, 1, 1, 1) > 0, gain, 1)


class Network(nn.Module):
    """With `cue="talker"` it holds its talkers' embeddings. Otherwise it attends to any voice's speech."""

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
        cue: Cue = "talker",
        voices: int = 0,
    ) -> None:
        super().__init__()
        self.cue = cue
        self.talkers = list(talkers) if cue == "talker" else []
        self.stages = [Stage(*stage) for stage in stages]
        self.gated_stages = sorted(range(1, len(stages) + 1) if gated_stages is None else gated_stages)
        pairs = list(zip([None, *self.stages], self.stages, strict=False))
        self.encoder = nn.ModuleList(EncoderStage(below, stage, k) for below, stage in pairs)
        self.decoder = nn.ModuleList(DecoderStage(below, stage, m, skips) for below, stage in pairs)
        self.gates = nn.ModuleList(nn.Identity() for _ in stages)
        for number in self.gated_stages:
            channels, frequency, _ = self.stages[number - 1]
            rows = 1 if channel_gates else frequency
            self.gates[number - 1] = ActivityGate(rows) if cue == "activity" else Gate(channels, rows)
            if cue != "talker":
                self.gates[number - 1].register_buffer("mean_gain", torch.ones(channels, rows))
        self.output = nn.Conv2d(self.stages[0].channels, 1, 3, padding=1)
        self.voice_encoder = VoiceEncoder(self.stages[0].frequency, voices) if cue == "embedding" else None
        if cue == "talker":
            self.register_buffer("embeddings", torch.zeros(len(talkers), EMBEDDING_SIZE))

    def train(self, mode: bool = True) -> Self:
        """The voice encoder's norms keep their running statistics while the whole network trains."""
        super().train(mode)
        if self.voice_encoder:
            self.voice_encoder.eval()
        return self

    def attend(self, talker: str) -> Tensor:
        """The embedding that directs attention to one of a pair of talkers, such as "sp1"."""
        if self.cue != "talker":
            raise ValueError("this network was trained on many talkers; use attend_to(cue)")
        return self.embeddings[self.talkers.index(talker)].unsqueeze(0)

    def attend_to(self, cue: Tensor) -> Gains:
        """The gains that direct attention to the voice in each cue: (batch, 44800), at any level."""
        if self.cue == "talker":
            raise ValueError(f"the twin has no FeatureNet to embed a cue; use attend({self.talkers[0]!r})")
        heard = spectrogram(at_voice_level(cue))
        if self.voice_encoder:
            return self._gains(self.voice_encoder(heard))
        activity = self.encode(heard)
        return {number: self.gates[number - 1](activity[number - 1]) for number in self.gated_stages}

    def mean_gains(self) -> Gains:
        """The mean over the training talkers, which `unattended: mean` gives to a stage without attention."""
        if self.cue == "talker":
            return {n: gain.mean(0, keepdim=True) for n, gain in self._gains(self.embeddings).items()}
        return {n: self.get_buffer(f"gates.{n - 1}.mean_gain")[None, ..., None] for n in self.gated_stages}

    def encode(
        self, mixture: Tensor, attention: Tensor | Gains | None = None, gated: Collection[int] | None = None
    ) -> list[Tensor]:
        """Each stage's activity. Attention acts at the stages in `gated` (S1 is 1), by default all."""
        gains = self._gains(attention, gated) if isinstance(attention, Tensor) else attention or {}
        x = self._image(mixture)
        activity = []
        for number, stage in enumerate(self.encoder, start=1):
            x = stage(x)
            if number in gains and (gated is None or number in gated):
                x = x * gains[number]
            activity.append(x)
        return activity

    def decode(self, activity: Sequence[Tensor]) -> Tensor:
        x = activity[-1]
        for index in reversed(range(len(activity))):
            x = self.decoder[index](x, activity[index - 1] if index else None)
        return torch.squeeze(self.output(x), 1)

    def forward(
        self, mixture: Tensor, attention: Tensor | Gains | None = None, gated: Collection[int] | None = None
    ) -> Tensor:
        return self.decode(self.encode(mixture, attention, gated))

    def loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """What training minimises, and the recovered spectrograms."""
        naming: Tensor | float = 0
        if self.cue == "activity":
            recovered = self.decode(self._encode_beside_cues(batch))
        else:
            embedding = self.voice_encoder(batch.cue) if self.voice_encoder else batch.cue
            gains = {number: _where_cued(gain, batch.cued) for number, gain in self._gains(embedding).items()}
            recovered = self(batch.input, gains)
            if self.voice_encoder and batch.voices is not None:
                naming = self.voice_encoder.naming_loss(embedding, batch.voices)
        return functional.mse_loss(recovered, batch.target) + batch.naming_weight * naming, recovered

    def _gains(self, embedding: Tensor, gated: Collection[int] | None = None) -> Gains:
        return {n: self.gates[n - 1](embedding) for n in self.gated_stages if gated is None or n in gated}

    def _image(self, mixture: Tensor) -> Tensor:
        _, frequency, time = self.stages[0]
        if mixture.shape[1:] != (frequency, time):
            raise ValueError(
                f"the spectrogram has shape {tuple(mixture.shape)}, but the network takes "
                f"(batch, {frequency}, {time}); cut a longer one into a batch of clips"
            )
        return mixture.unsqueeze(1).contiguous(memory_format=torch.channels_last)

    def _encode_beside_cues(self, batch: Batch) -> list[Tensor]:
        """The mixtures and their cues make one batch, so the norms' statistics are those of both."""
        x = self._image(torch.cat([batch.input, batch.cue]))
        activity = []
        for number, (stage, gate) in enumerate(zip(self.encoder, self.gates, strict=True), start=1):
            x = stage(x)
            mixtures, cues = x.chunk(2)
            if number in self.gated_stages:
                mixtures = mixtures * _where_cued(gate(cues), batch.cued)
                x = torch.cat([mixtures, cues])
            activity.append(mixtures)
        return activity
