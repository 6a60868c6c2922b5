"""Weather forecasts: a table in any form that station files take, or a reply of Open-Meteo."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from emberwatch.errors import InputError
from emberwatch.readers.clock import zone_name
from emberwatch.readers.gaps import GapsError
from emberwatch.readers.sources import expand, open_bytes
from emberwatch.readers.stations import TO_RATE, read_stations
from emberwatch.site import Station


def read_weather_forecast(source: Any, station: Station) -> pl.DataFrame:
    """Read a station's forecast into the project's columns, in order of time, with rain as each interval's amount.

    A forecast must state its own units: those of the station's logger do not apply to it.
    """
    file = str(source) if isinstance(source, str | PathLike) else None
    if file and file.lower().endswith(".json"):
        source = _parsed(expand(file)[0])
    settings = Station(timezone=station.timezone, longitude=station.longitude, date_order=station.date_order)
    reply = source[0] if isinstance(source, list) and len(source) == 1 else source
    if isinstance(reply, Mapping) and "time" not in reply:
        source, zone = _open_meteo(reply, file)
        settings = Station(timezone=zone, rain_gauge="interval")
    elif isinstance(source, list) and source and isinstance(source[0], Mapping):
        source = pl.DataFrame(source, infer_schema_length=None, strict=False)
    try:
        records = read_stations(source, settings, needs=TO_RATE[1:])
    except GapsError as error:
        problem = "the forecast cannot be read: " + "; ".join(gap.why for gap in error.gaps) + "."
        fix = "Name its columns time, temperature_c, humidity_pct, wind_kmh and rain_mm, and give each time an offset."
        raise InputError(problem, file=file, fix=fix) from None
    own = [record for record in records if len(records) == 1 or record.station.id == station.id]
    if not own:
        raise InputError(f'it has no forecast for station "{station.id}".', file=file)
    if own[0].station.rain_gauge != "interval":
        raise InputError("a forecast's rain must be each interval's amount.", file=file, fix="Name it rain_mm.")
    return own[0].readings.sort("time", maintain_order=True)


def _parsed(path: Path) -> Any:
    with open_bytes(path) as stream:
        try:
            return json.load(stream)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid JSON: {error}.", file=path) from None


def _open_meteo(reply: Mapping[str, Any], file: str | None) -> tuple[pl.DataFrame, str]:
    """A reply's hours, with units in the column names, and the one offset that all of its times have."""
    try:
        hourly, units = reply["hourly"], reply["hourly_units"]
        # `precipitation` holds `rain`, showers and snow.
        names = [name for name in hourly if name != "rain" or "precipitation" not in hourly]
        columns = [
            pl.Series(name, hourly[name])
            if name == "time"
            else pl.Series(f"{name} ({units.get(name, '')})", hourly[name], pl.Float64, strict=False)
            for name in names
        ]
        return pl.DataFrame(columns), zone_name(int(reply.get("utc_offset_seconds", 0)) * 1_000_000)
    except (KeyError, TypeError, ValueError, pl.exceptions.PolarsError):
        fix = "Ask for hourly=temperature_2m,relative_humidity_2m,wind_speed_10m,precipitation."
        raise InputError("this is not an Open-Meteo reply with hourly values.", file=file, fix=fix) from None
