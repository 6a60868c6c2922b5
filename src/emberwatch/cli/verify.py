"""`emberwatch verify`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from emberwatch.cli.printing import JsonOutput, ReportOutput, TableOutput, emit, note, show_table
from emberwatch.errors import InputError

_SHOWN_FIRES = 10


def command(
    ratings: Annotated[Path, typer.Argument(metavar="RATINGS", help="What `rate` wrote, or any dated index.")],
    fires: Annotated[Path, typer.Option("--fires", metavar="FIRES", help="A table of past fires, a fire a row.")],
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The index to check, if not `rating`.")] = None,
    limits: Annotated[
        str | None, typer.Option(metavar="A,B,C,D", help="Where its classes 2 to 5 start. Default: its percentiles.")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="COLUMN", help="The ratings' time, if that is unclear.")] = None,
    fire_date: Annotated[str | None, typer.Option(metavar="COLUMN", help="The day that each fire started.")] = None,
    fire_size: Annotated[str | None, typer.Option(metavar="COLUMN", help="Each fire's size, in any unit.")] = None,
    large: Annotated[
        float | None, typer.Option(metavar="SIZE", help="The least size of a large fire. Default: the largest 5 %.")
    ] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help="The zone whose days count.")] = None,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="For dates like 6/10/11.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The files' text encoding.")] = None,
    report: ReportOutput = None,
    as_json: JsonOutput = False,
    output: TableOutput = None,
) -> None:
    """Check whether fires fell on the days rated high.

    Example: emberwatch verify ratings.csv --fires fires.csv --timezone Europe/Lisbon --report verified.html
    """
    import polars as pl

    from emberwatch.rating.verify import verify
    from emberwatch.readers import read_table
    from emberwatch.report.verify import missed_words, write_verification_report

    result = verify(
        read_table(ratings, encoding=encoding),
        read_table(fires, encoding=encoding),
        column=column,
        limits=None if limits is None else _numbers(limits),
        time=time,
        fire_date=fire_date,
        fire_size=fire_size,
        large=large,
        timezone=timezone,
        date_order=date_order,
    )
    if report is not None:
        write_verification_report(result, report)
        note(f"Wrote {report}.")
    for line in (*result["notes"], result["verdict_words"], missed_words(result)):
        note(line)
    if as_json:
        typer.echo(json.dumps(result, indent=2, allow_nan=False))
    if output is not None or not as_json:
        emit(pl.DataFrame(result["classes"]), output, lambda: _show(result))


def _numbers(text: str) -> list[float]:
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise InputError(f'"{text}" is not a list of numbers.', fix="For example: --limits 10,20,35,50") from None


def _show(result: dict[str, Any]) -> None:
    import polars as pl

    from emberwatch.report.verify import class_table, missed_table

    show_table(pl.DataFrame(class_table(result)), f"{result['column']}, {result['first']} to {result['last']}")
    if missed := missed_table(result)[:_SHOWN_FIRES]:
        show_table(pl.DataFrame(missed), "The largest fires on low days")
