"""Errors that tell the user where the mistake is and how to repair it."""

from os import PathLike


class EmberwatchError(Exception):
    """A problem that the user can repair. The command line prints it and exits 2."""


class InputError(EmberwatchError, ValueError):
    """A mistake in a file, a setting or an argument."""

    def __init__(
        self,
        problem: str,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: str | None = None,
        fix: str | None = None,
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.file = None if file is None else str(file)
        self.line = line
        self.column = column
        self.fix = fix

    def __str__(self) -> str:
        places = (self.file, self.line and f"line {self.line}", self.column and f'column "{self.column}"')
        place = ", ".join(part for part in places if part)
        message = f"{place}: {self.problem}" if place else self.problem
        return f"{message}\n{self.fix}" if self.fix else message


class MissingExtraError(EmberwatchError, ImportError):
    """A feature needs one of the package's extras."""

    def __init__(self, extra: str) -> None:
        super().__init__(f'This needs the "{extra}" extra. In a clone of Emberwatch, run: pip install ".[{extra}]"')
