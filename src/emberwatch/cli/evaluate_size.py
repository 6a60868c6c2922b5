"""Showing what `emberwatch evaluate` found for a size model."""

import json
from pathlib import Path
from typing import Any

import typer

from emberwatch.cli.printing import note, show_table


def show(result: dict[str, Any], report: Path | None = None, as_json: bool = False) -> None:
    """Print an evaluation, and write its page if asked."""
    import polars as pl

    from emberwatch.report.size import score_table, write_size_report

    if report is not None:
        write_size_report(result, report)
        note(f"Wrote {report}.")
    for line in result["notes"]:
        note(line)
    if as_json:
        typer.echo(json.dumps(result, indent=2, allow_nan=False))
        return
    if rows := score_table(result):
        show_table(pl.DataFrame(rows), f"{result['fires']:,} fires, with 95 % intervals")
    typer.echo(result["verdict_words"])
