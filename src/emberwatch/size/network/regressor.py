"""The paper's whole method as one scikit-learn regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from emberwatch.size.balancer import IntervalBalancer, Seed, generator
from emberwatch.size.network.forward import TrainedNetwork
from emberwatch.size.network.training import Objective, glorot_layers, plan_lesson, train
from emberwatch.size.transform import to_unit_scale


class SparseNetworkRegressor(RegressorMixin, BaseEstimator):
    """Scale, balance, train the sparse network, and predict hectares."""

    def __init__(
        self, *, sparsity: float = 0.08, epochs: int = 20, batch_size: int = 256, random_state: Seed = None
    ) -> None:
        self.sparsity = sparsity
        self.epochs = epochs
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, hectares = validate_data(self, X, y, dtype=float, y_numeric=True)
        random = generator(self.random_state)
        low, span = features.min(axis=0), np.ptp(features, axis=0)
        scale = 1 / np.where(span > 0, span, np.inf)
        log_span = float(np.log1p(hectares.max()))
        targets = to_unit_scale(hectares, log_span)
        inputs, sources = IntervalBalancer().draw(((features - low) * scale).astype("f4"), targets, random)
        lesson = plan_lesson(
            inputs,
            targets[sources, None],
            epochs=self.epochs,
            batch_size=self.batch_size,
            random=random,
            capacity=20_000,
        )
        layers = train(
            glorot_layers((len(low), 100, 50, 6, 1), random), lesson, Objective(self.sparsity, 1.0, 1e-7, 1e-3)
        )
        self.network_ = TrainedNetwork(layers, low, scale, log_span)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.network_.predict(validate_data(self, X, dtype=float, reset=False))
