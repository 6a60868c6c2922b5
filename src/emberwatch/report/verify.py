"""The page that shows whether fires fell on the days rated high."""

from os import PathLike
from typing import Any

from emberwatch.report.charts import Figure, text
from emberwatch.report.estimates import with_interval
from emberwatch.report.page import render_page, write_page
from emberwatch.site.classes import CLASS_COLOURS

Result = dict[str, Any]

_COUNTS = {"days": "Days", "fires": "Fires", "large_fires": "Large fires", "area": "Area burned"}
_AUC = {
    "fire_days": "Days with a fire",
    "within_months": "The same, within a month",
    "large_fire_days": "Days with a large fire",
}


def write_verification_report(result: Result, path: str | PathLike[str]) -> None:
    """Write what `verify` returned as one self-contained page."""
    html = render_page(
        "verify.html",
        title=f"Did fires fall on the days that {result['column']} marked?",
        result=result,
        table=class_table(result),
        missed=missed_table(result),
        missed_words=missed_words(result),
        auc={words: with_interval(result["auc"][key], ".2f") for key, words in _AUC.items()},
        shares=_shares(result),
        rates=_rates(result),
    )
    write_page(path, html)


def class_table(result: Result) -> list[dict[str, str]]:
    """A row for each class."""
    totals = _totals(result)
    return [
        {"Class": _name(row)}
        | {
            _COUNTS[key]: f"{row[key]:,.{0 if total >= 100 or key != 'area' else 2}f} ({row[key] / total:.1%})"
            for key, total in totals.items()
        }
        | {"Fires a day": f"{row['fires'] / row['days']:.2f}" if row["days"] else "–"}
        for row in result["classes"]
    ]


def missed_table(result: Result) -> list[dict[str, str]]:
    """A row for each of the largest fires that fell on a day of class 1 or 2."""
    return [
        {
            "Day": fire["day"],
            "Size": f"{fire['size']:,.7g}",
            "Class": _name(result["classes"][fire["class"] - 1]),
            **({"Index": f"{fire['value']:.4g}"} if result["limits"] else {}),
            "Line in the fire table": str(fire["line"]),
        }
        for fire in result["large_fires_on_low_days"]["largest"]
    ]


def missed_words(result: Result) -> str:
    """How many large fires fell on low days."""
    if result["large"] is None:
        return "Without sizes, large fires cannot be told from small ones."
    large = sum(row["large_fires"] for row in result["classes"])
    return (
        f"{result['large_fires_on_low_days']['count']:,} of the {large:,} large fires "
        f"({result['size_column']} {result['large']:,.7g} or more) fell on days of class 1 or 2."
    )


def _totals(result: Result) -> dict[str, float]:
    return {key: total for key in _COUNTS if (total := sum(row[key] for row in result["classes"]))}


def _name(row: Result) -> str:
    return f"{row['class']} {row['name']}"


def _shares(result: Result) -> Figure:
    totals = _totals(result)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": text(_name(row)),
            "y": [_COUNTS[key] for key in totals],
            "x": [row[key] / total for key, total in totals.items()],
            "marker": {"color": colour},
        }
        for row, colour in zip(result["classes"], CLASS_COLOURS, strict=True)
    ]
    axes = {"xaxis": {"tickformat": ".0%", "range": [0, 1]}, "yaxis": {"autorange": "reversed"}}
    return {"data": bars, "layout": axes | {"barmode": "stack", "legend": {"traceorder": "normal"}}}


def _rates(result: Result) -> Figure:
    bars = {
        "type": "bar",
        "x": [text(_name(row)).replace(" ", "<br>") for row in result["classes"]],
        "y": [row["fire_days"] / row["days"] if row["days"] else None for row in result["classes"]],
        "marker": {"color": CLASS_COLOURS},
    }
    return {"data": [bars], "layout": {"yaxis": {"tickformat": ".0%", "title": {"text": "Days with a fire"}}}}
