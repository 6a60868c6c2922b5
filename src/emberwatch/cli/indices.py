"""`emberwatch indices`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from emberwatch.cli.index_options import IndexOptions, Systems, with_index_options
from emberwatch.cli.printing import TableOutput, emit, note, show_table
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options

if TYPE_CHECKING:
    import polars as pl

_TIMES_SHOWN = 3


@with_index_options
@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    index_options: IndexOptions,
    systems: Systems = None,
    daily_summary: Annotated[
        bool, typer.Option("--daily-summary", help="Give each day's peak of fwi-hourly, and its burning hours.")
    ] = False,
    max_temperature: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A daily file's highest temperature, in °C.")
    ] = None,
    snow_depth: Annotated[str | None, typer.Option(metavar="COLUMN", help="The snow's depth, in cm.")] = None,
    output: TableOutput = None,
) -> None:
    """Compute fire danger indices from a station's weather.

    Example: emberwatch indices ridge.csv --latitude 46.2 --longitude -77.4 --system fwi,mcarthur
    """
    from emberwatch.rating.indices import index_table, needs_of

    records = options.read(files, keep=list(filter(None, (max_temperature, snow_depth))), needs=needs_of(systems))
    table = index_table(
        [replace(record, station=index_options.applied_to(record.station)) for record in records],
        systems=systems,
        daily_summary=daily_summary,
        max_temperature=max_temperature,
        snow_depth=snow_depth,
        on_note=note,
    )
    emit(table, output, lambda: _show_latest(table))


def _show_latest(table: "pl.DataFrame") -> None:
    """Give each index a line and the last few times a column, which fits a terminal however many indices there are."""
    import polars as pl

    for (station,), rows in table.group_by("station", maintain_order=True):
        last = rows.tail(_TIMES_SHOWN)
        times = last["time"].dt.strftime("%Y-%m-%d" if last["time"].dtype == pl.Date else "%Y-%m-%d %H:%MZ")
        values = last.drop("station", "time").with_columns(pl.col(pl.Float64).round(1)).cast(pl.String)
        show_table(values.transpose(include_header=True, header_name=" ", column_names=times), title=station)
    note(f"The latest of {table.height:,} rows. Add -o FILE to keep them all.")
