"""`emberwatch evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from emberwatch.cli.printing import JsonOutput, ReportOutput, note, show_table
from emberwatch.cli.size import Sizes, WeatherFiles, parse_sizes, read_weather
from emberwatch.cli.station_options import StationOptions, with_station_options
from emberwatch.cli.train_rating import DailyLabels

_SHOWN_LEADS = ("+1 h", "+3 h", "+6 h", "+12 h", "+24 h")


@with_station_options
def command(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A rating, forecast or size model.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Station files, or fires for a size model.")],
    options: StationOptions,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Score from this date on.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The true classes, if not in the rating model's own column.")
    ] = None,
    daily_labels: DailyLabels = None,
    over: Sizes = "10,100",
    weather: WeatherFiles = None,
    report: ReportOutput = None,
    as_json: JsonOutput = False,
) -> None:
    """Score a model on data that it did not learn from, beside simple baselines, and say whether it has skill.

    Example: emberwatch evaluate rating.ember ridge.csv --site site.toml --since 2025-01-01 --report scores.html
    """
    from emberwatch.models import load_model

    model = load_model(model_file)
    if model.kind == "size":
        from emberwatch.cli.evaluate_size import show
        from emberwatch.readers import read_table
        from emberwatch.size.evaluation import evaluate_size

        tables, records = (
            [read_table(file, encoding=options.encoding) for file in files],
            read_weather(weather, options),
        )
        result = evaluate_size(
            model, tables, since=since, over=parse_sizes(over), weather=records, date_order=options.date_order
        )
        return show(result, report=report, as_json=as_json)

    from emberwatch.errors import InputError
    from emberwatch.rating.evaluation import evaluate_forecast, evaluate_rating
    from emberwatch.rating.evaluation.ratings import label_column
    from emberwatch.rating.rate import classes_of

    if weather:
        raise InputError(
            "--weather serves size models here.", fix="To replay weather, use: forecast --hindcast --weather"
        )
    classes = classes_of(options.site)
    if model.kind == "forecast":
        if label or daily_labels:
            raise InputError("A forecast is scored against the ratings that followed.", fix="Leave the labels out.")
        result = evaluate_forecast(model, options.read(files, keep=model.rater.factors), since=since)
    else:
        label = label_column(model, label)
        records = options.read(files, keep=model.factors if daily_labels else (label, *model.factors))
        result = evaluate_rating(model, records, since=since, label=label, daily_labels=daily_labels, classes=classes)
    if report is not None:
        from emberwatch.report.evaluation import write_evaluation_report

        write_evaluation_report(result, report, classes)
        note(f"Wrote {report}.")
    for line in result["notes"]:
        note(line)
    return typer.echo(json.dumps(result, indent=2, allow_nan=False)) if as_json else _show(result)


def _show(result: dict[str, Any]) -> None:
    import polars as pl

    from emberwatch.report.evaluation import lead_table, score_table

    scores = pl.DataFrame(score_table(result)).select(pl.all().str.replace(r" \(.*", ""))
    show_table(scores, f"{result['rows']:,} rows, {result['first']} to {result['last']}")
    if leads := [row for row in lead_table(result) if row["Lead"] in _SHOWN_LEADS]:
        show_table(pl.DataFrame(leads), "Against the better baseline, with 95 % intervals")
    typer.echo(result["verdict_words"])
