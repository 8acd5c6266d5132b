"""The separated voices: one trial to listen to, and the gain in SI-SDR."""

import io
import wave

import numpy as np

from ...estimates import Floats
from ...section import Claim, Player, judge
from ...text import interval, number
from ..study import Study
from ..variants import TALKERS, Variant
from .common import Findings, Row, means

AXES = ("pair",)
#: Of full scale. The headroom is for the peaks between samples that a browser's resampling brings out.
PEAK = 0.7


def wav_files(sounds: dict[str, Floats], rate_hz: int) -> dict[str, bytes]:
    """16-bit, with one gain for all, so that their levels can be compared."""
    loudest = max(float(np.abs(sound).max()) for sound in sounds.values())
    files = {}
    for label, sound in sounds.items():
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((1, 2, rate_hz, sound.size, "NONE", ""))
            file.writeframes(np.round(sound * (2**15 * PEAK / (loudest or 1))).astype(np.int16).tobytes())
        files[label] = buffer.getvalue()
    return files


def _by_talker(variant: Variant) -> dict[str, Floats]:
    return {talker: variant.values("si_sdr_improvement", attended=talker) for talker in TALKERS}


def _rows(variant: Variant) -> list[Row]:
    each = {f"{talker}_db": values for talker, values in _by_talker(variant).items()}
    return [means(variant, si_sdr_improvement_db=variant.si_sdr_improvement(), **each)]


def players(study: Study) -> list[Player]:
    """The first trial, once its sounds are there."""
    focus, shared = study.focus, study.shared
    if not (
        focus.has("example_audio") and "example_audio" in shared and shared["example_audio"].notnull().all()
    ):
        return []
    names = {talker: talker.upper() for talker in TALKERS}
    if study.on_corpus:
        names = {t: f"talker {shared['trial_talker'].sel(source=t).values[0]}" for t in TALKERS}
    sounds = {"Mixture": shared["example_audio"].values}
    sounds |= {f"Attending to {name}": focus.values("example_audio", attended=t) for t, name in names.items()}
    if "example_cue_audio" in shared:
        cues = shared["example_cue_audio"]
        sounds |= {f"The cue for {name}": cues.sel(attended=t).values for t, name in names.items()}
    own = " and ".join(f"{number(x[0, 0], 1)} dB for {names[t]}" for t, x in _by_talker(focus).items())
    player = Player(
        "What attention sounds like",
        f"The first test trial, separated by the first seed of {focus.name}. The sounds share one gain, "
        f"and hold only the network's band. SI-SDR improves by {own} here, and by "
        f"{interval(focus.mean(focus.si_sdr_improvement()), 1, unit=' dB')} on average.",
        wav_files(sounds, round(1 / float(shared["sample"][1]))),
        study.marks([focus], AXES),
    )
    return [player]


def findings(study: Study) -> Findings:
    """For a pair. The section on a corpus's talkers has its own."""
    if study.on_corpus:
        return
    focus = study.focus
    if focus.has("si_sdr_improvement"):
        estimate = focus.mean(focus.si_sdr_improvement())
        each = (
            f"{t.upper()}: {interval(focus.mean(x), 1, unit=' dB')}." for t, x in _by_talker(focus).items()
        )
        yield Claim(
            "The separated voice is cleaner than the mixture",
            f"SI-SDR improvement of {focus.name} within its band; the claim needs it above 0",
            "",
            interval(estimate, 1, unit=" dB"),
            judge(estimate),
            " ".join(each),
            study.marks([focus], AXES),
        )
    yield from players(study)
    if any(variant.has("si_sdr_improvement") for variant in study.tested):
        caption = "The SI-SDR improvement in dB, for both talkers and for each."
        yield study.table("attention_separation", caption, _rows, over=AXES)
