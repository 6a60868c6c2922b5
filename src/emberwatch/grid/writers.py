"""NetCDF and Zarr files that are written a block at a time. xarray encodes the coordinates."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

# Takes a variable's name, sizes by dimension, chunk shape and attributes, and gives an array to assign blocks to.
Creator = Callable[[str, Mapping[str, int], tuple[int, ...], Mapping[str, Any]], Any]


@contextmanager
def netcdf_file(path: Path, frame: xr.Dataset) -> Iterator[Creator]:
    def create(name: str, sizes: Mapping[str, int], chunks: tuple[int, ...], attrs: Mapping[str, Any]) -> Any:
        store.ds.dimensions.update({dim: size for dim, size in sizes.items() if dim not in store.ds.dimensions})
        variable = store.ds.create_variable(name, tuple(sizes), float, fillvalue=np.nan, chunks=chunks)
        variable.attrs.update(attrs)
        return variable

    with closing(xr.backends.H5NetCDFStore.open(path, mode="w", lock=False)) as store:
        frame.dump_to_store(store)
        yield create


@contextmanager
def zarr_file(path: Path, frame: xr.Dataset) -> Iterator[Creator]:
    import zarr

    def create(name: str, sizes: Mapping[str, int], chunks: tuple[int, ...], attrs: Mapping[str, Any]) -> Any:
        attributes = {**attrs, "_ARRAY_DIMENSIONS": list(sizes)}
        shape = tuple(sizes.values())
        return group.create_array(
            name, shape=shape, chunks=chunks, dtype=float, fill_value=np.nan, attributes=attributes
        )

    frame.to_zarr(path, zarr_format=2, consolidated=False)
    group = zarr.open_group(path, mode="r+")
    yield create
    zarr.consolidate_metadata(path)


WRITERS = {".nc": netcdf_file, ".nc4": netcdf_file, ".zarr": zarr_file}
