"""How large a fire may get: the burned-area paper's estimators, and the size model built on them."""

from emberwatch.lazy import getter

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
__getattr__ = getter(__name__, _HOMES)
