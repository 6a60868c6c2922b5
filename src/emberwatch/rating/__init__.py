"""Fire danger ratings: the pipeline, the models that learn a site's classes, and the forecast."""

from emberwatch.lazy import getter

# Imported on first use: rating with a model must not pay for scikit-learn.
_HOMES = {
    "RaffiaClassifier": "raffia",
    "train_rating": "training",
}
__all__ = list(_HOMES)
__getattr__ = getter(__name__, _HOMES)
