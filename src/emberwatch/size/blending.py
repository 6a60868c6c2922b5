"""Fitting the candidates, scoring them on held-out fires, and choosing their blend."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from emberwatch.scoring.sizes import Floats
from emberwatch.scoring.splits import Fold
from emberwatch.size.calibration import Calibration
from emberwatch.size.candidates.base import Candidate, Examples
from emberwatch.size.distribution import BaseRates, SizeCurves
from emberwatch.size.ensemble import BASE_RATES, FAMILIES, MODEL
from emberwatch.size.scores import ladder_loss

Progress = Callable[[int, int], None]

BASELINES = ("best-column", "network")


class Blends(NamedTuple):
    """Candidates fitted to all fires, their calibrations, and what each calibration made of the held-out fires."""

    candidates: dict[str, Candidate]
    calibrations: dict[str, Calibration]
    held_out: dict[str, SizeCurves]


def fit_blends(
    examples: Examples, base: BaseRates, folds: Sequence[Fold], members: Sequence[str], progress: Progress | None
) -> Blends:
    """Blend the `members`, and calibrate each baseline alone.

    A held-out fire is unseen twice over: by the candidates that score it, and by the calibration of these scores.
    """
    import scipy.optimize  # noqa: F401  (loaded first, so that its threads are limited too)

    names = list(dict.fromkeys([*members, "best-column"]))
    rows = np.concatenate([fold.test for fold in folds])
    fold_of = np.repeat(np.arange(len(folds)), [fold.test.size for fold in folds])
    hectares = examples.hectares[rows]
    allowed = {MODEL: list(range(len(members)))}
    allowed |= {name: [names.index(name)] for name in BASELINES if name in names and [name] != list(members)}

    def calibrate(columns: list[int]) -> tuple[Calibration, SizeCurves]:
        parts = [
            Calibration.fit(base, scores[~own], hectares[~own], columns).log_odds(base, scores[own])
            for own in fold_of == np.arange(len(folds))[:, None]
        ]
        return Calibration.fit(base, scores, hectares, columns), SizeCurves(base, np.concatenate(parts))

    with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        candidates, scores = _fit_candidates(pool, examples, folds, names, progress)
        calibrated = dict(zip(allowed, pool.map(calibrate, allowed.values()), strict=True))
    contenders = [MODEL, *(name for name in calibrated if name in members)]
    calibrated[MODEL] = min((calibrated[name] for name in contenders), key=lambda c: ladder_loss(c[1], hectares).sum())
    # The rates to beat are the held-out fires' own, so that a drift in sizes cannot pass for skill.
    base_rates = Calibration.fit(base, scores, hectares, [])
    calibrated = {BASE_RATES: (base_rates, SizeCurves(base, base_rates.log_odds(base, scores))), **calibrated}
    calibrations = {name: calibration for name, (calibration, _) in calibrated.items()}
    return Blends(candidates, calibrations, {name: curves for name, (_, curves) in calibrated.items()})


def _fit_candidates(
    pool: ThreadPoolExecutor, examples: Examples, folds: Sequence[Fold], names: list[str], progress: Progress | None
) -> tuple[dict[str, Candidate], Floats]:
    """Fit each candidate to all fires, and give its scores for each fold's held-out fires."""
    subsets = [replace(examples, values=examples.values[rows], hectares=examples.hectares[rows]) for rows, _ in folds]

    def held_out_scores(name: str, subset: Examples, fold: Fold) -> Floats:
        return FAMILIES[name].fit(subset).score(examples.values[fold.test])

    final = {name: pool.submit(FAMILIES[name].fit, examples) for name in names}
    held_out = [
        [pool.submit(held_out_scores, name, *each) for name in names] for each in zip(subsets, folds, strict=True)
    ]
    tasks = [*final.values(), *(task for fold in held_out for task in fold)]
    try:
        for done, task in enumerate(tasks, start=1):
            task.result()
            if progress:
                progress(done, len(tasks) + 1)
    except BaseException:
        pool.shutdown(cancel_futures=True)
        raise
    scores = np.concatenate([np.column_stack([task.result() for task in fold]) for fold in held_out])
    return {name: task.result() for name, task in final.items()}, scores
