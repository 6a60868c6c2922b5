"""Turning candidates' scores into chances, from fires that the candidates did not see and nobody balanced."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from emberwatch.scoring.sizes import Floats, log_loss
from emberwatch.size.distribution import BaseRates, to_chance

# Penalties, in units of summed log loss, on the weights of standardised scores.
_SMOOTHNESS = 200.0  # neighbouring sizes weigh a candidate alike, which lends the rare large sizes strength
_SHRINKAGE = 0.3
_ENTRY_COST = 1.0  # a candidate that adds nothing gets exactly no weight
_LEAST_SHARE = 0.08  # of the whole weight; a candidate with less is dropped
_LEAST_SPREAD = 0.3  # a score that hardly varied in the folds must not be magnified once it does
_SHIFT_SHRINKAGE = 0.05


@dataclass(frozen=True)
class Calibration:
    """A logistic regression for each anchor size, on the candidates' scores. No weight is negative."""

    shifts: Floats  # (anchors,), added to the base rates' log odds
    weights: Floats  # (candidates, anchors)

    def log_odds(self, base: BaseRates, scores: Floats) -> Floats:
        """Each fire's log odds of passing each anchor. Sorting repairs the rare crossing."""
        return -np.sort(-(base.log_odds(base.anchors) + self.shifts + scores @ self.weights), axis=1)

    @classmethod
    def none(cls, base: BaseRates, candidates: int) -> Self:
        """The base rates, whatever the scores."""
        return cls(np.zeros(base.anchors.size), np.zeros((candidates, base.anchors.size)))

    @classmethod
    def fit(cls, base: BaseRates, scores: Floats, hectares: Floats, allowed: list[int]) -> Self:
        """Weigh the `allowed` columns of held-out scores."""
        from scipy.optimize import minimize

        centre, spread = scores[:, allowed].mean(axis=0), np.maximum(scores[:, allowed].std(axis=0), _LEAST_SPREAD)
        design = np.column_stack([np.ones(len(scores)), (scores[:, allowed] - centre) / spread])
        passed, usual = hectares[:, None] > base.anchors, base.log_odds(base.anchors)
        shape = (design.shape[1], usual.size)
        steps = np.diff(np.eye(usual.size), axis=1)
        penalty = _SMOOTHNESS * steps @ steps.T + _SHRINKAGE * np.eye(usual.size)
        pace = np.sqrt(len(scores) * to_chance(usual) * to_chance(-usual) + _SMOOTHNESS)  # evens out the curvature

        def loss(flat: Floats) -> tuple[float, Floats]:
            terms = flat.reshape(shape) / pace
            log_odds = usual + design @ terms
            pull = np.vstack([_SHIFT_SHRINKAGE * terms[0], terms[1:] @ penalty])
            slope = design.T @ (to_chance(log_odds) - passed) + pull
            slope[1:] += _ENTRY_COST
            total = log_loss(passed, log_odds).sum() + (pull * terms).sum() / 2 + _ENTRY_COST * terms[1:].sum()
            return total, (slope / pace).ravel()

        bounds = [(None, None)] * usual.size + [(0, None)] * (len(allowed) * usual.size)
        found = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
        terms, weights = found.x.reshape(shape) / pace, np.zeros((scores.shape[1], usual.size))
        strength = terms[1:].mean(axis=1)
        if (strength < _LEAST_SHARE * strength.sum()).any():
            strong = np.compress(strength >= _LEAST_SHARE * strength.sum(), allowed).tolist()
            return cls.fit(base, scores, hectares, strong)
        weights[allowed] = terms[1:] / spread[:, None]
        return cls(terms[0] - centre @ weights[allowed], weights)
