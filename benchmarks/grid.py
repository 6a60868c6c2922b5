"""The daily FWI against xclim, in float64 through each one's public call, and the command's peak memory."""

import os
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import xarray as xr
from timing import EMBERWATCH, best_seconds, compare, run_command

from emberwatch.grid import fire_weather_index

XCLIM_COMMAND = """
import sys, xarray as xr
from xclim.indicators.atmos import cffwis_indices
weather = xr.open_dataset(sys.argv[1])
found = cffwis_indices(weather.tas, weather.pr, weather.sfcWind, weather.hurs, weather.lat)
(found if isinstance(found, xr.Dataset) else xr.merge(found)).to_netcdf(sys.argv[2])
"""


def made_up_weather(days: int, **cells: int) -> xr.Dataset:
    rng, shape, dims = np.random.default_rng(0), (days, *cells.values()), ("time", *cells)
    summer = -np.cos(np.arange(days) * 2 * np.pi / 365).reshape(-1, *[1] * len(cells))
    variables = {
        "tas": (14 + 12 * summer + rng.uniform(-6, 6, shape), "degC"),
        "hurs": (55 - 15 * summer + rng.uniform(-25, 25, shape), "%"),
        "sfcWind": (rng.uniform(0, 35, shape), "km/h"),
        "pr": (np.where(rng.random(shape) < 0.3, rng.exponential(6, shape), 0), "mm/day"),
    }
    latitude = ("lat", np.linspace(31, 60, cells["lat"])) if cells else ((), 46.0)
    return xr.Dataset(
        {name: (dims, values, {"units": unit}) for name, (values, unit) in variables.items()},
        {"time": xr.date_range("1991-01-01", periods=days), "lat": (*latitude, {"units": "degrees_north"})},
    )


def xclim_seconds(weather: xr.Dataset, repeats: int) -> float:
    from xclim.indicators.atmos import cffwis_indices

    inputs = weather.tas, weather.pr, weather.sfcWind, weather.hurs, weather.lat
    return best_seconds(lambda: cffwis_indices(*inputs), repeats, warm_up=repeats > 1)


def main() -> None:
    warnings.simplefilter("ignore")
    station, grid = made_up_weather(10_957), made_up_weather(365, lat=100, lon=100)
    ours_s = best_seconds(lambda: fire_weather_index(station), 20)
    compare("One station, 30 years", ours_s, "xclim", xclim_seconds(station, 2), target=100)
    peer_s = xclim_seconds(grid, 2)
    for threads, target in ((1, 3), (2, 6)):
        ours_s = best_seconds(lambda threads=threads: fire_weather_index(grid, threads=threads), 5)
        compare(f"100 x 100 x 365 grid, {threads} core(s)", ours_s, "xclim", peer_s, target)

    with tempfile.TemporaryDirectory() as scratch:
        usual, large, result = (Path(scratch, name) for name in ("usual.nc", "large.nc", "result.nc"))
        grid.to_netcdf(usual, engine="h5netcdf")
        ours_s, usual_mb = run_command(EMBERWATCH, "grid", usual, result, repeats=2)
        peer_s, _ = run_command(sys.executable, "-c", XCLIM_COMMAND, usual, result)
        compare("The whole command, in a new process", ours_s, "xclim", peer_s, target=3)
        with tempfile.TemporaryDirectory() as empty_cache:
            os.environ["NUMBA_CACHE_DIR"] = empty_cache
            first_s, _ = run_command(EMBERWATCH, "grid", usual, result)
            del os.environ["NUMBA_CACHE_DIR"]
        print(f"Its first run after installing, which also compiles: {first_s:.3g} s")
        xr.concat([grid.chunk()] * 10, "lon").to_netcdf(large, engine="h5netcdf")
        _, large_mb = run_command(EMBERWATCH, "grid", large, result)
        print(f"Peak memory: {usual_mb:.0f} MB, and {large_mb:.0f} MB for ten times the grid (target: under 1500)")


if __name__ == "__main__":
    main()
