"""How large a fire may get: the burned-area paper's estimators, and the size model built on them."""

from importlib import import_module
from typing import Any

# Imported on first use: predicting from a stored model needs neither JAX nor scikit-learn.
_HOMES = {
    "IntervalBalancer": "balancer",
    "LogAreaScaler": "transform",
    "SparseAutoencoder": "autoencoder",
    "SparseNetworkRegressor": "network.regressor",
    "SizeModel": "model",
    "evaluate_size": "evaluation",
    "train_size": "training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'emberwatch.size' has no attribute {name!r}")
    return getattr(import_module(f"emberwatch.size.{_HOMES[name]}"), name)
