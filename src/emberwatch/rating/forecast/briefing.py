"""A station's latest forecast in a few facts, for the terminal and the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from emberwatch.rating.forecast.critical import Summary, summarise_hours
from emberwatch.rating.summary import local_words
from emberwatch.site import DangerClass, Station

_CAUTIONS = {
    "unknown": "No forecast: the last reading cannot be rated. To see why, run: emberwatch clean",
    "warming-up": "The moisture codes are still warming up, so the true danger may be higher.",
    "estimated": "It starts from an estimated rating: an input is missing or doubtful.",
}


@dataclass(frozen=True)
class Briefing:
    """`hours` holds the forecast's rows, with `local` as the station's wall clock and `critical` as p4 + p5."""

    name: str
    issued: str
    summary: Summary
    lines: list[str]
    hours: pl.DataFrame


def brief(forecasts: pl.DataFrame, stations: Sequence[Station], classes: Sequence[DangerClass]) -> list[Briefing]:
    """Sum up each station's latest forecast in a table from `forecast`, the most dangerous first."""
    latest = forecasts.filter(pl.col("issued") == pl.col("issued").max().over("station"))
    by_station = latest.partition_by("station", as_dict=True)
    briefings = [_brief(by_station[each.id,], each, classes) for each in stations if (each.id,) in by_station]
    # No forecast comes straight after the critical classes: it is not safe.
    return sorted(briefings, key=lambda briefing: -(briefing.summary.peak or 3.5))


def _brief(hours: pl.DataFrame, station: Station, classes: Sequence[DangerClass]) -> Briefing:
    summary, zone = summarise_hours(hours["time"].dt.epoch("us"), hours["rating"].fill_null(0)), station.zone
    local: list[datetime] = [time.astimezone(zone).replace(tzinfo=None) for time in hours["time"]]
    hours = hours.with_columns(local=pl.Series(local), critical=pl.col("p4") + pl.col("p5"))
    lines = []
    if summary.peak_window is not None:
        peak, likeliest = classes[summary.peak - 1], hours.row(hours["critical"].arg_max() or 0, named=True)
        critical = "; ".join(window.describe(zone) for window in summary.windows)
        lines = [
            f"Peak: {summary.peak} {peak.name}, {summary.peak_window.describe(zone)}. {peak.action}".strip(),
            f"Critical hours (class 4 or 5): {critical or 'none expected in the hours forecast'}.",
        ]
        if likeliest["critical"] >= 0.05:
            lines.append(
                f"The chance of class 4 or 5 reaches {likeliest['critical']:.0%} on {likeliest['local']:%a at %H:%M}."
            )
        lines += [f"No forecast: {gap.describe(zone)}." for gap in summary.gaps]
    if caution := _CAUTIONS.get(hours["state"][0], "" if lines else "No forecast for this station."):
        lines.append(caution)
    return Briefing(station.name or station.id, local_words(hours["issued"][0], station), summary, lines, hours)
