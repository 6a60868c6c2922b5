"""Two real data sets to try Emberwatch on. README.md in this folder credits them."""

from pathlib import Path

from emberwatch.site import Station

STATION_FILE = Path(__file__).with_name("schwingbach.csv.gz")
STATION = Station(id="schwingbach", name="Schwingbach", latitude=50.5, longitude=8.55, timezone="+01:00")

FIRES_FILE = Path(__file__).with_name("alberta.csv.gz")
FIRE_TARGET = "current_size"
FIRE_DATE = "fire_start_date"
FIRE_FEATURES = (
    *("temperature", "relative_humidity", "wind_speed", "wind_direction", "weather_conditions_over_fire"),
    *("fuel_type", "fire_position_on_slope", "latitude", "longitude", "detection_agent_type"),
)
