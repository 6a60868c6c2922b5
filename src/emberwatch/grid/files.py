"""From a NetCDF or Zarr file to another, a block at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import xarray as xr

from emberwatch.errors import InputError
from emberwatch.grid.blocks import usable_cores
from emberwatch.grid.datasets import grid_indices
from emberwatch.grid.maps import draw_map
from emberwatch.output import atomic_path

_NETCDF_ENDINGS = (".nc", ".nc4", ".netcdf")
_CONNECT_TIMEOUT_S = 10

Location = str | PathLike[str]


def process_grid(
    source: Location,
    destination: Location,
    systems: str | Sequence[str] | None = None,
    *,
    resume: Location | None = None,
    scheduler: str | None = None,
    map_path: Location | None = None,
    map_time: str | None = None,
    **options: Any,
) -> str:
    """Write a file's indices, whole or not at all, and give any notes on them. The options are `grid_indices`'s.

    `resume` is an earlier run's output. `scheduler` is the address of a Dask cluster whose workers see the same
    paths; without it the work runs on threads. `map_path` also draws the last step, or `map_time`, as a PNG.
    """
    source, destination = Path(source), Path(destination)
    if destination.suffix.lower() not in (*_NETCDF_ENDINGS, ".zarr"):
        raise InputError("the ending names no grid format.", file=destination, fix="Use .nc or .zarr.")
    if destination.resolve() == source.resolve():
        raise InputError("the result would replace the weather.", file=destination, fix="Give it another name.")
    if map_path is not None and Path(map_path).suffix.lower() != ".png":
        raise InputError("a map is a PNG file.", file=map_path, fix="End its name with .png.")
    with ExitStack() as stack:
        draft = stack.enter_context(atomic_path(destination))
        map_draft = None if map_path is None else stack.enter_context(atomic_path(map_path))
        weather = stack.enter_context(_open(source))
        previous = None if resume is None else stack.enter_context(_open(Path(resume)))
        try:
            result = grid_indices(weather, systems, previous=previous, lazy=True, **options)
            with _workers(scheduler, options.get("threads") or usable_cores()):
                _write(result, draft)
        except InputError as error:
            error.file = error.file or str(source)
            raise
        if map_draft is not None:
            with _open(draft) as written:
                draw_map(written, map_draft, column=str(next(iter(result.data_vars))), time=map_time)
    return str(result.attrs.get("comment", ""))


def _open(path: Path) -> xr.Dataset:
    if not path.exists():
        raise InputError("there is no such file.", file=path)
    zarr: dict[str, Any] = {"engine": "zarr", "consolidated": False} if path.is_dir() else {}
    try:
        return xr.open_dataset(path.resolve(), cache=False, decode_timedelta=False, **zarr)
    except (OSError, ValueError, KeyError, OverflowError) as error:
        reason = (
            "its times cannot be decoded" if "decode time" in str(error) else "this is not a whole NetCDF or Zarr file"
        )
        raise InputError(
            f"{reason}.", file=path, fix=str(error).split(". ")[0] if "decode time" in str(error) else None
        ) from error


@contextmanager
def _workers(scheduler: str | None, threads: int) -> Iterator[None]:
    import dask

    if scheduler is None:
        # Leaving the pool waits for running tasks, so none writes after a failure has been cleared up.
        with ThreadPoolExecutor(threads) as pool, dask.config.set(scheduler="threads", pool=pool):
            yield
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        fix = "Check the address, such as tcp://HOST:8786, and that the cluster is running."
        raise InputError("no Dask scheduler answers there.", file=scheduler, fix=fix) from error
    with client:
        yield


def _write(result: xr.Dataset, path: Path) -> None:
    if path.suffix.lower() == ".zarr":
        even = {dim: max(sizes) for dim, sizes in result.unify_chunks().chunks.items()}
        result.chunk(even).to_zarr(path, zarr_format=2)
    else:
        # A block written as one stored chunk needs no reading back.
        chunked = {name: {"chunksizes": each.data.chunksize} for name, each in result.data_vars.items()}
        result.to_netcdf(path, engine="h5netcdf", encoding=chunked)
