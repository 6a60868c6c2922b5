"""`emberwatch model use`."""

from pathlib import Path
from typing import Annotated

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    model: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A rating, forecast or size model.")],
    site: SiteFile = DEFAULT_SITE,
) -> None:
    """Put a model to use in place of the present one of its kind. A running service takes it up by itself."""
    from emberwatch.site import load_site
    from emberwatch.store.models import use_model

    entry = use_model(load_site(site), model)
    note(f"{entry.summary}\n{entry.name} is now the site's {entry.kind} model, number {entry.id}.")
