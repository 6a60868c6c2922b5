"""From checked readings at any interval to steps of an hour, or of a day for daily stations."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emberwatch.compiled import kernel
from emberwatch.errors import InputError
from emberwatch.site import Station
from emberwatch.weather.checks import DOWNPOUR_MM, DRY_AIR_PCT, Checked
from emberwatch.weather.flags import FILLED, SUSPECT, UNTIMED
from emberwatch.weather.readings import DAY_US, HOUR_US, HUMIDITY, NEVER_US, RAIN, WIND, Readings
from emberwatch.weather.steps import PLACE, Steps

WARM_UP_DAYS = 14  # about the time lag of the duff layer
BRIDGED_DAYS = 10  # further into a gap, the codes are held as they are

_CLOCK = np.dtype(
    [
        ("last_us", "i8"),
        ("closes_us", "i8"),  # the end of the open step
        ("warm_us", "i8"),  # ratings before this time are warming up
        ("open_rain", "f8"),
        ("closed_rain", "f8"),
        ("suspect_rain", "f8"),
        ("suspect_us", "i8"),
        ("latest", "f8", 3),
        ("latest_us", "i8", 3),
        ("usual", "f8", (24, 3)),  # recent weather at each hour of the day
    ]
)
_CARRIED_US = 2 * HOUR_US
_MOIST_AIR_PCT, _DOUBTED_US = 50.0, 3 * DAY_US
_BEFORE_ANY_READING = (15.0, 50.0, 10.0)


def places_of(stations: Sequence[Station]) -> NDArray[Any]:
    """Give the stations' fixed facts, as kernels read them."""
    for station in stations:
        if station.latitude is None or station.longitude is None:
            raise InputError(f'Station "{station.id}" has no location.', fix="Give its latitude and longitude.")
    microsecond = timedelta(microseconds=1)
    return np.array([(s.latitude, s.longitude, s.standard_offset // microsecond, s.daily) for s in stations], PLACE)


class Hours:
    """Closes hours, bridges gaps, and knows when the codes are still warming up."""

    def start(self, stations: Sequence[Station]) -> NDArray[Any]:
        """Give the state before any reading."""
        state = np.zeros(len(stations), _CLOCK)
        state["last_us"] = state["latest_us"] = state["suspect_us"] = NEVER_US
        state["warm_us"] = [0 if station.start_codes is None else NEVER_US for station in stations]
        state["latest"], state["usual"] = _BEFORE_ANY_READING, np.nan
        return state

    def advance(
        self, state: NDArray[Any], places: NDArray[Any], readings: Readings, checked: Checked
    ) -> tuple[Steps, NDArray[np.bool_]]:
        """Give the steps, and whether each reading is warming up. The state is updated in place."""
        room = _room_for_steps(state, places, readings.station, readings.time_us)
        if room < 0:
            raise ValueError("Readings must be merged, and later than the state.")
        whole_numbers = np.empty((3, room), np.int64)
        steps = Steps(
            station=whole_numbers[0],
            time_us=whole_numbers[1],
            fraction=np.empty(room),
            weather=np.empty((room, 4)),
            known=np.empty(room, np.bool_),
            reading=whole_numbers[2],
        )
        warming = np.empty(len(readings), np.bool_)
        count = _fill_steps(state, places, readings.station, readings.time_us, *checked, warming, *steps)
        return Steps._make(column[:count] for column in steps), warming


@kernel
def _room_for_steps(clocks: Any, places: Any, station: Any, time_us: Any) -> int:
    """An upper bound on the number of steps, or -1 if the readings are out of order."""
    room = 0
    for row in range(len(time_us)):
        if row > 0 and station[row] < station[row - 1]:
            return -1
        follows = row > 0 and station[row] == station[row - 1]
        last_us = time_us[row - 1] if follows else clocks[station[row]].last_us
        if time_us[row] <= last_us:
            return -1
        place = places[station[row]]
        passed = (_step_end(place, time_us[row]) - _step_end(place, last_us)) // (DAY_US if place.daily else HOUR_US)
        room += 1 + min(passed, BRIDGED_DAYS * 24 + 1)
    return room


@kernel
def _step_end(place: Any, time_us: int) -> int:
    """The end of the hour (h - 1, h] that holds a time; for a daily station, noon of its date."""
    if place.daily:
        return int((time_us + place.offset_us) // DAY_US * DAY_US + 12 * HOUR_US - place.offset_us)
    return int(time_us + -(time_us + place.offset_us) % HOUR_US)


@kernel
def _fill_steps(
    clocks: Any,
    places: Any,
    station: Any,
    time_us: Any,
    values: Any,
    flags: Any,
    warming: Any,
    step_station: Any,
    step_us: Any,
    fraction: Any,
    weather: Any,
    known: Any,
    reading: Any,
) -> int:
    count = 0
    for row in range(len(time_us)):
        clock, place, now_us = clocks[station[row]], places[station[row]], time_us[row]
        length_us = DAY_US if place.daily else HOUR_US
        end_us = _step_end(place, now_us)
        if clock.last_us == NEVER_US:
            clock.closes_us = end_us
            if clock.warm_us != NEVER_US:
                clock.warm_us = now_us + WARM_UP_DAYS * DAY_US
        # Rain of unknown timing goes to the start of its gap, or nowhere: placed late, it would lower the rating.
        if flags[row, RAIN] == UNTIMED and now_us - clock.last_us > 3 * HOUR_US:
            clock.open_rain += values[row, RAIN]

        first = count
        while clock.closes_us < end_us:
            if clock.closes_us - clock.last_us > BRIDGED_DAYS * DAY_US:
                clock.closes_us, clock.warm_us = end_us, now_us + WARM_UP_DAYS * DAY_US
                break
            step_us[count], fraction[count], reading[count] = clock.closes_us, 0.0, -1
            known[count] = _weather_at(clock, place, clock.closes_us, True, weather[count])
            _close(clock, length_us)
            count += 1

        _take(clock, now_us, values[row], flags[row])
        if values[row, RAIN] >= DOWNPOUR_MM and values[row, HUMIDITY] < _MOIST_AIR_PCT and not place.daily:
            # It may be real, so it may count, but the ratings that it lowers must not look sure.
            clock.warm_us = max(clock.warm_us, now_us + _DOUBTED_US)
        closes = clock.closes_us == end_us and (place.daily or now_us == end_us)
        step_us[count], reading[count] = end_us if closes else now_us, row
        known[count] = _weather_at(clock, place, now_us, closes, weather[count])
        if closes:
            fraction[count] = 0.0
            _close(clock, length_us)
        else:
            # A second reading on a daily station's date takes that day's step again.
            fraction[count] = 1e-9 if place.daily else 1 - (end_us - now_us) / HOUR_US
            weather[count, RAIN] += (1 - fraction[count]) * clock.closed_rain
        count += 1
        for step in range(first, count):
            step_station[step] = station[row]
        clock.last_us, warming[row] = now_us, now_us < clock.warm_us
    return count


@kernel
def _take(clock: Any, now_us: int, values: Any, flags: Any) -> None:
    for variable in range(RAIN):
        if np.isnan(values[variable]):
            clock.latest_us[variable] = NEVER_US
        elif flags[variable] < FILLED:
            clock.latest[variable], clock.latest_us[variable] = values[variable], now_us
    if now_us - clock.suspect_us > _CARRIED_US:
        clock.suspect_rain = 0.0
    if flags[RAIN] == SUSPECT:
        clock.suspect_rain, clock.suspect_us = clock.suspect_rain + values[RAIN], now_us
    elif values[RAIN] > 0 and flags[RAIN] != UNTIMED:
        clock.open_rain += values[RAIN]
    # Real rain soon moistens the air.
    if values[HUMIDITY] >= DRY_AIR_PCT:
        clock.open_rain, clock.suspect_rain = clock.open_rain + clock.suspect_rain, 0.0


@kernel
def _weather_at(clock: Any, place: Any, time_us: int, closes: bool, weather: Any) -> bool:
    """Fill in a step's weather, with the usual value for its hour where none is recent. Say whether all was known."""
    hour = 0 if place.daily else (time_us + place.offset_us) // HOUR_US % 24
    matters_days = 0
    for variable in range(RAIN):
        usual, weather[variable] = clock.usual[hour, variable], clock.latest[variable]
        if time_us - clock.latest_us[variable] > _CARRIED_US:
            # Wind matters only to the fine fuel, which forgets it in a day.
            matters_days = max(matters_days, 1 if variable == WIND else WARM_UP_DAYS)
            weather[variable] = weather[variable] if np.isnan(usual) else usual
        elif closes:
            clock.usual[hour, variable] = weather[variable] if np.isnan(usual) else (usual + weather[variable]) / 2
    if closes and matters_days:
        # Each guessed step passes one and owes three, so warming up lasts twice as long as the gap.
        owed_us = max(clock.warm_us, time_us) + 3 * (DAY_US if place.daily else HOUR_US)
        clock.warm_us = max(clock.warm_us, min(owed_us, time_us + matters_days * DAY_US))
    weather[RAIN] = np.rint(clock.open_rain * 1e6) / 1e6
    return matters_days == 0


@kernel
def _close(clock: Any, length_us: int) -> None:
    clock.closed_rain, clock.open_rain = clock.open_rain, 0.0
    clock.closes_us += length_us
