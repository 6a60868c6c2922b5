"""Which stations make an area, and how an area is rated."""

from dataclasses import dataclass

from emberwatch.errors import InputError
from emberwatch.site import Site, Station
from emberwatch.site.warnings import Area


@dataclass(frozen=True)
class WatchedArea:
    """An area with its defaults filled in."""

    id: str
    name: str
    level: int
    radius_km: float
    stations: tuple[Station, ...]


@dataclass(frozen=True)
class AreaRating:
    """The highest present rating among an area's stations, and the stations that have none."""

    area: WatchedArea
    rating: int  # 0 if no station has one
    state: int
    station: Station | None
    unrated: tuple[Station, ...]

    @property
    def coverage(self) -> str:
        """Such as "4 of 5 stations; no rating from Creek"."""
        total = len(self.area.stations)
        counted = f"{total - len(self.unrated)} of {total} station{'s' * (total != 1)}"
        return f"{counted}; no rating from {name_stations(self.unrated)}" if self.unrated else counted


def areas_of(site: Site) -> dict[str, WatchedArea]:
    """Group the stations by area. A station that names none is an area of its own."""
    members: dict[str, list[Station]] = {}
    for station in site.stations:
        members.setdefault(station.area or station.id, []).append(station)
    named = {area.id for area in site.areas}.union(*(recipient.areas for recipient in site.recipients))
    if unknown := sorted(named - members.keys()):
        raise InputError(
            f'No station is in the area "{unknown[0]}".', fix=f'Check its spelling, or give one: area = "{unknown[0]}"'
        )
    declared = {area.id: area for area in site.areas}
    areas = {}
    for area_id, stations in members.items():
        area = declared.get(area_id) or Area(id=area_id)
        name = area.name or (stations[0].area is None and stations[0].name) or area_id
        areas[area_id] = WatchedArea(area_id, name, area.level or site.warnings.level, area.radius_km, tuple(stations))
    return areas


def name_stations(stations: tuple[Station, ...], at_most: int = 5) -> str:
    """List stations by name, briefly enough for a text message."""
    names = ", ".join(station.name or station.id for station in stations[:at_most])
    return f"{names} and {len(stations) - at_most} more" if len(stations) > at_most else names
