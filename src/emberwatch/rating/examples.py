"""The labelled rows that a rating model learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from emberwatch.errors import InputError
from emberwatch.indices.registry import COLUMNS as INDEX_COLUMNS
from emberwatch.rating.factors import Factor
from emberwatch.rating.history import Period
from emberwatch.rating.labels import local_days, record_days, row_labels
from emberwatch.rating.limits import ClassLimits
from emberwatch.rating.rate import run
from emberwatch.rating.rater import Features
from emberwatch.rating.terms import Term
from emberwatch.readers import StationRecord
from emberwatch.scoring.splits import Fold, blocked_folds
from emberwatch.site import DangerClass
from emberwatch.variables import COLUMNS
from emberwatch.weather.memory import Memory
from emberwatch.weather.readings import DAY_US

MIN_ROWS = 30
MOST_ROWS = 60_000  # more are sampled, as they no longer improve the fit

_FOLDS = 5


@dataclass(frozen=True)
class Examples:
    """Labelled rows with known weather, in the order of station and time."""

    features: Features
    labels: NDArray[np.int8]
    station: NDArray[np.int64]
    time_us: NDArray[np.int64]
    days: NDArray[np.datetime64]
    daily: bool
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[Any]) -> "Examples":
        features = {name: column[rows] for name, column in self.features.items()}
        arrays = self.labels[rows], self.station[rows], self.time_us[rows], self.days[rows]
        return Examples(features, *arrays, self.daily, self.notes)

    @property
    def weeks(self) -> NDArray[np.int64]:
        """Each row's week: the blocks in which errors are taken to hang together."""
        return self.time_us // (7 * DAY_US)

    def has(self, column: str) -> NDArray[np.bool_]:
        """Which rows have a value for a feature."""
        return np.isfinite(self.features[column])

    def having(self, columns: Iterable[str]) -> "Examples":
        """The rows that have all of some features."""
        return self[np.logical_and.reduce([self.has(column) for column in ("fwi", *columns)])]

    def matrix(self, terms: Sequence[Term]) -> NDArray[np.float64]:
        """Some inputs as (rows, inputs)."""
        return np.column_stack([self.features[term.column] for term in terms])

    def folds(self) -> list[Fold]:
        """Unbroken periods to hold out, each a day clear of its training rows, which need two classes."""
        folds = blocked_folds(self.time_us, _FOLDS, gap=DAY_US)
        return [fold for fold in folds if np.ptp(self.labels[fold.train]) > 0]

    def period(self) -> Period:
        """What a model records of these rows."""
        return Period.of(self.station, self.time_us, self.days, self.labels, daily=self.daily)


def records_before(records: Sequence[StationRecord], until: date | str | None) -> list[StationRecord]:
    """Cut the records off ahead of a local date, and make sure that they are all daily or all finer."""
    if len({record.station.daily for record in records}) > 1:
        raise InputError("Daily and hourly stations cannot share a model.", fix="Train one model for each kind.")
    if until is None:
        return list(records)
    try:
        end = np.datetime64(date.fromisoformat(until) if isinstance(until, str) else until, "D")
    except ValueError:
        raise InputError(f'"{until}" is not a date.', fix="Write it like 2025-01-31.") from None
    cut = [replace(record, readings=record.readings.filter(record_days(record) < end)) for record in records]
    if not (cut := [record for record in cut if record.readings.height]):
        raise InputError(f"Too few rows: no reading is earlier than {end}.", fix="Give a later --until.")
    return cut


def gather_examples(
    records: Sequence[StationRecord],
    label: str,
    classes: Sequence[DangerClass],
    *,
    indices: Sequence[str] = (),
    factors: Sequence[Factor] = (),
    memory: bool = False,
) -> Examples:
    """Send the records through the pipeline, and keep the rows that have both a label and known weather."""
    notes = [note for factor in factors for note in _check_factor(factor, records, label)]
    carrier = ClassLimits(
        factors=tuple(each.name for each in factors), levels={each.name: each.levels for each in factors}
    )
    if len(set(carrier.factors)) < len(factors):
        raise InputError("A factor is given twice.", fix="Give each --factor once.")
    rows, stations = run(records, carrier, indices=indices, memory=memory), [record.station for record in records]
    labels = row_labels(records, rows, label, classes)
    kept = np.flatnonzero((labels > 0) & (rows.rating > 0))
    if unrated := np.count_nonzero(labels) - len(kept):
        notes.append(f"Left out {unrated:,} labelled rows whose weather is unknown.")
    if len(kept) > MOST_ROWS:
        notes.append(f"It learned from a sample of the {len(kept):,} labelled rows.")
        kept = np.sort(np.random.default_rng(0).choice(kept, MOST_ROWS, replace=False))
    _check_labels(labels[kept], label)
    days = local_days(stations, rows.station, rows.time_us)
    return Examples(rows.features, labels, rows.station, rows.time_us, days, stations[0].daily, tuple(notes))[kept]


def _check_labels(labels: NDArray[np.int8], column: str) -> None:
    if len(labels) < MIN_ROWS:
        problem = (
            f"too few rows to learn from: {len(labels)} have a label and known weather, and {MIN_ROWS} are needed."
        )
        raise InputError(problem, column=column, fix="Give a longer record, or leave out --label to fit local limits.")
    if np.ptp(labels) == 0:
        problem = f"the labels hold one class only ({labels[0]}), so there is nothing to learn."
        raise InputError(problem, column=column, fix="Include days of both low and high danger.")


def _check_factor(factor: Factor, records: Sequence[StationRecord], label: str) -> list[str]:
    """Refuse a factor that cannot be used, and give a note on any words that its scale lacks."""
    name = factor.name
    if name in (*COLUMNS, *INDEX_COLUMNS, *Memory.columns, "time", "station", label):
        raise InputError(f'"{name}" cannot be a further factor, as the name is in use.', fix="Rename the column.")
    values = [
        record.readings[name] if name in record.readings.columns else pl.Series([record.station.factors.get(name)])
        for record in records
    ]
    if all(each.null_count() == len(each) for each in values):
        raise InputError(f'The factor "{name}" is in no column and in no station\'s settings.', fix="Check its name.")
    texts = (each.drop_nulls().unique() for each in values if each.dtype == pl.String)
    words = {
        word.strip().casefold() for each in texts for word in each.filter(each.cast(float, strict=False).is_null())
    }
    if (unlisted := ", ".join(sorted(words - set(factor.levels))[:10])) and not factor.levels:
        fix = f"List them from safest to most dangerous: --factor {name}=WORD,WORD,..."
        raise InputError(f'The factor "{name}" holds words: {unlisted}.', fix=fix)
    return [f"The scale of {name} lacks: {unlisted}. Those rows count as having no {name}."] if unlisted else []
