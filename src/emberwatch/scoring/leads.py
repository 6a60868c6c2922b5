"""A forecast's skill at each lead, against the better of its baselines there."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emberwatch.scoring.intervals import Estimate, skill_interval


class LeadSkill(NamedTuple):
    """The share of the better baseline's class error that a forecast removes."""

    cuts: list[Estimate]  # for each lead
    overall: Estimate
    better: NDArray[np.intp]  # which baseline is the better at each lead
    mae: NDArray[np.float64]  # (1 + baselines, leads): the forecast's class error, then each baseline's


def skill_by_lead(
    truth: NDArray[Any], rating: NDArray[Any], baselines: NDArray[Any], blocks: NDArray[Any]
) -> LeadSkill:
    """Score (origins, leads) ratings beside (baselines, origins, leads), where neither truth nor rating is 0."""
    scored = (truth > 0) & (rating > 0)
    errors = np.abs(np.concatenate([rating[None], baselines]) - truth) * scored
    with np.errstate(invalid="ignore"):
        mae = errors.sum(axis=1) / scored.sum(axis=0)
    better = mae[1:].argmin(axis=0)
    to_beat = np.take_along_axis(errors[1:], better[None, None], axis=0)[0]
    cuts = [skill_interval(ours, theirs, blocks) for ours, theirs in zip(errors[0].T, to_beat.T, strict=True)]
    return LeadSkill(cuts, skill_interval(errors[0].sum(axis=1), to_beat.sum(axis=1), blocks), better, mae)
