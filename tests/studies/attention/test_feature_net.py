"""FeatureNet's stored weights in a PyTorch twin, fed with NumPy's log-mel spectrograms."""

import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import get_window
from torch import nn

from cocktail_analysis.twin import load_network
from support.attention import SWEEP, open_results
from support.programs import run
from support.voices import RATE_HZ, read_talker

HIDDEN, LAYERS, TEST_CLIPS = 16, 2, 5
# Steps of training, and whether they leave the two embeddings so alike that they are turned apart.
TRAININGS = {"untrained": (0, True), "half_trained": (8, True), "trained": (80, False)}


class FeatureNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(40, HIDDEN, LAYERS, batch_first=True)
        self.embedding, self.head = nn.Linear(HIDDEN, 256), nn.Linear(256, 2)
        self.register_buffer("mel_mean", torch.zeros(40))
        self.register_buffer("mel_deviation", torch.zeros(40))

    def forward(self, mel):
        """The embeddings of the loudest 180 frames of each (frame, band)."""
        mel = (mel - self.mel_mean) / self.mel_deviation
        starts = [np.convolve(clip.sum(1), np.ones(180), "valid").argmax() for clip in mel.numpy()]
        excerpts = torch.stack([clip[start : start + 180] for clip, start in zip(mel, starts, strict=True)])
        return nn.functional.rms_norm(self.embedding(self.lstm(excerpts)[0][:, -1]), [256], eps=0)


def log_mel(clips):
    """(clip, frame, band): windows of 25 ms, centred every 10 ms, in 40 triangular bands."""
    frames = sliding_window_view(np.pad(clips, [(0, 0), (140, 139)]), 280, axis=1)[:, ::112]
    power = np.abs(np.fft.rfft(frames * get_window("hann", 280))) ** 2
    edges = 700 * (10 ** (np.linspace(0, 2595 * np.log10(1 + RATE_HZ / 2 / 700), 42) / 2595) - 1)
    hz = np.fft.rfftfreq(280, 1 / RATE_HZ)
    bands = np.array([np.interp(hz, corners, [0, 1, 0]) for corners in sliding_window_view(edges, 3)])
    return torch.tensor(np.log10(power @ bands.T + 1e-6))


def turned_apart(pair):
    """Each is turned in their plane until it is 45 degrees from their bisector."""
    middle, across = nn.functional.normalize(torch.stack([pair[0] + pair[1], pair[0] - pair[1]]))
    return torch.stack([middle + across, middle - across]) * np.sqrt(256 / 2)


@pytest.mark.parametrize("training", TRAININGS)
@torch.no_grad()
def test_embeddings_and_accuracy_equal_the_twins(training, tiny, talkers, tmp_path):
    steps, alike = TRAININGS[training]
    recipe = {"feature_steps": steps, "feature_learning_rate": 0.01, "clean_steps": 0, "mixture_steps": 0}
    settings = {
        "attention.feature_net": {"hidden": HIDDEN, "layers": LAYERS},
        "attention.training": recipe,
        "attention.test_clips": TEST_CLIPS,
        "attention.conditions": [],
    }
    run(SWEEP, tmp_path, settings=tiny | settings, options=["--device", "cpu"])
    twin = FeatureNet().double()
    stored = torch.load(tmp_path / "weights/feature_net.pt", weights_only=True)
    twin.load_state_dict({name: stored[name] for name in twin.state_dict()})
    mels = torch.stack([log_mel(read_talker(folder)) for folder in talkers.values()])

    training_frames = mels[:, 1:-TEST_CLIPS].reshape(-1, 40)
    np.testing.assert_allclose(twin.mel_mean, training_frames.mean(0), atol=1e-5)
    np.testing.assert_allclose(twin.mel_deviation, training_frames.std(0), atol=1e-5)

    enrolled = twin(mels[:, 0])
    assert (enrolled[0] @ enrolled[1] > 0) == alike
    found = load_network(tmp_path / "weights/n3k0m0.pt").embeddings
    np.testing.assert_allclose(found, turned_apart(enrolled) if alike else enrolled, atol=1e-4)

    named = torch.stack([twin.head(twin(clips[-TEST_CLIPS:])).argmax(1) for clips in mels])
    accuracy = np.mean(named.numpy() == [[0], [1]])
    assert open_results(tmp_path)["attention"].feature_accuracy == pytest.approx(accuracy)
