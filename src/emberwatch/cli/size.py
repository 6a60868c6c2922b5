"""`emberwatch size`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emberwatch.cli.printing import TableOutput, emit, note, show_table
from emberwatch.cli.station_options import StationOptions, with_station_options
from emberwatch.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from emberwatch.readers import StationRecord

WeatherFiles = Annotated[
    list[Path] | None,
    typer.Option("--weather", metavar="FILE", help="A station's record, for features that the fires lack. Repeatable."),
]
Sizes = Annotated[str, typer.Option("--over", metavar="HA,...", help="The sizes to give the chance of passing.")]

_SHOWN_FIRES = 20


@with_station_options
def command(
    fires: Annotated[Path, typer.Argument(metavar="FIRES", help="A table with the model's features, a fire a row.")],
    model_file: Annotated[Path, typer.Option("--model", help="A model from `train size`.")],
    options: StationOptions,
    over: Sizes = "10,100",
    weather: WeatherFiles = None,
    output: TableOutput = None,
) -> None:
    """Predict how large fires may get: a median, an 80 % range and the chance of passing each size.

    Example: emberwatch size new-fires.csv --model size.ember --over 10,100
    """
    from emberwatch.models import load_model
    from emberwatch.readers import read_table
    from emberwatch.size.fires import reading_notes

    model, table = load_model(model_file, kind="size"), read_table(fires, encoding=options.encoding)
    predicted = model.predict(
        table, parse_sizes(over), weather=read_weather(weather, options), date_order=options.date_order
    )
    for line in (*reading_notes(table), model.verdict_words):
        note(line)
    if doubtful := predicted["notes"].count():
        note(f"{doubtful:,} of {predicted.height:,} fires have missing or unfamiliar inputs: see `notes`.")
    emit(predicted, output, lambda: _summarise(predicted, table.lines.tolist()))


def parse_sizes(text: str) -> list[float]:
    """Read "10,100"."""
    try:
        return [float(size) for size in text.split(",")]
    except ValueError:
        raise InputError(f'"{text}" is not a list of hectares.', fix="For example: --over 10,100") from None


def read_weather(files: list[Path] | None, options: StationOptions) -> "list[StationRecord]":
    """Read the records that --weather names, if any."""
    return options.read(files) if files else []


def _summarise(predicted: "pl.DataFrame", lines: list[int]) -> None:
    import polars as pl

    added = predicted.columns[predicted.columns.index("median_ha") :]
    chances = [name for name in added if name.startswith("p_over_")]
    shown = predicted.with_columns(line=pl.Series(lines)).sort(chances[-1], descending=True, maintain_order=True)
    rows = [
        {
            "line": fire["line"],
            "median ha": f"{fire['median_ha']:,.6g}",
            "80 % range": f"{fire['low_ha']:,.6g} to {fire['high_ha']:,.6g}",
            **{name[2:].replace("_", " "): f"{fire[name]:.1%}" if fire[name] >= 0.001 else "<0.1%" for name in chances},
            "why": "; ".join(filter(None, (fire["drivers"], fire["notes"]))),
        }
        for fire in shown.head(_SHOWN_FIRES).iter_rows(named=True)
    ]
    show_table(pl.DataFrame(rows), "Fires, the likeliest to grow large first")
    if predicted.height > _SHOWN_FIRES:
        note(f"{_SHOWN_FIRES} of {predicted.height:,} fires. Add -o FILE to keep them all.")
