"""`evaluate`: a rating or forecast model's scores on later data, beside simple baselines."""

from emberwatch.rating.evaluation.forecasts import evaluate_forecast
from emberwatch.rating.evaluation.ratings import evaluate_rating

__all__ = ["evaluate_forecast", "evaluate_rating"]
