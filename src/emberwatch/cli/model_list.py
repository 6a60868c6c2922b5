"""`emberwatch model list`."""

from emberwatch.cli.printing import emit, show_table
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(site: SiteFile = DEFAULT_SITE) -> None:
    """List the models that the site uses and has used."""
    import polars as pl

    from emberwatch.site import load_site
    from emberwatch.store.models import model_history
    from emberwatch.store.times import to_iso

    rows = [
        (each.id, each.kind, each.name, each.in_use, to_iso(each.added_us), to_iso(each.withdrawn_us))
        for each in model_history(load_site(site))
    ]
    table = pl.DataFrame(rows, ["id", "kind", "name", "in_use", "added", "withdrawn"], orient="row")
    emit(table, None, lambda: show_table(table))
