"""Saying, for each fire, what drove its prediction and what the model could not use."""

import numpy as np
import polars as pl

from emberwatch.readers import Table
from emberwatch.scoring.sizes import Floats
from emberwatch.size.features import Column, Recipe
from emberwatch.size.inputs import texts_of

_SHOWN = 3
_LEAST_EFFECT = 0.05  # in log odds
_MARGIN = 0.05  # of the training range, before a value counts as outside it


def leading_drivers(columns: tuple[Column, ...], values: Floats, effects: Floats) -> pl.Series:
    """Name each fire's largest effects, like "wind 30 raises; fuel D1 lowers". An unknown value is never named."""
    effects = np.where(np.isnan(values), 0, effects)
    labels = [_labels(column, own) for column, own in zip(columns, values.T, strict=True)]
    coordinates = [place for place, column in enumerate(columns) if column.variable in ("latitude", "longitude")]
    if len(coordinates) == 2:
        first, second = coordinates
        effects[:, first], effects[:, second] = effects[:, first] + effects[:, second], 0
        labels[first] = pl.repeat("location", len(values), eager=True)
    all_labels, rows, phrases = pl.concat(labels), np.arange(len(values)), {}
    for rank, place in enumerate(np.argsort(-np.abs(effects), axis=1)[:, :_SHOWN].T):
        effect = effects[rows, place]
        verb = pl.Series([None, " raises", " lowers"]).gather((effect > _LEAST_EFFECT) + 2 * (effect < -_LEAST_EFFECT))
        phrases[str(rank)] = all_labels.gather(place * len(values) + rows) + verb
    return _joined(pl.DataFrame(phrases))


def input_notes(recipe: Recipe, table: Table, values: Floats) -> pl.Series:
    """Name each fire's inputs that are missing, unknown to the model, or outside what it has seen."""
    places = [column.source for column in recipe.columns]
    notes = [pl.repeat(None, len(values), dtype=pl.String, eager=True)]
    for given in recipe.inputs:
        own = values[:, places.index(given)]
        doubtful = unknown = np.isnan(own)
        if given.low is not None and given.high is not None:
            doubtful = unknown | (
                np.abs(own - np.clip(own, given.low, given.high)) > _MARGIN * (given.high - given.low)
            )
        if doubtful.any():
            text = texts_of(table, table.find(given.name))
            outside = f" is outside the range seen, {given.low or 0:g} to {given.high or 0:g}"
            problem = pl.Series([outside, " is unknown to the model"]).gather(unknown.astype(int))
            note = (f"{given.name} " + text + problem).fill_null(f"no {given.name}")
            notes.append(note.scatter(np.flatnonzero(~doubtful), None))
    return _joined(pl.DataFrame({str(place): note for place, note in enumerate(notes)}))


def _labels(column: Column, values: Floats) -> pl.Series:
    distinct, place = np.unique(np.nan_to_num(values), return_inverse=True)
    given = column.source
    if given.levels:
        names = pl.Series([given.levels[int(code) - (given.kind != "category")] for code in distinct], dtype=pl.String)
    elif column.words.startswith("season") and given.kind == "date":
        names = pl.Series(np.datetime64("2023-12-31") + distinct.astype(int)).dt.to_string("(%B)")
    else:
        rounded = pl.Series(np.floor(distinct) if given.kind == "date" else distinct).round_sig_figs(4)
        names = rounded.cast(pl.String).str.strip_suffix(".0")
    return (f"{column.words} " + names).gather(place)


def _joined(parts: pl.DataFrame) -> pl.Series:
    return parts.select(pl.concat_str(pl.all(), separator="; ", ignore_nulls=True).replace("", None)).to_series()
