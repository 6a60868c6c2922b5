"""emberwatch init"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emberwatch.cli.printing import note
from emberwatch.cli.station_options import StationFiles, StationOptions, with_station_options
from emberwatch.errors import InputError

if TYPE_CHECKING:
    from emberwatch.readers import Gap


@with_station_options
def command(
    files: StationFiles,
    options: StationOptions,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", dir_okay=False, help="Where to write it. In a terminal: site.toml.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Propose a site.toml from logger files, and ask for what they do not state.

    Example: emberwatch init loggers/ -o site.toml
    """
    from emberwatch.output import atomic_path
    from emberwatch.readers.proposal import propose_site
    from emberwatch.site import Station

    if not isinstance(known := options.settings, Station):
        raise InputError("init writes a site file, and reads none.", fix="Name the new file with -o.")
    if output is None and sys.stdout.isatty():
        output = Path("site.toml")
    if output is not None and output.exists() and not force:
        raise InputError("it exists already.", file=output, fix="Name another file with -o, or add --force.")
    if options.station_id:
        known = known.model_copy(update={"id": options.station_id})
    proposal = propose_site(files, known, ask=_ask if sys.stdin.isatty() and sys.stderr.isatty() else None)

    if output is None:
        typer.echo(proposal.to_toml().encode(), nl=False)
    else:
        with atomic_path(output) as draft:
            draft.write_text(proposal.to_toml(), encoding="utf-8")
        note(f"Wrote {output}, for: {', '.join(record.station.id for record in proposal.records)}.")
    for error in proposal.unread:
        note(f"Not read: {error}")
    for record in proposal.records:
        if gaps := {gap.setting: gap.why for gap in record.gaps}:
            note(f'Still to fill in for "{record.station.id}":')
            note("\n".join(f"  {setting}: {why}" for setting, why in gaps.items()))


def _ask(station_id: str, gap: "Gap", problem: str | None) -> str:
    note(problem or f"\n{station_id}: {gap.why}.")
    return str(typer.prompt(f"{gap.setting} (Enter leaves it open)", default="", show_default=False, err=True))
