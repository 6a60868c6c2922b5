"""Fire danger indices on arrays. `compute` runs any system by name; the other functions are single formulas."""

from importlib import import_module
from typing import Any

# Imported on first use: a plain rating needs only the scalar formulas.
_MODULES = {
    "angstrom": ("angstrom_index",),
    "arrays": ("compute",),
    "behaviour": ("buildup_index", "daily_severity_rating", "fire_weather_index", "initial_spread_index"),
    "classes": ("british_columbia_class", "effis_class"),
    "ffmc_1977": ("next_hourly_ffmc",),
    "fosberg": ("fosberg_index",),
    "grassland": ("grassland_mk4", "grassland_mk5"),
    "mcarthur": ("drought_factor", "forest_danger_index"),
    "registry": ("COLUMNS", "SYSTEMS"),
    "season": ("overwintered_dc",),
    "sharples": ("fuel_moisture_index", "sharples_index"),
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
