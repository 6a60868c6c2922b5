"""`emberwatch rate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emberwatch.cli.printing import ReportOutput, TableOutput, emit, note
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options

if TYPE_CHECKING:
    from collections.abc import Sequence

    import polars as pl

    from emberwatch.site import DangerClass, Station

_TERMINAL_COLOURS = ("bright_black", "green", "blue", "yellow", 208, "red")


@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    model_file: Annotated[
        Path | None, typer.Option("--model", dir_okay=False, help="A model from `train rating`.")
    ] = None,
    weather: Annotated[bool, typer.Option("--with-weather", help="Add the checked weather and the codes.")] = False,
    report: ReportOutput = None,
    output: TableOutput = None,
) -> None:
    """Rate fire danger from 1 to 5 for every reading.

    Example: emberwatch rate ridge.dat --latitude 40.4 --longitude -117.6 --timezone -08:00 --wind-height 2
    """
    from emberwatch.models import load_model
    from emberwatch.rating.limits import GENERIC_NOTE
    from emberwatch.rating.rate import WEATHER_COLUMNS, classes_of, rate

    model = None if model_file is None else load_model(model_file, kind="rating")
    records = options.read(files, keep=model.factors if model else ())
    stations = [record.station for record in records]
    classes = classes_of(options.site)
    needs_weather = weather or report is not None or (output is None and sys.stdout.isatty())
    ratings = rate(records, model=model, classes=classes, weather=needs_weather)
    basis = model.summary() if model else GENERIC_NOTE
    note(basis)
    if unknown := ratings["rating"].null_count():
        note(f"{unknown:,} of {ratings.height:,} readings cannot be rated. To see why, run: emberwatch clean")
    if report is not None:
        from emberwatch.report.rating import write_rating_report

        write_rating_report(report, ratings, stations, classes=classes, basis=basis)
        note(f"Wrote {report}.")
    table = ratings if weather else ratings.drop(WEATHER_COLUMNS, strict=False)
    emit(table, output, lambda: _show(ratings, stations, classes))


def _show(ratings: "pl.DataFrame", stations: "Sequence[Station]", classes: "Sequence[DangerClass]") -> None:
    from emberwatch.rating.summary import summarise

    names = ["unknown", *(f"{number} {each.name}" for number, each in enumerate(classes, start=1))]
    by_station = ratings.partition_by("station", as_dict=True)
    for station in stations:
        summary = summarise(by_station[station.id,], station)
        latest, total = summary.latest, sum(summary.class_counts)
        rating = latest["rating"] or 0
        headline = typer.style(names[rating], fg=_TERMINAL_COLOURS[rating], bold=True)
        detail = f" ({latest['state']}, FWI {latest['fwi']:.1f})" if rating else ""
        typer.echo(f"\n{summary.name} at {summary.last}: {headline}{detail}")
        for line in filter(None, (latest.get("drivers"), summary.remark, rating and classes[rating - 1].action)):
            typer.echo(f"  {line}")
        typer.echo(f"\n  {total:,} readings since {summary.first}")
        for number in (5, 4, 3, 2, 1, 0):
            share = summary.class_counts[number] / total
            bar = typer.style("█" * round(40 * share), fg=_TERMINAL_COLOURS[number])
            typer.echo(f"  {names[number]:<{max(map(len, names))}} {share:6.1%} {bar}")
    note("\nAdd -o FILE for every row, or --report FILE.html for charts.")
