"""Fire danger indices on grids and station networks, with xarray and Dask."""

from importlib.util import find_spec

from emberwatch.errors import MissingExtraError

if find_spec("xarray") is None or find_spec("dask") is None:
    raise MissingExtraError("grid")

from emberwatch.grid.datasets import fire_weather_index, grid_indices
from emberwatch.grid.files import process_grid
from emberwatch.grid.maps import draw_map

__all__ = ["draw_map", "fire_weather_index", "grid_indices", "process_grid"]
