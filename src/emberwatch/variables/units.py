"""Units as files spell them, and their conversion to the project's."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

_DEGREES = re.compile(r"^(degrees?|deg|grados?|graus?|grad|degres?)(?=.)")
_LONG_FORMS = {
    "k": "kilo",
    "mm": "millimet(?:er|re)s?",
    "cm": "centimet(?:er|re)s?",
    "m": "met(?:er|re)s?",
    "in": "inch(?:es)?",
    "mi": "miles?",
    "w": "watts?",
    "s": "sec(?:ond)?s?",
    "h": "hours?|hr",
    "d": "days?",
    "%": "percent|perc|pct|prozent",
    "": "per|[^\\w%]|_",
}
_LONG_FORM = re.compile("|".join(f"({pattern})" for pattern in _LONG_FORMS.values()))


@dataclass(frozen=True)
class Unit:
    """One unit of a variable. `spellings` are the ways that files write it, without spaces."""

    name: str
    spellings: str
    scale: float = 1
    zero: float = 0
    is_rate: bool = False
    step: float = 1  # 0.1 where the figures count tenths of the unit

    @cached_property
    def keys(self) -> frozenset[str]:
        """Its spellings, as `unit_key` reduces them."""
        return frozenset(map(unit_key, self.spellings.split()))

    def in_steps_of(self, step: float) -> "Unit":
        """The same unit, counted in tenths, or in the tips of a rain gauge's bucket."""
        return replace(self, name=f"{step:g}{self.name}", step=step)

    def convert(self, values: Any) -> Any:
        """Turn a number, array or series into the project's unit. A rain rate becomes mm/h."""
        if self.step != 1:
            values = values * self.step
        if self.zero:
            values = values - self.zero
        return values if self.scale == 1 else values * self.scale


@lru_cache(maxsize=4096)
def unit_key(text: str) -> str:
    """Reduce the many spellings of a unit to few.

    >>> unit_key("meters/Second"), unit_key("Deg C"), unit_key("W/m²")
    ('ms', 'c', 'wm2')
    """
    text = unicodedata.normalize("NFKC", text.replace("º", "").replace("\ufffd", "")).casefold()
    short_forms = list(_LONG_FORMS)
    return _DEGREES.sub("", _LONG_FORM.sub(lambda found: short_forms[(found.lastindex or 0) - 1], text))


def wind_factor_to_10m(height_m: float) -> float:
    """What to multiply a wind speed by to get the speed at 10 m: FAO Irrigation and Drainage Paper 56, equation 47.

    >>> round(10 * wind_factor_to_10m(2), 1)
    13.4
    """
    return math.log(67.8 * 10 - 5.42) / math.log(67.8 * height_m - 5.42)


TEMPERATURES = (
    Unit("C", "c oc celsius centigrade celcius 摄氏度"),
    Unit("F", "f of fahrenheit", 5 / 9, zero=32),
    Unit("K", "k kelvin", zero=273.15),
)
SHARES = (Unit("%", "% %rh rh% %rf %hr %h %rel"), Unit("fraction", "fraction frac 01 1", 100))
SPEEDS = (
    Unit("km/h", "kmh kmh1 kph kmph 公里小时 千米小时"),
    Unit("m/s", "ms ms1 mps 米秒", 3.6),
    Unit("mph", "mph mih mih1", 1.609344),
    Unit("knots", "knots knot kt kts kn knoten nos nudos noeuds", 1.852),
    Unit("ft/s", "fts fps", 1.09728),
)
AMOUNTS = (
    Unit("mm", "mm lm2 kgm2 毫米"),
    Unit("in", "in", 25.4),
    Unit("cm", "cm", 10),
    Unit("mm/h", "mmh mmh1 mmph", is_rate=True),
    Unit("in/h", "inh inh1", 25.4, is_rate=True),
    Unit("mm/day", "mmd mmd1", 1 / 24, is_rate=True),
    Unit("mm/s", "mms mms1 kgm2s1 kgm2s", 3600, is_rate=True),
)
DEPTHS = (Unit("cm", "cm 厘米"), Unit("mm", "mm 毫米", 0.1), Unit("m", "m", 100), Unit("in", "in", 2.54))
VOLUMES = (Unit("%", "% %vol vol% %vwc"), Unit("m3/m3", "m3m3 cm3cm3 vv fraction frac 1", 100))
FLUXES = (Unit("W/m2", "wm2 w"), Unit("kW/m2", "kwm2 kw", 1000))
