"""Folds that keep what a model is scored on apart from what it learns from."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Fold(NamedTuple):
    """Positions of the rows to train on, and of the rows to score."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


def later_folds(times: ArrayLike, count: int = 3, *, first_share: float = 0.4, gap: float = 0) -> list[Fold]:
    """Score up to `count` successive periods, each trained on everything more than `gap` before it.

    The first `first_share` of the rows is never scored. Rows of one time stay together, so few distinct times give
    fewer folds. Rows whose time is NaN always train.

    >>> [(fold.train.tolist(), fold.test.tolist()) for fold in later_folds([1, 1, 2, 3, 3], 2)]
    [([0, 1], [2]), ([0, 1, 2], [3, 4])]
    """
    times = np.asarray(times)
    known = np.sort(times[~np.isnan(times)])
    if not known.size:
        return []
    starts = known[(np.linspace(first_share, 1, count, endpoint=False) * known.size).astype(int)]
    edges = [*np.unique(starts[starts - gap > known[0]]), np.inf]
    return [
        Fold(np.flatnonzero(~(times >= start - gap)), np.flatnonzero((times >= start) & (times < end)))
        for start, end in pairwise(edges)
    ]


def blocked_folds(times: ArrayLike, count: int = 5, *, gap: float = 0) -> list[Fold]:
    """Score each of up to `count` unbroken periods, trained on the rows more than `gap` before or after it."""
    times = np.asarray(times)
    edges = [*np.unique(np.sort(times)[np.arange(count) * times.size // count]), np.inf] if times.size else []
    folds = (
        Fold(
            np.flatnonzero((times < start - gap) | (times >= end + gap)),
            np.flatnonzero((times >= start) & (times < end)),
        )
        for start, end in pairwise(edges)
    )
    return [fold for fold in folds if fold.train.size]


def shuffled_folds(groups: ArrayLike, count: int = 5, *, seed: int = 0) -> list[Fold]:
    """Deal rows at random into up to `count` folds, keeping the rows of one group together."""
    distinct, group = np.unique(np.asarray(groups), return_inverse=True)
    count = min(count, distinct.size)
    if count < 2:
        return []
    dealt = np.random.default_rng(seed).permutation(distinct.size)[group] % count
    return [Fold(np.flatnonzero(dealt != fold), np.flatnonzero(dealt == fold)) for fold in range(count)]
