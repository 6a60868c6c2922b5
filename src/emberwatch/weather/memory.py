"""Memory: exponential means of recent weather, because fuel remembers it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emberwatch.compiled import kernel
from emberwatch.site import Station
from emberwatch.weather.steps import Steps

HALF_LIVES_H = (1, 3, 8, 24, 72, 168, 480, 1440)
QUANTITIES = ("rain", "humidity", "vpd")


def memory_column(quantity: str, half_life_h: int) -> str:
    """Name one of the means, such as `rain_24h`."""
    return f"{quantity}_{half_life_h}h"


class Memory:
    """Means of rain (mm/h), humidity (%) and vapour-pressure deficit (kPa) at each half-life."""

    name = "memory"
    columns = tuple(memory_column(quantity, hours) for quantity in QUANTITIES for hours in HALF_LIVES_H)

    def start(self, stations: Sequence[Station]) -> NDArray[np.float64]:
        """Give empty sums before and after the last closed step. The last quantity is the sum of the weights."""
        return np.zeros((len(stations), 2, len(QUANTITIES) + 1, len(HALF_LIVES_H)))

    def advance(self, state: NDArray[np.float64], places: NDArray[Any], steps: Steps) -> NDArray[np.float64]:
        """Give (columns, steps) means. Only closed steps change `state`."""
        means = np.empty((len(self.columns), len(steps.station)))
        _advance(state, places, steps.station, steps.fraction, steps.weather, _KEPT, means)
        return means


_KEPT = 0.5 ** (np.array([[1.0], [24.0]]) / HALF_LIVES_H)


@kernel
def _advance(state: Any, places: Any, station: Any, fraction: Any, weather: Any, kept: Any, means: Any) -> None:
    quantities, lives = state.shape[2:]
    now = np.ones(quantities)
    sums = np.empty((quantities, lives))
    for step in range(len(station)):
        at, daily = station[step], int(places[station[step]].daily)
        temperature, humidity = weather[step, 0], weather[step, 1]
        now[0] = weather[step, 3] / (24 if daily else 1)
        now[1] = humidity
        now[2] = 0.6108 * math.exp(17.27 * temperature / (temperature + 237.3)) * (1 - humidity / 100)
        share = fraction[step] if fraction[step] > 0 else 1.0
        for quantity in range(quantities):
            for life in range(lives):
                earlier = (1 - share) * state[at, 0, quantity, life] + share * state[at, 1, quantity, life]
                sums[quantity, life] = kept[daily, life] * earlier + (1 - kept[daily, life]) * now[quantity]
                if fraction[step] == 0:
                    state[at, 0, quantity, life] = state[at, 1, quantity, life]
                    state[at, 1, quantity, life] = sums[quantity, life]
        for quantity in range(quantities - 1):
            for life in range(lives):
                means[quantity * lives + life, step] = sums[quantity, life] / sums[quantities - 1, life]
