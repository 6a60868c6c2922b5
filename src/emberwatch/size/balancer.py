"""The paper's data balancing (section 2.4)."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import validate_data

Seed = int | np.random.RandomState | None


def generator(random_state: Seed) -> np.random.Generator:
    """Turn scikit-learn's `random_state` into one of NumPy's faster generators."""
    seed = random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31)
    return np.random.default_rng(int(seed))


class IntervalBalancer(BaseEstimator):
    """Oversample so that every interval of the target holds about as many rows.

    It is a sampler for an imbalanced-learn pipeline, which balances the training rows only. Scale the features to
    [0, 1] first, as `noise` is in their units. A draw that lands in an empty interval yields no row.

    Parameters
    ----------
    intervals : how many equal parts the target's range is cut into (N_a).
    draws : how many times an interval is drawn (N_max).
    noise : the standard deviation of the Gaussian noise added to the features (sigma).
    exact_share : the chance that a row is copied without noise.

    Examples
    --------
    >>> X, y = IntervalBalancer(intervals=2, random_state=0).fit_resample([[0], [0], [0], [1]], [0, 0, 0, 1])
    >>> print(len(y), y.mean().round(1))
    20000 0.5
    """

    def __init__(
        self,
        *,
        intervals: int = 100,
        draws: int = 20_000,
        noise: float = 0.001,
        exact_share: float = 0.1,
        random_state: Seed = None,
    ) -> None:
        self.intervals = intervals
        self.draws = draws
        self.noise = noise
        self.exact_share = exact_share
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the input. `fit_resample` does the work."""
        validate_data(self, X, y, y_numeric=True)
        return self

    def fit_resample(self, X: Any, y: ArrayLike) -> tuple[Any, NDArray[Any]]:
        """Give the synthetic rows and their targets. `sample_indices_` tells which row each was made from."""
        features, targets = validate_data(self, X, y, dtype=(np.float64, np.float32), y_numeric=True)
        synthetic, self.sample_indices_ = self.draw(features, targets, generator(self.random_state))
        if hasattr(self, "feature_names_in_"):
            synthetic = type(X)(dict(zip(self.feature_names_in_, synthetic.T, strict=True)))
        return synthetic, targets[self.sample_indices_]

    def draw(
        self, features: NDArray[Any], targets: NDArray[Any], random: np.random.Generator
    ) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Run steps 1 to 5 on finite arrays. Give the synthetic features and the row that each came from."""
        check_scalar(self.intervals, "intervals", Integral, min_val=1)
        check_scalar(self.draws, "draws", Integral, min_val=1)
        check_scalar(self.noise, "noise", Real, min_val=0)
        check_scalar(self.exact_share, "exact_share", Real, min_val=0, max_val=1)

        by_size = np.argsort(targets, kind="stable")
        edges = np.linspace(float(targets.min()), float(targets.max()), self.intervals + 1)  # step 1
        ends = np.searchsorted(targets[by_size], edges[1:], side="right")
        counts = np.diff(ends, prepend=0)

        # A range of no width is one interval.
        drawn = random.integers(self.intervals if edges[0] < edges[-1] else 1, size=self.draws)  # steps 2 and 5
        drawn = drawn[counts[drawn] > 0]
        if not drawn.size:
            raise ValueError(f"All {self.draws} draws fell in empty intervals. Raise draws, or lower intervals.")
        sources = by_size[ends[drawn] - 1 - (random.random(len(drawn)) * counts[drawn]).astype(np.intp)]  # step 3

        synthetic = random.standard_normal((len(sources), features.shape[1]), dtype=features.dtype)  # step 4
        synthetic *= np.where(random.random((len(sources), 1)) < self.exact_share, 0, self.noise).astype(features.dtype)
        synthetic += features.take(sources, axis=0)
        return synthetic, sources

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
