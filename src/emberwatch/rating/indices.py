"""`indices`: from station files or tables to a table of fire danger indices."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from emberwatch.rating.rate import as_records
from emberwatch.site import Site, Station
from emberwatch.weather.frames import to_time_us
from emberwatch.weather.table import station_indices


def index_table(
    source: Any,
    station: Station | Site | None = None,
    *,
    systems: str | Sequence[str] | None = None,
    daily_summary: bool = False,
    on_note: Callable[[str], object] | None = None,
) -> pl.DataFrame:
    """Compute indices for some files, a polars or pandas frame, or what `read_station` returned.

    Gives `station`, `time`, a column for each index and `state`. Without `systems`, daily readings get the daily FWI
    System and others get FWI2025. `on_note` is told of anything that had to be assumed.
    """
    records = as_records(source, station)
    results = [station_indices(each.readings, each.station, systems, daily_summary=daily_summary) for each in records]
    if on_note is not None:
        for note in dict.fromkeys(note for _, notes in results for note in notes):
            on_note(note)
    tables = [table for table, _ in results]
    if len({table.schema["time"] for table in tables}) > 1:
        tables = [_dated_at_noon(table, each.station) for table, each in zip(tables, records, strict=True)]
    return pl.concat(tables, how="diagonal")


def _dated_at_noon(table: pl.DataFrame, station: Station) -> pl.DataFrame:
    return table.with_columns(pl.Series("time", to_time_us(table["time"], station)).cast(pl.Datetime("us", "UTC")))
