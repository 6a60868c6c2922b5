"""Fire danger ratings: the pipeline, the models that learn a site's classes, and the forecast."""

from importlib import import_module
from typing import Any

# Imported on first use: rating with a model must not pay for scikit-learn.
_HOMES = {
    "RaffiaClassifier": "raffia",
    "train_rating": "training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'emberwatch.rating' has no attribute {name!r}")
    return getattr(import_module(f"emberwatch.rating.{_HOMES[name]}"), name)
