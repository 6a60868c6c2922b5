"""Showing a score with its interval, as `Estimate.to_dict` gives it."""

from collections.abc import Sequence
from typing import Any

from emberwatch.report.charts import Figure


def with_interval(estimate: dict[str, Any], style: str) -> str:
    """Write a score for a table's cell.

    >>> with_interval({"value": 0.5, "low": 0.4, "high": 0.62}, ".0%")
    '50% (40% to 62%)'
    """
    if estimate["value"] is None:
        return "–"
    value, low, high = (format(estimate[part], style) for part in ("value", "low", "high"))
    return value if low == high else f"{value} ({low} to {high})"


def error_bars(estimates: Sequence[dict[str, Any]]) -> Figure:
    """A trace's `error_y`."""
    above, below = ([abs((e[end] or 0) - (e["value"] or 0)) for e in estimates] for end in ("high", "low"))
    return {"array": above, "arrayminus": below, "thickness": 1.2, "width": 3}
