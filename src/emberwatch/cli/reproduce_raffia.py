"""`emberwatch reproduce raffia`."""

import json
from typing import Annotated, Any

import typer

from emberwatch.cli.printing import JsonOutput, ReportOutput, note, progress, show_table
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options
from emberwatch.cli.train_rating import Factors


@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    label: Annotated[str, typer.Option(metavar="COLUMN", help="Classes 1-5 or their names.")],
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Where the later period begins.")] = None,
    factors: Factors = None,
    wind_components: Annotated[
        str, typer.Option(metavar="UX,UY", help="Take the larger of two columns in m/s as the wind, as the paper does.")
    ] = "",
    runs: Annotated[int, typer.Option(min=1, help="The number of runs to average.")] = 50,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of the splits and the models.")] = 0,
    report: ReportOutput = None,
    as_json: JsonOutput = False,
) -> None:
    """Repeat the RAFFIA paper's experiments on a labelled record, under a random and a later-period split.

    Example: emberwatch reproduce raffia ridge.csv --label rating --latitude 40.4 --longitude -117.6 --report R.html
    """
    from emberwatch.papers.raffia.experiment import reading_options, reproduce_raffia
    from emberwatch.report.raffia import write_raffia_report

    components = [name.strip() for name in wind_components.split(",") if name.strip()]
    records = options.read(files, **reading_options(label, factors or (), components))
    with progress("Running the experiments") as advance:
        results = reproduce_raffia(
            records,
            options.site,
            label=label,
            until=until,
            factors=factors or (),
            wind_components=components,
            runs=runs,
            seed=seed,
            progress=advance,
        )
    if report is not None:
        write_raffia_report(report, results)
        note(f"Wrote {report}.")
    if as_json:
        typer.echo(json.dumps(results, indent=2, allow_nan=False))
    else:
        _show(results)


def _show(results: dict[str, Any]) -> None:
    import polars as pl

    from emberwatch.report.raffia import METHODS, SPLITS, SWEEPS, comparison_rows, findings, split_title, sweep_rows

    for sweep, title in SWEEPS.items():
        show_table(pl.DataFrame(sweep_rows(results, sweep)), title)
    for split in SPLITS:
        show_table(pl.DataFrame(comparison_rows(results, split)), split_title(results, split))
    times = (f"{METHODS[name]} {1000 * each[-1]:,.1f} ms" for name, each in results["prediction"]["seconds"].items())
    typer.echo(f"100 predictions, one at a time: {'; '.join(times)}.\n")
    typer.echo("\n".join([*findings(results), *results["notes"]]))
