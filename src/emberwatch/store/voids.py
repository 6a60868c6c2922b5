"""Voids: periods in which a sensor's readings are to be ignored. The readings themselves stay."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from emberwatch.errors import InputError
from emberwatch.store.database import NotFoundError
from emberwatch.store.stations import mark_stale, station_numbers
from emberwatch.store.tables import stations, voids
from emberwatch.variables import BY_COLUMN, BY_NAME


class Void(NamedTuple):
    """From `since_us` up to but not including `until_us`. With no `variable` it covers every sensor."""

    id: int
    station: str
    variable: str | None
    since_us: int
    until_us: int | None
    reason: str
    made_by: str
    made_us: int
    undone_by: str | None
    undone_us: int | None


def add_void(
    connection: Connection,
    station: str,
    variable: str | None,
    since_us: int,
    until_us: int | None,
    *,
    reason: str,
    by: str,
    now_us: int,
) -> Void:
    """Void a period, and mark the station for a replay. `variable` is a short name or a column."""
    known = BY_NAME | BY_COLUMN
    if variable is not None and variable not in known:
        raise InputError(f'"{variable}" is not a variable.', fix=f"Use one of: {', '.join(BY_NAME)}.")
    if until_us is not None and until_us <= since_us:
        raise InputError("A void must end after it starts.")
    number = station_numbers(connection).get(station)
    if number is None:
        raise NotFoundError(f'The site has no station "{station}".')
    row = {"station": number, "variable": variable and known[variable].column, "reason": reason, "made_by": by}
    insert = voids.insert().values(**row, since_us=since_us, until_us=until_us, made_us=now_us)
    void_id = connection.scalar(insert.returning(voids.c.id))
    mark_stale(connection, number, since_us)
    return list_voids(connection, void_id=void_id)[0]


def undo_void(connection: Connection, void_id: int, *, by: str, now_us: int) -> Void:
    """Let a void's readings count again. The void stays on record."""
    in_force = voids.update().where(voids.c.id == void_id, voids.c.undone_us.is_(None))
    undo = in_force.values(undone_by=by, undone_us=now_us).returning(voids.c.station, voids.c.since_us)
    undone = connection.execute(undo).first()
    if undone is None:
        raise NotFoundError(f"There is no void {void_id} in force.")
    mark_stale(connection, *undone)
    return list_voids(connection, void_id=void_id)[0]


def list_voids(connection: Connection, *, station: str | None = None, void_id: int | None = None) -> list[Void]:
    """List voids, undone ones too, newest first."""
    columns = [stations.c.id if name == "station" else voids.c[name] for name in Void._fields]
    query = select(*columns).where(stations.c.number == voids.c.station).order_by(voids.c.id.desc())
    if station is not None:
        query = query.where(stations.c.id == station)
    if void_id is not None:
        query = query.where(voids.c.id == void_id)
    return [Void(*row) for row in connection.execute(query)]
