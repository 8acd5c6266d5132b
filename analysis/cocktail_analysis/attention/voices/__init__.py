"""The section that leads the report of a corpus: how well the networks attend to its test talkers."""

from collections.abc import Callable
from functools import partial

from ...estimates import FEWEST_TALKERS, Estimate
from ...section import Claim, Plot, Section, Table, judge
from ...text import count, interval, number
from ..claims import at_equal_levels
from ..controls.common import Row, with_interval
from ..controls.separation import players
from ..points import AXES
from ..recipe import overlap_sentences
from ..study import Study
from ..variants import Variant
from .figures import draw_scores
from .scores import ALL, Scores, as_target, by_group, by_talker, mixture_likeness, trial_groups

#: Above this r with the mixture, a network counts as returning it.
RETURNS_MIXTURE = 0.95
SHOWN = ("trials", "ami", "perfect_ami", *with_interval("wrong_talker"), "si_sdr_improvement_db")


def _summary(study: Study) -> str:
    focus, attributes = study.focus, study.shared.attrs
    talkers = count(len(as_target(study)), "test talker")
    sentences = [
        f"Each of {count(focus.trials, 'trial')} mixes two of {talkers}. The network is cued to each in turn "
        "by other speech of that talker."
    ]
    if focus.overlap:
        sentences += ["The networks were trained in an earlier sweep."]
        sentences += overlap_sentences(study.tested)
    else:
        sentences += [f"None of them is among the {attributes['training_talkers']:,} that it was trained on."]
    if skipped := attributes.get("skipped_talkers"):
        sentences.append(f"The sweep skipped {count(skipped, 'talker')} with too little speech.")
    if "trial_same_sex" not in study.whole:
        sentences.append("Set attention.corpus.sex to see talkers of the same and of different sex apart.")
    sentences.append(
        "Every interval over trials allows for talkers who recur, so it speaks for other talkers like these. "
        f"It needs at least {FEWEST_TALKERS} of them."
    )
    return " ".join(sentences)


def _claims(study: Study) -> list[Claim]:
    focus, groups = study.focus, by_group(study, study.focus)
    marks, plain_marks = study.marks([focus]), study.marks([focus], ())

    def texts(name: str, text: Callable[[Estimate], str]) -> tuple[str, str]:
        """For all trials, and for the sexes apart."""
        apart = (f"{group.capitalize()}: {text(groups[group][name])}." for group in groups if group != ALL)
        return text(groups[ALL][name]), " ".join(apart)

    ami, ami_apart = texts("ami", partial(interval, digits=3))
    wrong, wrong_apart = texts("wrong_talker", partial(interval, digits=1, scale=100, unit="%"))
    gain, gain_apart = texts("si_sdr_improvement_db", partial(interval, digits=1, unit=" dB"))
    selection = [
        Claim(
            "Attention selects the cued talker",
            f"Mean AMI of {focus.name}; the claim needs it above 0",
            "",
            ami,
            judge(groups[ALL]["ami"]),
            f"Perfect recovery scores {number(groups[ALL]['perfect_ami'].value, 3)}. {ami_apart}".strip(),
            marks,
        ),
        Claim(
            "The wrong talker is picked less often than the right one",
            "Trials that come out nearer to the other talker than to the cued one; the claim needs under 50%",
            "",
            wrong,
            judge(groups[ALL]["wrong_talker"], 0.5, below=True),
            wrong_apart,
            marks,
        ),
    ]
    likeness = mixture_likeness(focus)
    return [
        *(at_equal_levels(claim, focus) for claim in selection),
        Claim(
            "The separated voice is cleaner than the mixture",
            "SI-SDR improvement within the network's band, from one cue; the claim needs it above 0",
            "",
            gain,
            judge(groups[ALL]["si_sdr_improvement_db"]),
            gain_apart,
            plain_marks,
        ),
        Claim(
            "Without attention the network returns the mixture",
            f"r of its output with the mixture when all gains are 1; the claim needs over {RETURNS_MIXTURE}",
            "It does, in Figure 2",
            interval(likeness, 3),
            judge(likeness, RETURNS_MIXTURE),
            "The setting attention.training.uncued trains for this.",
            plain_marks,
        ),
    ]


def _columns(scores: Scores) -> Row:
    return {key: x for name, estimate in scores.items() for key, x in estimate.columns(name).items()}


def _tables(study: Study) -> list[Table]:
    def groups(variant: Variant) -> list[Row]:
        chosen, likeness = trial_groups(study, variant), {"mixture_likeness": mixture_likeness(variant)}
        return [
            {"talkers": name, "trials": int(chosen[name].sum())}
            | _columns(scores | (likeness if name == ALL else {}))
            for name, scores in by_group(study, variant).items()
        ]

    def talkers(variant: Variant) -> list[Row]:
        chosen = as_target(study)
        return [
            {"talker": name, "trials": int(chosen[name].sum())} | _columns(scores)
            for name, scores in by_talker(study, variant).items()
        ]

    return [
        study.table(
            "attention_voices",
            "Each network's scores, for all trials and by the talkers' sex.",
            groups,
            fixed=AXES,
            shown=("talkers", *SHOWN),
        ),
        study.table("attention_talkers", "Each network's scores for each test talker.", talkers, fixed=AXES),
    ]


def _plots(study: Study) -> list[Plot]:
    focus = study.focus
    talkers = sorted(by_talker(study, focus).items(), key=lambda entry: -entry[1]["ami"].value)
    return [
        Plot(
            "attention_voices",
            "Attending to the test talkers",
            "With attention at every gate. The wrong talker is picked when the recovered spectrogram "
            "correlates more with the other talker than with the cued one. Bars are 95% intervals, and pale "
            "lines show what no attention would give.",
            partial(draw_scores, {variant.name: by_group(study, variant) for variant in study.tested}),
            study.marks(study.tested),
        ),
        Plot(
            "attention_talkers",
            "Each test talker",
            f"{focus.name}. A: the trials that have this talker. B and C: those trials when this talker is "
            "cued. Bars are 95% intervals, which allow for the other talkers recurring.",
            partial(draw_scores, {name: {ALL: scores} for name, scores in talkers}),
            study.marks([focus]),
        ),
    ]


def sections(study: Study) -> list[Section]:
    if not study.on_corpus:
        return []
    title = "Test talkers" if study.focus.overlap else "Unseen talkers"
    findings = _claims(study), _plots(study), _tables(study), players(study)
    return [Section("voices", title, "beyond the paper", _summary(study), *findings)]
