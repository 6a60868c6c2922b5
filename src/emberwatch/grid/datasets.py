"""Indices from an xarray Dataset."""

from collections.abc import Hashable, Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import xarray as xr
from pydantic import ValidationError

from emberwatch.errors import InputError
from emberwatch.grid.blocks import STATE, Job, compute_lazily, compute_now, usable_cores
from emberwatch.grid.sources import Finder
from emberwatch.grid.time_axis import TimeAxis, find_time_axis
from emberwatch.indices.ranges import within_range
from emberwatch.indices.registry import find_systems
from emberwatch.indices.run import Run
from emberwatch.indices.system import Floats, Ground, facts_of, floats
from emberwatch.site import IndexSettings, StartCodes, Station


def fire_weather_index(dataset: xr.Dataset, **options: Any) -> xr.Dataset:
    """Give ffmc, dmc, dc, isi, bui, fwi and dsr from a Dataset of tas, hurs, sfcWind, pr and lat.

    Daily weather gives the daily system. Hourly weather, which also needs lon, gives FWI2025. The options are those
    of `grid_indices`.
    """
    return grid_indices(dataset, None, **options)


def grid_indices(
    dataset: xr.Dataset,
    systems: str | Sequence[str] | None = None,
    *,
    previous: xr.Dataset | None = None,
    start_codes: StartCodes | None = None,
    settings: IndexSettings | None = None,
    timezone: str | None = None,
    variables: Mapping[str, str] = {},
    units: Mapping[str, str] = {},
    threads: int | None = None,
    lazy: bool = False,
) -> xr.Dataset:
    """Compute any systems on daily or hourly (UTC) weather, whatever its other dimensions and their order.

    The result carries its final state, so passing it as `previous` continues it. A daily system reads hourly weather
    in the standard time of `timezone`, or else of each longitude. `variables` names the variable for a role, and
    `units` overrides a variable's own. The result is lazy if the weather is, or if `lazy` is set.
    """
    axis, finder = find_time_axis(dataset), Finder(dataset, variables, units)
    step_hours = axis.step_hours or _step_of_one_time(previous, systems)
    try:
        station = Station(timezone=timezone, start_codes=start_codes, indices=settings or IndexSettings())
    except ValidationError as error:
        raise InputError(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    clock_offset_us = station.standard_offset // timedelta(microseconds=1)
    runs = [
        Run(s, step_hours == 1, station.indices, clock_offset_us) for s in find_systems(systems, hourly=step_hours == 1)
    ]
    if len({run.picks_days for run in runs}) > 1:
        raise InputError(
            "daily and hourly systems cannot share one time axis.", fix="Compute them one after the other."
        )
    results = [_one_system(finder, axis, run, station, previous, threads or usable_cores(), lazy) for run in runs]
    result = results[0] if len(results) == 1 else xr.merge(results, join="outer", compat="override")
    notes = " ".join(note for each in results for note in each.attrs["notes"])
    result.attrs = {"Conventions": "CF-1.10", "source": "Emberwatch", "title": "; ".join(r.system.words for r in runs)}
    result.attrs |= {"comment": notes} if notes else {}
    return result


def _step_of_one_time(previous: xr.Dataset | None, systems: str | Sequence[str] | None) -> int:
    for variable in () if previous is None else previous.variables.values():
        if "step_hours" in variable.attrs:
            return int(variable.attrs["step_hours"])
    return 1 if any(system.hourly_only for system in find_systems(systems, hourly=False)) else 24


def _one_system(
    finder: Finder, axis: TimeAxis, run: Run, station: Station, previous: xr.Dataset | None, threads: int, lazy: bool
) -> xr.Dataset:
    sources = finder.sources(run)
    weather = [finder.dataset.variables[source.name] for source in sources.values()]
    order = tuple(dict.fromkeys(str(dim) for each in sorted(weather, key=lambda each: -each.ndim) for dim in each.dims))
    space = {dim: finder.dataset.sizes[dim] for dim in order if dim != axis.dim}
    _check_dims(sources, weather, axis.dim, order, space)
    facts = _facts(finder, run, station, space)
    coords = _coords(finder, order)
    first, state = (0, None) if previous is None else _resumed(previous, run, axis, facts, space, coords)

    job = Job(run, sources, axis.time_us[first:], facts, threads)
    weather = [each.isel({axis.dim: slice(first, None)}) for each in weather] if first else weather
    dims = {axis.dim: len(job.time_us), **space}
    if lazy or any(each.chunks for each in weather):
        arrays = compute_lazily(job, state, weather, dims)
    else:
        arrays = compute_now(job, state, *(each.compute().set_dims(dims).values for each in weather))

    rows = slice(None)
    if first or run.picks_days:
        coords = {name: each for name, each in coords.items() if axis.dim not in each.dims}
        coords[axis.dim], rows = _result_times(job, axis, first)
    if len(arrays[STATE]):
        saved = {"last_time": axis.index[-1].isoformat(), "step_hours": 1 if run.hourly else 24}
        name = _state_name(run)
        coords[name] = xr.Variable((f"{name}_part", *space), arrays[STATE], {"long_name": "state to resume", **saved})
    columns = {
        name: xr.Variable(tuple(dims), arrays[name][rows], {"long_name": words, "units": unit}).transpose(*order)
        for name, words, unit, *_ in run.system.columns
    }
    notes = run.notes(Ground(*facts.reshape(len(facts), -1)))
    if not run.hourly and "time: mean" in weather[0].attrs.get("cell_methods", ""):
        notes.append(f"Daily means stand in for the afternoon's weather, so {run.system.name} understates the danger.")
    return xr.Dataset(columns, coords, {"notes": notes})


def _check_dims(
    sources: Mapping[str, Any],
    weather: Sequence[xr.Variable],
    time: str,
    order: Sequence[str],
    space: Mapping[str, int],
) -> None:
    for source, variable in zip(sources.values(), weather, strict=True):
        if time not in variable.dims:
            raise InputError(f'"{source.name}" has no {time} dimension.')
    if len(order) > max(variable.ndim for variable in weather):
        raise InputError(f"the weather lies on different grids ({', '.join(order)}).", fix="Regrid it to one.")
    if 0 in space.values():
        raise InputError("there are no cells.")


def _facts(finder: Finder, run: Run, station: Station, space: Mapping[str, int]) -> Floats:
    """Take each field of `Ground` from the dataset's variable of that name, or else from the settings."""
    facts = np.empty((len(Ground._fields), *space.values()))
    facts.T[...] = facts_of([station])[:, 0]
    names = {"latitude": finder.find("lat"), "longitude": finder.find("lon")}
    by_longitude = run.hourly and station.timezone is None and "utc_offset_h" not in finder.dataset.variables
    needs = (*run.system.needs, *["longitude"] * (by_longitude and run.picks_days))
    for at, fact in enumerate(Ground._fields):
        name = names.get(fact, fact)
        if fact in names and fact not in needs:
            continue
        variable = finder.dataset.variables.get(name)
        if variable is not None and set(variable.dims) <= set(space):
            facts[at] = within_range(fact, floats(variable.compute().set_dims(space).values), label=f'"{name}"')
        elif fact in names:
            fix = f"Add a coordinate named {fact[:3]}, in degrees, or name it: --variable {fact[:3]}=NAME"
            raise InputError(f"the cells have no {fact}.", fix=fix)
    ground = Ground(*facts.reshape(len(facts), -1))
    ground.longitude[ground.longitude > 180] -= 360
    if by_longitude:
        zone = np.rint(np.nan_to_num(ground.longitude) / 15)
        ground.utc_offset_h[:] = np.where(zone == -12, 12, zone)
    ground.utc_offset_h[np.isnan(ground.utc_offset_h)] = 0
    run.check(ground)
    return facts


def _coords(finder: Finder, dims: Sequence[str]) -> dict[Hashable, xr.Variable]:
    dataset, coords = finder.dataset, {}
    for name in dict.fromkeys([*dataset.coords, finder.find("lat"), finder.find("lon")]):
        variable = dataset.variables.get(name)
        if variable is not None and set(variable.dims) <= set(dims) and "last_time" not in variable.attrs:
            coords[name] = kept = variable.copy(deep=False).load()
            kept.attrs = {key: value for key, value in variable.attrs.items() if key != "bounds"}
            kept.encoding = {}
    return coords


def _state_name(run: Run) -> str:
    return f"{run.system.name.replace('-', '_')}_state"


def _resumed(
    previous: xr.Dataset,
    run: Run,
    axis: TimeAxis,
    facts: Floats,
    space: Mapping[str, int],
    coords: Mapping[Hashable, xr.Variable],
) -> tuple[int, Floats | None]:
    """Give the first step that the earlier run did not take, and its state."""
    parts, name = len(run.start(Ground(*np.empty((len(facts), 0))))), _state_name(run)
    if parts == 0:
        return 0, None
    if name not in previous.variables or "last_time" not in previous[name].attrs:
        raise InputError(f'the earlier run holds no state of "{run.system.name}".', fix="Resume with the same systems.")
    saved = previous.variables[name]
    first = axis.after(str(saved.attrs["last_time"]), int(saved.attrs["step_hours"]))
    places = [key for key, each in coords.items() if each.ndim and axis.dim not in each.dims and key in previous.coords]
    same_places = all(coords[key].broadcast_equals(previous.variables[key]) for key in places)
    if not same_places or {dim: size for dim, size in saved.sizes.items() if dim != f"{name}_part"} != space:
        raise InputError("the earlier run had other cells.", fix="Resume on the same grid, in the same order.")
    if saved.sizes[f"{name}_part"] != parts:
        raise InputError("the earlier run had another fire season.", fix="Resume with the same settings.")
    return first, floats(saved.transpose(f"{name}_part", *space).values)


def _result_times(job: Job, axis: TimeAxis, first: int) -> tuple[xr.Variable, slice]:
    """Give the result's times. Of days picked from hours, keep those in which some cell's hour came."""
    index, run = axis.index[first:], job.run
    if not run.picks_days:
        return xr.Variable(axis.dim, index), slice(None)
    due_hours = np.unique(run.due_hours(Ground(*job.facts).utc_offset_h))
    due = np.flatnonzero(np.isin(run.clock(job.time_us)[1], due_hours))
    if len(due) == 0:
        raise InputError(
            f'the weather does not include {run.system.hour}:00 local time, when "{run.system.name}" is read.'
        )
    rows, at = np.unique(job.rows()[due], return_index=True)
    dates = (index[due[at]] + timedelta(microseconds=run.clock_offset_us)).floor("D")
    return xr.Variable(axis.dim, dates), slice(rows[0], rows[-1] + 1)
