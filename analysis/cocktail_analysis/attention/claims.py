"""The claims of Kuo et al., judged on this run."""

import math
from dataclasses import replace

import numpy as np
import xarray as xr

from ..estimates import ALPHA, Estimate, share_positive
from ..section import Claim, Marks, Verdict, judge
from ..text import count, interval, number, p_value
from .study import seed_marks
from .variants import PAPER_AMI, PAPER_VARIANT, RIVAL, TALKERS, Variant, baseline

PAPER_R = {"sp1": 0.794, "sp2": 0.838}
PAPER_PERCENT = {"sp1": 85.42, "sp2": 97.08}


def judge_all(estimates: list[Estimate]) -> Verdict:
    """The verdict on a claim that every one is above zero.

    To hold, each must, which needs no correction. Any one can contradict it, which needs Bonferroni's.
    """
    if all(judge(estimate) is Verdict.HOLDS for estimate in estimates):
        return Verdict.HOLDS
    if any(estimate.value < 0 and estimate.p * len(estimates) < ALPHA for estimate in estimates):
        return Verdict.CONTRADICTED
    return Verdict.INCONCLUSIVE


def _selection(variant: Variant, shared: xr.Dataset, marks: Marks) -> Claim:
    ami = variant.mean(variant.effect())
    values = variant.effect()[np.isfinite(variant.effect())]
    spread = float(values.std(ddof=1)) if values.size > 1 else math.nan
    return Claim(
        "Attention selects the attended talker",
        f"Mean AMI that attention adds in {variant.name}; the claim needs it above 0",
        f"{PAPER_AMI} (SD 0.373) for {PAPER_VARIANT}"
        + (", on the pair that it was trained on" if variant.on_corpus else ""),
        interval(ami, 3),
        judge(ami),
        f"SD {number(spread, 3)}, {count(variant.trials, 'trial')}. AMI depends on the talkers: perfect "
        f"recovery of these scores {number(baseline(shared, 'perfect_ami'), 3)}.",
        marks,
    )


def _recovery(variant: Variant, shared: xr.Dataset, talker: str, marks: Marks) -> Claim:
    name, rival = talker.upper(), RIVAL[talker]
    steered, unsteered = (variant.r(talker, talker, c) - variant.r(rival, talker, c) for c in ("all", "none"))
    gain = variant.mean(steered - unsteered)
    mixture = baseline(shared, "mixture_correlation", source=talker)
    return Claim(
        f"Attending to {name} recovers {name}",
        f"Mean r with {name}; the claim needs it higher than when attending to {rival.upper()}",
        f"{PAPER_R[talker]} (p < 0.01)",
        interval(variant.mean(variant.r(talker, talker)), 3),
        judge(gain),
        f"Higher by {interval(gain, 3)}, {p_value(gain.p)}. "
        f"The unprocessed mixture has r = {number(mixture, 3)}.",
        marks,
    )


def _side(variant: Variant, talker: str, marks: Marks) -> Claim:
    lead, unaided = (
        variant.r(talker, talker, c) - variant.r(talker, RIVAL[talker], c) for c in ("all", "none")
    )
    share = share_positive(lead)
    verdict = judge(share, 0.5)
    # The louder talker leads in most mixtures before any attention.
    if verdict is Verdict.HOLDS:
        verdict = judge_all([variant.mean(lead - unaided), variant.mean(variant.effect())])
    elif judge(variant.mean(variant.effect())) is Verdict.INCONCLUSIVE:
        verdict = Verdict.INCONCLUSIVE
    return Claim(
        f"Most trials that attend to {talker.upper()} come out nearer to {talker.upper()}",
        "Trials on that side of the diagonal; the claim needs over 50%, and attention to move them that way",
        f"{PAPER_PERCENT[talker]}%",
        interval(share, 1, 100, "%"),
        verdict,
        f"Without attention, {interval(share_positive(unaided), 1, 100, '%')}.",
        marks,
    )


