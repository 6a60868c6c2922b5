"""`emberwatch token create`."""

from typing import Annotated, Literal

import typer

from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    name: Annotated[str, typer.Argument(help="Who or what will use it.")],
    role: Annotated[
        Literal["ingest", "viewer", "operator"], typer.Option(help="Send readings, read, or do everything.")
    ],
    site: SiteFile = DEFAULT_SITE,
    station: Annotated[
        list[str] | None, typer.Option(help="Limit an ingest token to this station. Repeatable.")
    ] = None,
) -> None:
    """Make an access token and print it. It cannot be shown again."""
    from emberwatch.site import load_site
    from emberwatch.store.tokens import create_token

    typer.echo(create_token(load_site(site), name, role, station or ()))
