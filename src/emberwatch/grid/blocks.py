"""Running a system over arrays whose first axis is time: at once on threads, or lazily as a Dask graph."""

import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise, product
from typing import Any
from uuid import uuid4

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from emberwatch.grid.sources import Source, to_weather
from emberwatch.indices.run import Run
from emberwatch.indices.system import Floats, Ground, Integers, floats

# A tile's arrays stay in the processor's cache from one formula to the next.
_TILE_CELLS, _TILE_VALUES = 1024, 131_072
# A block is one Dask task. With its results it takes about 50 MB.
_BLOCK_VALUES = 500_000

STATE = "state"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Job:
    """A run over some times and cells. `facts` is (fields of Ground, ...) and `state` is (parts, ...)."""

    run: Run
    sources: Mapping[str, Source]
    time_us: Integers
    facts: Floats
    threads: int

    def rows(self) -> Integers:
        """Give the row of the result that each step belongs to."""
        if not self.run.picks_days:
            return np.arange(len(self.time_us))
        return np.unique(self.run.clock(self.time_us)[0], return_inverse=True)[1]

    def spans(self, steps: int) -> list[tuple[slice, slice]]:
        """Cut time into pieces of about so many steps, never within a row. Give each one's steps and rows."""
        rows = self.rows()
        rows_each = max(steps // 24, 1) if self.run.picks_days else max(steps, 1)
        row_edges = [*range(0, rows[-1] + 1, rows_each), int(rows[-1]) + 1]
        step_edges = np.searchsorted(rows, row_edges).tolist()
        return [(slice(*a), slice(*b)) for a, b in zip(pairwise(step_edges), pairwise(row_edges), strict=True)]


def compute_now(job: Job, state: Floats | None, *arrays: Any) -> dict[str, Floats]:
    """Give the system's columns and the state after them. The arrays go with `job.sources`, in order."""
    space, cells = job.facts.shape[1:], job.facts[0].size
    flat = {name: np.asarray(array).reshape(-1, cells) for name, array in zip(job.sources, arrays, strict=True)}
    facts = job.facts.reshape(-1, cells)
    after = job.run.start(Ground(*facts)) if state is None else np.array(state, float).reshape(len(state), cells)
    spans = job.spans(_TILE_VALUES // min(cells, _TILE_CELLS))
    columns = {name: np.empty((spans[-1][1].stop, cells)) for name in job.run.system.names}

    def advance_tile(first: int) -> None:
        tile = slice(first, first + _TILE_CELLS)
        ground, own_state = Ground(*floats(facts[:, tile])), after[:, tile].copy()
        for steps, rows in spans:
            weather = to_weather(job.sources, {name: array[steps, tile] for name, array in flat.items()})
            values = job.run.advance(own_state, {**weather, "time_us": job.time_us[steps, None]}, ground)
            for name, column in columns.items():
                column[rows, tile] = values[name]
        after[:, tile] = own_state

    firsts = range(0, cells, _TILE_CELLS)
    with ThreadPoolExecutor(job.threads) as pool:
        list((pool.map if job.threads > 1 and len(firsts) > 1 else map)(advance_tile, firsts))
    return {name: values.reshape(len(values), *space) for name, values in (columns | {STATE: after}).items()}


def compute_lazily(
    job: Job, state: Floats | None, variables: Sequence[xr.Variable], dims: Mapping[str, int]
) -> dict[str, Any]:
    """Give the same as Dask arrays: for each block of cells, a chain of tasks that hands the state on through time.

    A variable that is not a Dask array is read inside its task. Reading then cannot run ahead of the chain and fill
    the memory.
    """
    import dask.array
    from dask.highlevelgraph import HighLevelGraph

    steps_each, *space_chunks = _block_sizes(variables[0], dims)
    spans = job.spans(max(steps_each))
    chunks = (tuple(steps.stop - steps.start for steps, _ in spans), *space_chunks)
    chunked = {
        at: variable.set_dims(dims).data.rechunk(chunks) for at, variable in enumerate(variables) if variable.chunks
    }
    token, names = uuid4().hex, job.run.system.names
    threads = max(job.threads // math.prod(map(len, space_chunks)), 1)
    graph: dict[Any, Any] = {}
    for block in product(*(range(len(sizes)) for sizes in space_chunks)):
        cells = tuple(_slices(sizes)[at] for sizes, at in zip(space_chunks, block, strict=True))
        before: Any = None if state is None else state[:, *cells]
        for span, (steps, _) in enumerate(spans):
            window = dict(zip(dims, (steps, *cells), strict=True))
            pieces = [
                (chunked[at].name, span, *block) if at in chunked else (partial(_read, variable, window),)
                for at, variable in enumerate(variables)
            ]
            piece_job = replace(job, time_us=job.time_us[steps], facts=job.facts[:, *cells], threads=threads)
            task = (f"indices-{token}", span, *block)
            graph[task] = (partial(compute_now, piece_job), before, *pieces)
            graph.update({(f"{name}-{token}", span, *block): (partial(_pick, name), task) for name in names})
            before = (f"carried-{token}", span, *block)
            graph[before] = (partial(_pick, STATE), task)
        graph[f"{STATE}-{token}", 0, *block] = before

    rows = tuple(rows.stop - rows.start for _, rows in spans)
    parts = (len(job.run.start(Ground(*np.empty((len(job.facts), 0))))),)
    layers = HighLevelGraph.from_collections(f"indices-{token}", graph, list(chunked.values()))
    whole = dict(layers)
    return {
        name: dask.array.Array(whole, f"{name}-{token}", (parts if name == STATE else rows, *space_chunks), dtype=float)
        for name in (*names, STATE)
    }


def _block_sizes(variable: xr.Variable, dims: Mapping[str, int]) -> tuple[tuple[int, ...], ...]:
    """Keep Dask's chunks. For a file, take whole multiples of the chunks that it is stored in."""
    from dask.array.core import normalize_chunks

    if variable.chunks:
        return tuple(variable.chunksizes.get(dim, (size,)) for dim, size in dims.items())
    stored = variable.encoding.get("preferred_chunks") or {variable.dims[-1]: variable.shape[-1]}
    previous = tuple(min(stored.get(dim, 1), size) for dim, size in dims.items())
    shape = tuple(dims.values())
    chosen = normalize_chunks("auto", shape, limit=8 * _BLOCK_VALUES, dtype=float, previous_chunks=previous)
    return normalize_chunks(tuple(sizes[0] for sizes in chosen), shape)


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(*edges) for edges in pairwise(accumulate(sizes, initial=0))]


def _read(variable: xr.Variable, window: Mapping[str, slice]) -> NDArray[Any]:
    piece = variable.isel(window, missing_dims="ignore").compute()
    return piece.set_dims({dim: part.stop - part.start for dim, part in window.items()}).values


def _pick(name: str, results: Mapping[str, Floats]) -> Floats:
    return results[name]
