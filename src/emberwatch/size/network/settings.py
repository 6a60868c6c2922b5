"""Checking the settings that the networks share."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from emberwatch.size.network.training import Objective


def checked_objective(estimator: Any, sparsity: float) -> Objective:
    """Refuse training settings that are out of range, by name, and give the objective that they describe."""
    for name in ("epochs", "batch_size"):
        check_scalar(getattr(estimator, name), name, Integral, min_val=1)
    objective = Objective(sparsity, estimator.sparsity_weight, estimator.l2_weight, estimator.learning_rate)
    check_scalar(sparsity, "sparsity", Real, min_val=0, max_val=1, include_boundaries="neither")
    check_scalar(objective.sparsity_weight, "sparsity_weight", Real, min_val=0)
    check_scalar(objective.l2_weight, "l2_weight", Real, min_val=0)
    check_scalar(objective.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither")
    if not np.isfinite(objective).all():
        raise ValueError(f"Every setting must be finite, got {objective}.")
    return objective
