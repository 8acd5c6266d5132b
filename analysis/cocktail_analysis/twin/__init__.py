"""The attention network in plain PyTorch, for looking inside trained models.

network = load_network("results/weights/n6k3m3.pt")
mixture = spectrogram(waveform)
attention = network.attend("sp1")             # or network.attend_to(cue), if trained on many talkers
stages = network.encode(mixture, attention)   # each (batch, channels, frequency, time)
recovered = network.decode(stages)            # (batch, 256, 128)
"""

from cocktail_analysis.twin.front_end import FRONT_END, spectrogram
from cocktail_analysis.twin.gates import Gate
from cocktail_analysis.twin.model_file import MODEL_FORMAT, build_network, load_network
from cocktail_analysis.twin.network import TALKERS, Batch, Network

__all__ = [
    "FRONT_END",
    "MODEL_FORMAT",
    "TALKERS",
    "Batch",
    "Gate",
    "Network",
    "build_network",
    "load_network",
    "spectrogram",
]
