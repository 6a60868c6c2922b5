"""`emberwatch train size`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from emberwatch.cli.printing import ModelOutput, note, progress
from emberwatch.cli.size import WeatherFiles, read_weather
from emberwatch.cli.station_options import StationOptions, with_station_options


@with_station_options
def command(
    fires: Annotated[Path, typer.Argument(metavar="FIRES", help="A table of past fires, a fire a row.")],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The final burned area.")],
    features: Annotated[str, typer.Option(metavar="A,B,...", help="Columns that are known when a fire starts.")],
    output: ModelOutput,
    options: StationOptions,
    date: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Dates or years. Dates add season and hour as features.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Train on the fires before this date.")] = None,
    method: Annotated[
        Literal["auto", "network"], typer.Option(help="Blend what validation supports, or use the paper's network.")
    ] = "auto",
    size_unit: Annotated[
        Literal["ha", "acres", "km2"] | None, typer.Option(help="The target's unit: hectares, unless its name says.")
    ] = None,
    allow_leak: Annotated[
        str, typer.Option(metavar="A,B,...", help="Confirm features that were refused as likely leaks.")
    ] = "",
    weather: WeatherFiles = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same model.")] = 0,
) -> None:
    """Learn from past fires how large a new one may get.

    Example: emberwatch train size fires.csv --target area --features temp,wind,fuel --date started -o size.ember
    """
    from emberwatch.readers import read_table
    from emberwatch.size.training import train_size

    table, records = read_table(fires, encoding=options.encoding), read_weather(weather, options)
    with progress("Training") as advance:
        model = train_size(
            table,
            target,
            _names(features),
            date=date,
            until=until,
            method=method,
            size_unit=size_unit,
            allow_leak=_names(allow_leak),
            weather=records,
            date_order=options.date_order,
            seed=seed,
            progress=advance,
        )
    model.save(output)
    note(model.summary())
    note(f"Wrote {output}.")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
