"""emberwatch clean"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emberwatch.cli.printing import ReportOutput, TableOutput, emit, note, show_table
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options

if TYPE_CHECKING:
    from emberwatch.readers.cleaning import Cleaned

_DUPLICATES_SHOWN = 5
_STATIONS_SHOWN = 10


@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    output: TableOutput = None,
    rows: Annotated[
        Path | None, typer.Option("--rows", dir_okay=False, help="Also write what became of each row to this table.")
    ] = None,
    report: ReportOutput = None,
) -> None:
    """Check station files, and write them in standard columns with a flag on every value.

    Example: emberwatch clean ridge.dat --timezone -08:00 --wind-height 2 -o ridge.csv
    """
    from contextlib import ExitStack

    from emberwatch.output import atomic_path, check_table_path, write_table
    from emberwatch.readers.cleaning import clean_records

    if rows is not None:
        check_table_path(rows)
    cleaned = clean_records(options.read(files, needs=()))
    _account(cleaned)
    with ExitStack() as drafts:  # so that no file appears unless all do
        if rows is not None:
            write_table(cleaned.rows(), drafts.enter_context(atomic_path(rows)))
        if report is not None:
            from emberwatch.report.clean import write_clean_report

            write_clean_report(cleaned, drafts.enter_context(atomic_path(report)))
        emit(cleaned.readings, output, lambda: _summarise(cleaned))


def _account(cleaned: "Cleaned") -> None:
    from emberwatch.weather.flags import FLAG_NAMES

    counts = cleaned.counts
    if counts["duplicate"]:
        duplicates = cleaned.rows(loaded=False).filter(status="duplicate").head(_DUPLICATES_SHOWN)
        for row in duplicates.iter_rows(named=True):
            note(f"{row['file']}, line {row['line']}: duplicate: {row['reason']}.")
    note(
        f"{sum(counts.values()):,} rows: " + ", ".join(f"{count:,} {status}" for status, count in counts.items()) + "."
    )
    stations = cleaned.coverage.partition_by("station")
    for variables in stations[:_STATIONS_SHOWN]:
        note(f"Coverage of {variables['station'][0]}:" if len(stations) > 1 else "Coverage:")
        for row in variables.iter_rows(named=True):
            flags = ", ".join(f"{row[flag]:,} {flag}" for flag in FLAG_NAMES[1:] if row[flag])
            note(f"  {row['variable']:18}{row['coverage_pct']:6.1f} %  {flags}".rstrip())
    if len(stations) > _STATIONS_SHOWN:
        note(f"--report shows all {len(stations):,} stations.")


def _summarise(cleaned: "Cleaned") -> None:
    from emberwatch.variables import COLUMNS

    readings = cleaned.readings
    show_table(readings[[name for name in ("station", "time", *COLUMNS) if name in readings.columns]].tail(10))
    note("The last readings. Add -o FILE to keep them all, with their flags.")
