"""`emberwatch backup`."""

from pathlib import Path
from typing import Annotated

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    file: Annotated[Path | None, typer.Argument(help="The file to write.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="The same as FILE.")] = None,
    site: SiteFile = DEFAULT_SITE,
) -> None:
    """Copy the database as it is at one moment, also while the service runs."""
    from emberwatch.site import load_site
    from emberwatch.store.copies import back_up

    destination = file or output
    if destination is None or (file and output):
        raise typer.BadParameter("name one file to write, as in: emberwatch backup copy.db")
    back_up(load_site(site), destination)
    note(f"Wrote {destination}.")
