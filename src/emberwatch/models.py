"""Opening a model of any kind."""

from os import PathLike
from pkgutil import resolve_name
from typing import Any

from emberwatch.errors import InputError
from emberwatch.modelfile.archive import damaged_model, read_model_file

# Named, not imported: rating with a model must not pay for the libraries of the other kinds.
_OPENERS = {
    "rating": "emberwatch.rating.model:open_rating_model",
    "forecast": "emberwatch.rating.forecast.model:open_forecast_model",
    "size": "emberwatch.size.model:open_size_model",
}


def load_model(source: str | PathLike[str] | bytes, *, kind: str | None = None) -> Any:
    """Open an `.ember` file as a rating, forecast or size model. With `kind`, refuse the other kinds."""
    file = None if isinstance(source, bytes) else source
    stored = read_model_file(source)
    if stored.kind not in _OPENERS:
        raise damaged_model(file)
    if kind not in (None, stored.kind):
        raise InputError(
            f"this is a {stored.kind} model, and a {kind} model is needed.",
            file=file,
            fix=f"Make one with: emberwatch train {kind}",
        )
    try:
        return resolve_name(_OPENERS[stored.kind])(stored)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged_model(file) from error
