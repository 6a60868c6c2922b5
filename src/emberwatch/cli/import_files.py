"""`emberwatch import`."""

from pathlib import Path
from typing import Annotated

import typer

from emberwatch.cli.printing import note, progress
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    files: Annotated[list[Path], typer.Argument(exists=True, metavar="FILE...", help="Station files.")],
    site: SiteFile = DEFAULT_SITE,
    station: Annotated[str | None, typer.Option(help="Whose files these are, if they do not say.")] = None,
) -> None:
    """Store station files in the site's database, and rate them."""
    from emberwatch.site import load_site
    from emberwatch.store.files import import_files

    with progress("Importing") as report:
        imported = import_files(load_site(site), files, station, progress=report)
    for each in imported:
        for remark in each.notes:
            note(remark)
        note(
            f"{each.station}: {each.new:,} new readings, {each.repeated:,} already stored, {each.rejected:,} rejected."
        )
    if any(each.rejected for each in imported):
        note("To see what was rejected and why, run: emberwatch export rejects")
