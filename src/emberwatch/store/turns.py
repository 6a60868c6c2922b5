"""Processes taking turns to write one SQLite file.

SQLite's own lock would do, but before 3.51.3 a commit in one process could corrupt a checkpoint in another. This one
covers both. It is taken for every commit, for which `filelock` is many times too slow.
"""

import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import fcntl

WAIT_S = 30


class WriteTurn:
    """A lock on a file beside the database, held inside `with`. On Windows, SQLite's own lock has to do."""

    def __init__(self, database: Path) -> None:
        self._path = database.with_name(f"{database.name}-write")
        self._file: IO[bytes] | None = None

    def __enter__(self) -> None:
        if sys.platform == "win32":
            return None
        self._file = self._file or self._path.open("ab")
        deadline = time.monotonic() + WAIT_S
        while time.monotonic() < deadline:
            with suppress(BlockingIOError):
                return fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.001)
        raise TimeoutError(f"another process has been writing for {WAIT_S} s")

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def close(self) -> None:
        """Let go of the file."""
        if self._file is not None:
            self._file.close()
            self._file = None
