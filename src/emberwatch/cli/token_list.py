"""`emberwatch token list`."""

from emberwatch.cli.printing import emit, show_table
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(site: SiteFile = DEFAULT_SITE) -> None:
    """List the tokens' names and roles."""
    import polars as pl

    from emberwatch.site import load_site
    from emberwatch.store.tokens import TokenEntry, list_tokens

    table = pl.DataFrame(list_tokens(load_site(site)), dict.fromkeys(TokenEntry._fields, pl.String), orient="row")
    emit(table, None, lambda: show_table(table))
