"""The one table of weather variables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    """A quantity that a station measures. `danger` is +1 where more of it is more dangerous, else -1."""

    name: str
    column: str
    words: str
    unit: str
    lowest: float
    highest: float
    danger: int
    required: bool


VARIABLES = (
    Variable("temperature", "temperature_c", "temperature", "°C", -70, 60, +1, required=True),
    Variable("humidity", "humidity_pct", "humidity", "%", 0, 100, -1, required=True),
    Variable("wind", "wind_kmh", "wind", "km/h", 0, 250, +1, required=True),
    Variable("rain", "rain_mm", "rain", "mm", 0, 1000, -1, required=True),
    Variable("litter_depth", "litter_depth_cm", "litter depth", "cm", 0, 1000, +1, required=False),
    Variable("soil_moisture", "soil_moisture_pct", "soil moisture", "%", 0, 100, -1, required=False),
    Variable("solar", "solar_wm2", "sunlight", "W/m²", 0, 1800, +1, required=False),
)
COLUMNS = tuple(variable.column for variable in VARIABLES)
BY_NAME = {variable.name: variable for variable in VARIABLES}
BY_COLUMN = {variable.column: variable for variable in VARIABLES}
