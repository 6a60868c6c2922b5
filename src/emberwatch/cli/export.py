"""`emberwatch export`."""

from typing import Annotated, Literal

import typer

from emberwatch.cli.printing import TableOutput, emit
from emberwatch.cli.site_option import DEFAULT_SITE, SiteFile


def command(
    table: Annotated[Literal["readings", "ratings", "forecasts", "rejects"], typer.Argument()] = "readings",
    site: SiteFile = DEFAULT_SITE,
    station: Annotated[str | None, typer.Option(help="Only this station.")] = None,
    since: Annotated[str | None, typer.Option(help="From this date or time on. UTC if it has no offset.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to but not including this date or time.")] = None,
    output: TableOutput = None,
) -> None:
    """Write out the stored readings (the default), ratings, forecasts or rejects."""
    from emberwatch.site import load_site
    from emberwatch.store.copies import export_table

    emit(export_table(load_site(site), table, station_id=station, since=since, until=until), output)
