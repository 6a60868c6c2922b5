"""Names of months and weekdays."""

import polars as pl

CALENDAR_NAMES = {
    "month": (
        *("January", "February", "March", "April", "May", "June"),
        *("July", "August", "September", "October", "November", "December"),
    ),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
}


def calendar_numbers(names: pl.Series, kind: str) -> pl.Series:
    """Number months from January or weekdays from Monday. Names may be cut to three letters or more, or be numbers.

    >>> calendar_numbers(pl.Series(["mar", "Sept.", "12", "soon"]), "month").to_list()
    [3, 9, 12, None]
    """
    spellings = {
        spelling: number
        for number, name in enumerate(CALENDAR_NAMES[kind], start=1)
        for spelling in (str(number), f"{number:02}", *(name[:end].lower() for end in range(3, len(name) + 1)))
    }
    text = names.cast(pl.String).str.strip_chars(" .").str.to_lowercase()
    return text.replace_strict(spellings, default=None, return_dtype=pl.Int64)
