"""The methods that are compared, and the paper's two metrics."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier

from emberwatch.rating.raffia import RaffiaClassifier
from emberwatch.scoring.classes import CLASS_COUNT


class PolynomialRating:
    """LSFR (eq. 10): least squares on each scaled input's powers 1 to 4 and an intercept, rounded to a class."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from inputs and their classes, 1 to 5."""
        self.low_, span = np.min(X, axis=0), np.ptp(X, axis=0)
        self.span_ = np.where(span > 0, span, 1.0)
        self.coefficients_ = np.linalg.lstsq(self._powers(X), np.asarray(y, float))[0]
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """Give the nearest class."""
        return np.rint(self._powers(X) @ self.coefficients_).clip(1, CLASS_COUNT).astype(np.int64)

    def _powers(self, X: ArrayLike) -> NDArray[np.float64]:
        scaled = (np.asarray(X, float) - self.low_) / self.span_
        square = scaled * scaled
        return np.column_stack([np.ones(len(scaled)), scaled, square, square * scaled, square * square])


def compared_methods(directions: Sequence[int], seed: int, *, threads: int = -1) -> dict[str, Any]:
    """Give the paper's three methods, RAFFIA with learned cuts, and a control that ignores the weather."""
    return {
        "raffia-published": RaffiaClassifier.published(directions=directions, random_state=seed),
        "lsfr": PolynomialRating(),
        "rf": RandomForestClassifier(100, n_jobs=threads, random_state=seed),
        "raffia": RaffiaClassifier(directions=directions),
        "commonest": DummyClassifier(),
    }


def precision_and_rmse(truth: NDArray[Any], rating: NDArray[Any]) -> tuple[float, float]:
    """Give the share of exact hits (eq. 8) and the root mean square error in classes (eq. 9).

    >>> precision_and_rmse(np.array([1, 2, 3, 4]), np.array([1, 2, 3, 2]))
    (0.75, 1.0)
    """
    error = rating.astype(float) - truth
    return float(np.mean(error == 0)), float(np.sqrt(np.mean(error**2)))
