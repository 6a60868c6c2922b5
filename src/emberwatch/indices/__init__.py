"""Fire danger indices on arrays. `compute` runs any system by name; the other functions are single formulas."""

from emberwatch.lazy import getter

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
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = list(_HOMES)
__getattr__ = getter(__name__, _HOMES)