def _early_stages(variant: Variant, marks: Marks) -> Claim:
    verdict, left_out = judge(variant.dominance()), variant.advantage("left_out")
    if verdict is Verdict.NO_DATA:
        context = "This needs the single-stage conditions."
    elif math.isnan(left_out.value):
        context = "A verdict also needs each stage left out, which these results lack."
    else:
        context = f"By the AMI lost when a stage is left out, it is {interval(left_out, 3)}."
        if judge(left_out) is not judge(variant.early_advantage):
            context += " The two disagree, as they do when gates work together or stand in for each other."
    return Claim(
        "Early stages dominate",
        "Mean single-stage AMI, lower half minus upper half; the claim needs it above 0, and likewise for "
        "the AMI lost when a stage is left out",
        "S3 and below carry most of the effect",
        interval(variant.early_advantage, 3),
        verdict,
        context,
        marks,
    )


def everywhere(
    statement: str,
    measure: str,
    noun: str,
    estimates: dict[str, Estimate],
    marks: Marks,
    paper: str = "",
    *,
    judged: dict[str, Estimate] | None = None,
) -> Claim:
    """The claim that each of several estimates, one for each `noun`, is above zero.

    `judged` replaces them for the verdict, where a second measure must agree.
    """
    deciding = [(judged or estimates)[name] for name in estimates]
    measure = f"{measure}, for the {noun} where it is lowest; the claim needs every one above 0"
    known = [name for name, estimate in estimates.items() if math.isfinite(estimate.value)]
    if not known:
        return Claim(statement, measure, paper, interval(Estimate()), Verdict.NO_DATA, marks=marks)
    lowest = min(known, key=lambda name: estimates[name].value)
    held = sum(judge(estimate) is Verdict.HOLDS for estimate in deciding)
    return Claim(
        statement,
        measure,
        paper,
        interval(estimates[lowest], 3),
        judge_all(deciding),
        f"That is {lowest}. It holds in {held} of {count(len(estimates), noun)}"
        + ("." if judged in (None, estimates) else ", by the stages left out as well as alone."),
        marks,
    )


def at_equal_levels(claim: Claim, variant: Variant) -> Claim:
    """Withholds a verdict that a louder or softer target would decide without any attention."""
    if not variant.point.get("tmr_db"):
        return claim
    return replace(
        claim, verdict=Verdict.NO_DATA, context="A verdict needs a target-to-masker ratio of 0 dB."
    )


def claims(focus: Variant, variants: list[Variant], shared: xr.Dataset, caveats: Marks) -> list[Claim]:
    marks = seed_marks([focus]) + caveats
    selection = [_selection(focus, shared, marks)]
    if not focus.on_corpus:
        selection += [_recovery(focus, shared, talker, marks) for talker in TALKERS]
        selection += [_side(focus, talker, marks) for talker in TALKERS]
    found = [*(at_equal_levels(claim, focus) for claim in selection), _early_stages(focus, marks)]
    marks, paper = seed_marks(variants) + caveats, "In all 18 variants"
    amis = {variant.name: variant.mean(variant.effect()) for variant in variants}
    if len(amis) > 1:
        above = sum(ami.value > PAPER_AMI for ami in amis.values())
        more = f"The mean is above the paper's {PAPER_AMI} in {above}, which alone is no replication."
        claim = everywhere(
            "Attention selects in every variant", "Mean AMI added", "variant", amis, marks, paper
        )
        if not focus.on_corpus:
            claim = replace(claim, context=f"{claim.context} {more}")
        found.append(at_equal_levels(claim, focus))
    early = {v.name: v.early_advantage for v in variants if math.isfinite(v.early_advantage.value)}
    if len(early) > 1:
        statement, measure = "Early stages dominate in every variant", "The advantage of the lower half"
        judged = {variant.name: variant.dominance() for variant in variants}
        found.append(everywhere(statement, measure, "variant", early, marks, paper, judged=judged))
    return found
