"""The state that a result carries, so that the next run can continue it."""

from collections.abc import Hashable, Mapping

import xarray as xr

from emberwatch.errors import InputError
from emberwatch.indices.run import Run
from emberwatch.indices.system import Floats, floats


def state_name(run: Run) -> str:
    return f"{run.system.name.replace('-', '_')}_state"


def end_of(previous: xr.Dataset | None) -> tuple[str, int] | None:
    """Give the last time of an earlier run's weather, and its step in hours."""
    for variable in () if previous is None else previous.variables.values():
        if {"last_time", "step_hours"} <= variable.attrs.keys():
            return str(variable.attrs["last_time"]), int(variable.attrs["step_hours"])
    return None


def saved_state(
    previous: xr.Dataset | None, run: Run, space: Mapping[str, int], coords: Mapping[Hashable, xr.Variable]
) -> Floats | None:
    """Give a system's (parts, ...) state, having made sure that it is of these cells."""
    if previous is None or run.parts == 0:
        return None
    name = state_name(run)
    if name not in previous.variables or end_of(previous) is None:
        raise InputError(f'the earlier run holds no state of "{run.system.name}".', fix="Resume with the same systems.")
    saved, part = previous.variables[name], f"{name}_part"
    places = [key for key, each in coords.items() if each.ndim and set(each.dims) <= set(space) and key in previous]
    same_shape = {dim: size for dim, size in saved.sizes.items() if dim != part} == space
    if not (same_shape and all(coords[key].broadcast_equals(previous.variables[key]) for key in places)):
        raise InputError("the earlier run had other cells.", fix="Resume on the same grid, in the same order.")
    if saved.sizes.get(part) != run.parts:
        raise InputError("the earlier run had another fire season.", fix="Resume with the same settings.")
    return floats(saved.transpose(part, *space).values)
