"""Cutting a system's work into blocks for Dask. Each block of cells hands its state on through time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise, product
from typing import Any
from uuid import uuid4

import xarray as xr

from emberwatch.grid.jobs import STATE, Job
from emberwatch.grid.plan import Work
from emberwatch.indices.system import Floats

# With its results, a block takes about 50 MB.
_BLOCK_VALUES = 500_000

Scheduler = Callable[[dict[Any, Any], list[Any]], Sequence[Any]]


def as_dask_arrays(work: Work) -> dict[str, Any]:
    """Give what `Job.compute` would, lazily, in the chunks that the weather has."""
    import dask.array

    sizes = next(variable.chunksizes for variable in work.variables if variable.chunks)
    steps_each, *space_chunks = (sizes.get(dim, (size,)) for dim, size in work.dims.items())
    spans = work.job.spans(max(steps_each))
    chunks = (tuple(steps.stop - steps.start for steps, _ in spans), *space_chunks)
    inputs = [variable.chunk().set_dims(work.dims).data.rechunk(chunks) for variable in work.variables]
    token, names = uuid4().hex, work.job.run.system.names
    graph = {key: task for array in inputs for key, task in array.dask.items()}
    blocks = list(product(*(enumerate(_slices(each)) for each in space_chunks)))
    for block in blocks:
        at, cells = tuple(number for number, _ in block), tuple(part for _, part in block)
        before: Any = work.state_of(cells)
        for span, (steps, _) in enumerate(spans):
            task, compute = (f"indices-{token}", span, *at), work.job.part(steps, cells, len(blocks)).compute
            graph[task] = (compute, before, *((array.name, span, *at) for array in inputs))
            graph.update({(f"{name}-{token}", span, *at): (partial(_pick, name), task) for name in names})
            before = (f"carried-{token}", span, *at)
            graph[before] = (partial(_pick, STATE), task)
        graph[f"{STATE}-{token}", 0, *at] = before

    rows = dict.fromkeys(names, tuple(rows.stop - rows.start for _, rows in spans)) | {STATE: (work.job.run.parts,)}
    return {name: dask.array.Array(graph, f"{name}-{token}", (rows[name], *space_chunks), dtype=float) for name in rows}


def block_shape(work: Work, workers: int) -> dict[str, int]:
    """Choose whole multiples of the chunks that a file is stored in, so that none is read twice."""
    variable, time = max(work.variables, key=lambda each: each.ndim), next(iter(work.dims))
    stored = variable.encoding.get("preferred_chunks", {})
    block = {dim: min(stored.get(dim, 1), size) for dim, size in work.dims.items()}
    block[time] = max(block[time], 24 * work.job.run.picks_days)
    while math.prod(block.values()) > 4 * _BLOCK_VALUES:
        longest = max(block, key=block.__getitem__)
        block[longest] = -(-block[longest] // 2)
    cells_each = math.prod(work.dims.values()) / work.dims[time] / workers
    for dim in map(str, reversed(variable.dims)):  # the last lies closest together in the file
        values = math.prod(block.values())
        room = _BLOCK_VALUES / values if dim == time else min(_BLOCK_VALUES, cells_each * block[time]) / values
        chunks = math.ceil(work.dims[dim] / block[dim])
        block[dim] = min(block[dim] * math.ceil(chunks / math.ceil(chunks / max(room, 1))), work.dims[dim])
    return block


def stream(
    work: Work, block: Mapping[str, int], scheduler: Scheduler, workers: int
) -> Iterator[tuple[slice, tuple[slice, ...], dict[str, Floats]]]:
    """Give each block's rows, cells and results, computing one block for each worker at a time.

    In one graph of the whole, Dask would compute far ahead of the writing, and fill the memory.
    """
    time, *space = work.dims
    cuts = (
        [slice(at, min(at + block[dim], work.dims[dim])) for at in range(0, work.dims[dim], block[dim])]
        for dim in space
    )
    all_cells, spans = list(product(*cuts)), work.job.spans(block[time])
    for first in range(0, len(all_cells), workers):
        wave = all_cells[first : first + workers]
        states = list(map(work.state_of, wave))
        for steps, rows in spans:
            graph = {}
            for cells, state in zip(wave, states, strict=True):
                window = dict(zip(work.dims, (steps, *cells), strict=True))
                task = partial(_read_and_compute, work.job.part(steps, cells, len(wave)), state, work.variables, window)
                graph[f"indices-{uuid4().hex}"] = (task,)
            results = scheduler(graph, list(graph))
            states = [result[STATE] for result in results]
            yield from ((rows, cells, result) for cells, result in zip(wave, results, strict=True))


def _read_and_compute(
    job: Job, state: Floats | None, variables: Sequence[xr.Variable], window: Mapping[str, slice]
) -> dict[str, Floats]:
    shape = {dim: part.stop - part.start for dim, part in window.items()}
    pieces = (variable.isel(window, missing_dims="ignore").compute().set_dims(shape).values for variable in variables)
    return job.compute(state, *pieces)


def _slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(*edges) for edges in pairwise(accumulate(sizes, initial=0))]


def _pick(name: str, results: Mapping[str, Floats]) -> Floats:
    return results[name]
