"""The experiments of "RAFFIA: Short-term Forest Fire Danger Rating Prediction via Multiclass Logistic Regression"."""

from emberwatch.papers.raffia.experiment import reproduce_raffia
from emberwatch.papers.raffia.methods import PolynomialRating

__all__ = ["PolynomialRating", "reproduce_raffia"]
