"""The one way in which kernels are compiled and cached."""

import hashlib
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parent
_OWN_IMPORT = re.compile(rb"^from emberwatch\.([\w.]+) import", re.MULTILINE)


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with numba: serial, without the GIL, and cached between runs.

    numba notices only edits to the function's own file, so the cache folder is named after that file and every
    module it imports from. Import other kernels as `from emberwatch.folder.module import name`.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    config = cast(Any, numba.config)
    users_folder = config.CACHE_DIR
    digest = _source_digest(Path(function.__code__.co_filename))
    config.CACHE_DIR = str(Path(users_folder or user_cache_path("emberwatch") / "kernels") / digest)
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # No folder is writable: the kernel still works, compiled anew in each process.
    finally:
        config.CACHE_DIR = users_folder
    return compiled


@cache
def _source_digest(module: Path) -> str:
    source = module.read_bytes()
    digest = hashlib.sha256(source)
    for name in _OWN_IMPORT.findall(source):
        imported = _SOURCE_ROOT.joinpath(*name.decode().split(".")).with_suffix(".py")
        if imported.exists():
            digest.update(_source_digest(imported).encode())
    return digest.hexdigest()[:16]
