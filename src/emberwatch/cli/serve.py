"""`emberwatch serve`."""

import logging
from typing import Annotated

import typer

from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    site: SiteFile = DEFAULT_SITE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. Put TLS in front of any other.")] = "127.0.0.1",
) -> None:
    """Run the service: take live readings, rate them, forecast and warn."""
    from emberwatch.site import load_site

    settings = load_site(site)
    from emberwatch.service.app import serve

    show_log()
    serve(settings, host=host, port=port)


def show_log() -> None:
    """Send the service's log to standard error. Libraries say less, as their details can hold secret URLs."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("emberwatch").setLevel(logging.INFO)
