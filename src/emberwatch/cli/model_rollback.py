"""`emberwatch model rollback`."""

from typing import Annotated, Literal

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    kind: Annotated[Literal["rating", "forecast", "size"], typer.Argument()] = "rating", site: SiteFile = DEFAULT_SITE
) -> None:
    """Go back to the previous rating (the default), forecast or size model, or to none."""
    from emberwatch.site import load_site
    from emberwatch.store.models import roll_back_model

    entry = roll_back_model(load_site(site), kind)
    note(
        f"The site's {kind} model is {entry.name} again, number {entry.id}."
        if entry
        else f"The site now has no {kind} model."
    )
