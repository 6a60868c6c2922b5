"""`emberwatch demo`."""

from typing import Annotated

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.serve import show_log


def command(port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000) -> None:
    """See the whole product, replaying a real dry spell. It needs no settings and no network."""
    from emberwatch.service.demo.run import run_demo

    show_log()
    run_demo(port, _show_link)


def _show_link(link: str) -> None:
    note("\nOpen this link to sign in. Press Ctrl+C to stop.\n")
    typer.echo(link)
    note("")
