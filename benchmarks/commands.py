"""Whole commands in new processes with warm compile caches: start-up, and growth at ten times the usual size."""

import sys
import tempfile
from pathlib import Path

import polars as pl
from timing import EMBERWATCH, compare, run_command

from emberwatch import examples, rate

PLACE = ("--latitude", 50.5, "--longitude", 8.55)


def weather(years: int) -> pl.DataFrame:
    """The bundled hours, repeated for as many years as are wanted, with the generic classes as computed labels."""
    hours = pl.concat([pl.read_csv(examples.STATION_FILE)] * (years // 3 + 1)).head(years * 8766)
    hours = hours.with_columns(
        time=pl.datetime(1990, 1, 1, time_zone="UTC") + pl.duration(hours=pl.int_range(pl.len()))
    )
    return hours.with_columns(rate(hours, examples.STATION)["rating"])


def start_up(folder: Path) -> None:
    year, out = folder / "1.csv", folder / "out.csv"
    light_s, _ = run_command(sys.executable, "-c", "import polars, typer", repeats=5)
    compare("--help", run_command(EMBERWATCH, "--help", repeats=5)[0], "importing polars and typer", light_s, 1)
    xclim_s, _ = run_command(sys.executable, "-c", "import xclim", repeats=3)
    for work, model in (("rate, one year", ()), ("rate --model, one year", ("--model", folder / "rating.ember"))):
        seconds, _ = run_command(EMBERWATCH, "rate", year, *PLACE, *model, "-o", out, repeats=4)
        compare(work, seconds, "importing xclim", xclim_s)


def growth(folder: Path) -> None:
    rating, forecast, out = folder / "rating.ember", folder / "forecast.ember", ("-o", folder / "out.csv")
    commands = {
        "train rating": ("--label", "rating", "-o", rating),
        "train forecast": ("-o", forecast),
        "clean": out,
        "indices": out,
        "rate": out,
        "rate --model": (rating, *out),
        "rate --report": (folder / "out.html", *out),
        "forecast --model": (forecast, *out),
    }
    print("| Command | 3 hourly years | 30 hourly years |\n|---|---|---|")
    for name, options in commands.items():
        small, large = (
            run_command(EMBERWATCH, *name.split(), *options, folder / f"{years}.csv", *PLACE, repeats=repeats)
            for years, repeats in ((3, 2), (30, 1))
        )
        print(f"| `{name}` | {small[0]:.1f} s, {small[1]:.0f} MB | {large[0]:.1f} s, {large[1]:.0f} MB |")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for years in (1, 3, 30):
            weather(years).write_csv(folder / f"{years}.csv")
        growth(folder)
        start_up(folder)


if __name__ == "__main__":
    main()
