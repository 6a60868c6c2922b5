"""`emberwatch train forecast`."""

from pathlib import Path
from typing import Annotated

import typer

from emberwatch.cli.printing import ModelOutput, note
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options


@with_station_options
def command(
    files: StationFiles,
    output: ModelOutput,
    options: StationOptions,
    model_file: Annotated[
        Path | None,
        typer.Option("--model", dir_okay=False, help="The rating model to forecast. Without one, generic FWI limits."),
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Train on the hours before this date.")] = None,
) -> None:
    """Learn to forecast the next 24 hours' danger from a station's own history.

    Example: emberwatch train forecast ridge.csv --site site.toml --model rating.ember -o forecast.ember
    """
    from emberwatch.models import load_model
    from emberwatch.rating.forecast.training import train_forecast

    rater = None if model_file is None else load_model(model_file, kind="rating")
    records = options.read(files, keep=rater.factors if rater else ())
    model = train_forecast(records, model=rater, until=until)
    model.save(output)
    note(model.summary())
    note(f"Wrote {output}.")
