"""emberwatch send-test"""

from typing import Annotated

import typer

from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    names: Annotated[list[str] | None, typer.Argument(metavar="[RECIPIENT]...", help="All, if none is named.")] = None,
    site: SiteFile = DEFAULT_SITE,
) -> None:
    """Send a test message to the site's recipients. Exits 1 if any of them did not get it."""
    from emberwatch.service.warnings.sending import send_test_message
    from emberwatch.site import load_site

    outcomes = send_test_message(load_site(site), names or ())
    for name, error in outcomes.items():
        typer.echo(f"{name}: not sent. {error}" if error else f"{name}: sent.")
    raise typer.Exit(1 if any(outcomes.values()) else 0)
