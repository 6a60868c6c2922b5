"""Simulated fires with a planted signal."""

import numpy as np
import polars as pl

FEATURES = ["temp", "wind", "fuel", "month"]
WITHOUT_NETWORK = ("trees", "tail-trees", "smooth", "best-column")


def simulated_fires(count, *, seed=0, signal=1.0):
    """Log size is normal: it rises with temperature and wind, and in grass. `true_log_median` is its centre."""
    generator = np.random.default_rng(seed)
    temp, wind = generator.normal(20, 6, count).round(1), generator.gamma(3, 4, count).round()
    fuel = generator.choice(["grass", "pine", "oak"], count)
    centre = signal * ((temp - 20) / 6 + (wind - 12) / 7 + 1.5 * (fuel == "grass"))
    minutes = np.sort(generator.integers(0, 10 * 365 * 24 * 60, count))
    return pl.DataFrame(
        {
            "started": (np.datetime64("2010-01-01T00:00", "us") + minutes.astype("m8[m]")),
            "temp": temp,
            "wind": wind,
            "fuel": fuel,
            "month": generator.choice(["jun", "jul", "aug"], count),
            "area": np.exp(centre + generator.normal(0, 1.3, count)),
            "true_log_median": centre,
        }
    )
