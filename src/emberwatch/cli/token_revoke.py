"""`emberwatch token revoke`."""

from typing import Annotated

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(name: Annotated[str, typer.Argument(help="The token's name.")], site: SiteFile = DEFAULT_SITE) -> None:
    """End a token, and sign out every browser that used it."""
    from emberwatch.site import load_site
    from emberwatch.store.tokens import revoke_token

    revoke_token(load_site(site), name)
    note(f"Revoked {name}.")
