"""emberwatch reproduce burned-area"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from emberwatch.cli.printing import JsonOutput, ReportOutput, note, progress, show_table


def command(
    fires: Annotated[
        Path, typer.Argument(metavar="CSV", exists=True, dir_okay=False, help="Fires with the Montesinho columns.")
    ],
    full: Annotated[
        bool, typer.Option("--full", help="Run the whole nested protocol of 20,100 networks. It can be resumed.")
    ] = False,
    checkpoints: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Keep finished folds here. With --full, the default is your cache folder."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the folds, the balancing and the weights.")] = 0,
    encoding: Annotated[str | None, typer.Option(help="The file's text encoding, if it is misread.")] = None,
    report: ReportOutput = None,
    as_json: JsonOutput = False,
) -> None:
    """Repeat the burned-area paper's Table 2, with controls and a verdict.

    Example: emberwatch reproduce burned-area forestfires.csv --report paper.html
    """
    from platformdirs import user_cache_path

    from emberwatch.papers.burned_area import FULL, QUICK, reproduce_burned_area

    if full:
        checkpoints = checkpoints or user_cache_path("emberwatch") / "burned-area"
        note(f"Finished folds are kept in {checkpoints}. If you stop, the same command goes on from there.")
    with progress("Cross-validating") as advance:
        reproduction = reproduce_burned_area(
            fires, FULL if full else QUICK, seed=seed, encoding=encoding, checkpoints=checkpoints, progress=advance
        )
    for message in reproduction.fires.notes:
        note(message)
    if resumed := reproduction.held_out.resumed_folds:
        note(f"Folds taken from an earlier run: {resumed}.")
    if report is not None:
        reproduction.write_report(report)
        note(f"Wrote {report}.")
    if as_json:
        typer.echo(json.dumps(reproduction.results, indent=2, allow_nan=False))
    else:
        _show(reproduction.results)


def _show(results: dict[str, Any]) -> None:
    import polars as pl

    from emberwatch.report.burned_area import METRIC_TITLES, error_table, overall_table, table_notes
    from emberwatch.scoring.verdict import Verdict

    for metric, title in METRIC_TITLES.items():
        show_table(pl.DataFrame(error_table(results, metric)), f"{title} (ha)")
    show_table(pl.DataFrame(overall_table(results)), "All fires together")
    typer.echo("\n".join(table_notes(results)))
    typer.echo(f"\n{Verdict(results['verdict']).words}. {results['explanation']}")
