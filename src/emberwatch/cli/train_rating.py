"""`emberwatch train rating`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from emberwatch.cli.printing import ModelOutput, note
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options

Factors = Annotated[
    list[str] | None,
    typer.Option(
        "--factor",
        metavar="NAME=DIRECTION",
        help="A further column or station setting and its direction of danger: slope=+, road_km=-, "
        "words from safest to worst (aspect=north,east,south) or on Saaty's 1-9 scale (aspect=north:1,south:9).",
    ),
]
DailyLabels = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A table of `date` and the label, for every hour of that day.")
]


@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    output: ModelOutput,
    label: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Classes 1-5 or their names. Without it, limits are fitted to the climate."
        ),
    ] = None,
    method: Annotated[
        Literal["auto", "raffia", "raffia-published"],
        typer.Option(help="The local model with memory, RAFFIA with learned cuts, or RAFFIA as published."),
    ] = "auto",
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Train on the rows before this date.")] = None,
    indices: Annotated[
        list[str] | None,
        typer.Option("--index", metavar="NAME", help="An index as a further input, or without labels as the basis."),
    ] = None,
    factors: Factors = None,
    daily_labels: DailyLabels = None,
) -> None:
    """Fit the five classes to your site, from labels or from its climate.

    Example: emberwatch train rating ridge.csv --label rating --latitude 40.4 --longitude -117.6 -o ridge.ember
    """
    from emberwatch.rating.examples import columns_to_keep
    from emberwatch.rating.training import train_rating

    model = train_rating(
        options.read(files, keep=columns_to_keep(None if daily_labels else label, factors or ())),
        options.site,
        label=label,
        method=method,
        until=until,
        indices=[name for listed in indices or () for name in listed.split(",")],
        factors=factors or (),
        daily_labels=daily_labels,
    )
    model.save(output)
    note(model.summary())
    note(f"Wrote {output}.")
