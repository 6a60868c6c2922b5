"""The fire season, and the drought code's passage through the winter."""

import numpy as np
from numpy.typing import ArrayLike

from emberwatch.compiled import kernel
from emberwatch.errors import InputError
from emberwatch.indices.system import Floats, Weather, floats
from emberwatch.site import IndexSettings

SNOW_COVER_CM = 1.0


def overwintered_dc(
    *,
    autumn_dc: ArrayLike,
    winter_rain_mm: ArrayLike,
    carry_over: ArrayLike = 0.75,
    wetting_efficiency: ArrayLike = 0.75,
) -> Floats:
    """Give the spring's drought code from the autumn's and the winter's precipitation (Lawson and Armitage 2008).

    >>> print(overwintered_dc(autumn_dc=300, winter_rain_mm=110).round(2))
    109.47
    """
    autumn_moisture = 800 * np.exp(floats(autumn_dc) / -400)
    spring_moisture = floats(carry_over) * autumn_moisture + 3.94 * floats(wetting_efficiency) * floats(winter_rain_mm)
    return np.maximum(400 * np.log(800 / spring_moisture), 15.0)


def start_season(is_open: ArrayLike) -> Floats:
    """Give the state: open or not, the days in a row fit to open and to close, and the rain since it last closed."""
    return np.array(np.broadcast_arrays(is_open, 0.0, 0.0, np.nan), float)


def follow_season(state: Floats, weather: Weather, settings: IndexSettings) -> tuple[Floats, Floats]:
    """Give 1 in season and 0 out of it, and, on a day that reopens it, the winter's rain (else NaN).

    By temperature (Wotton and Flannigan 1993), it opens the day after three warm days and closes the day after three
    cold ones. By snow, it opens on the third bare day, and closes under snow or on the third cold day.
    """
    by_snow = settings.season == "snow"
    if by_snow and "snow_depth_cm" not in weather:
        fix = "Add --snow-depth COLUMN (on a grid: --variable snd=NAME), or use --season temperature."
        raise InputError("The snow season needs the snow's depth.", fix=fix)
    warmest_c = weather.get("max_temperature_c", weather["temperature_c"])
    thaw = SNOW_COVER_CM - weather["snow_depth_cm"] if by_snow else warmest_c - settings.season_start_c
    is_open, winter_mm = np.empty((2, *warmest_c.shape))
    _follow(state, thaw, settings.season_end_c - warmest_c, weather["rain_mm"], by_snow, is_open, winter_mm)
    return is_open, winter_mm


@kernel
def _follow(
    state: Floats, thaw: Floats, cold: Floats, rain_mm: Floats, by_snow: bool, is_open: Floats, winter_mm: Floats
) -> None:
    for day in range(len(thaw)):
        for cell in range(thaw.shape[1]):
            was_open, thawed, chilled, stored_mm = state[0, cell] > 0, state[1, cell], state[2, cell], state[3, cell]
            is_open[day, cell], winter_mm[day, cell] = was_open, np.nan
            if np.isnan(thaw[day, cell] + cold[day, cell]):
                continue
            state[1, cell] = thawed + 1 if thaw[day, cell] > 0 else 0
            state[2, cell] = chilled + 1 if cold[day, cell] > 0 else 0
            if by_snow:
                now_open = state[1, cell] >= (1 if was_open else 3) and state[2, cell] < 3
            else:
                now_open = (was_open or thawed >= 3) and chilled < 3
            state[0, cell] = is_open[day, cell] = now_open
            if now_open and not was_open:
                winter_mm[day, cell] = stored_mm
            state[3, cell] = 0.0 if now_open else stored_mm + (rain_mm[day, cell] if rain_mm[day, cell] > 0 else 0.0)
