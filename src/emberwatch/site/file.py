"""site.toml: a site's stations, classes and service settings."""

import tomllib
from os import PathLike
from pathlib import Path

from pydantic import Field, ValidationError

from emberwatch.errors import InputError
from emberwatch.site.classes import DEFAULT_CLASSES, DangerClass
from emberwatch.site.station import Settings, Station


class Site(Settings):
    """Everything in site.toml."""

    name: str = "Emberwatch"
    database: str = "sqlite:///emberwatch.db"
    stations: tuple[Station, ...] = Field((), alias="station")
    classes: tuple[DangerClass, ...] = Field(DEFAULT_CLASSES, alias="class", min_length=5, max_length=5)

    def station(self, station_id: str) -> Station:
        """Find a station by its id."""
        for station in self.stations:
            if station.id == station_id:
                return station
        raise InputError(f'The site has no station "{station_id}".')


def load_site(path: str | PathLike[str]) -> Site:
    """Read and check a site file."""
    try:
        return Site.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(str(error), file=path) from None
    except ValidationError as error:
        raise InputError(explain(error), file=path) from None


def explain(error: ValidationError) -> str:
    """Name each wrong setting, without repeating values, which may be secrets."""
    return "\n".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
