"""`train rating`: from station records, with or without labels, to a model."""

from collections.abc import Sequence
from datetime import date
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from emberwatch.errors import InputError
from emberwatch.rating.climate import fit_local_limits
from emberwatch.rating.examples import Examples, gather_examples, records_before
from emberwatch.rating.factors import Factor, parse_factor
from emberwatch.rating.history import Period
from emberwatch.rating.labels import with_daily_labels
from emberwatch.rating.limits import ClassLimits
from emberwatch.rating.local import Fitted, fit_local
from emberwatch.rating.model import Method, RatingModel, Training
from emberwatch.rating.rate import as_records, run
from emberwatch.rating.scorecard import FAR, Curve, Scorecard, classify, cuts_for_all_classes
from emberwatch.rating.terms import FWI, GROUND, SUNLIGHT, WEATHER, Term, index_terms, remembered_terms, words_for
from emberwatch.scoring.intervals import Estimate, mean_interval
from emberwatch.scoring.verdict import Verdict, judge
from emberwatch.site import DEFAULT_CLASSES, DangerClass, Site, Station

_LEAST_COVERAGE = 0.5  # of an optional input, among the labelled rows
_WEEKS_TO_JUDGE, _ROWS_TO_JUDGE = 6, 100
_FEW_ROWS = 10


def train_rating(
    source: Any,
    station: Station | Site | None = None,
    *,
    label: str | None = None,
    method: Method = "auto",
    until: date | str | None = None,
    indices: Sequence[str] = (),
    factors: Sequence[str | Factor] = (),
    daily_labels: Any = None,
    classes: Sequence[DangerClass] | None = None,
) -> Any:
    """Learn a site's classes from files, frames or records, using the rows before the date `until`.

    With a `label` column (in the weather, or in a table of `daily_labels`) this gives a `RatingModel`, which also reads
    any registered `indices` and further `factors`. Without, it gives `LocalLimits` for the FWI or the one index named.
    """
    parsed, by_index = [parse_factor(each) for each in factors], index_terms(indices)
    _check_choices(label, method, by_index, parsed, daily_labels)
    keep = [factor.name for factor in parsed] + ([label] if label and daily_labels is None else [])
    records = records_before(as_records(source, station, keep=keep), until)
    if label is None:
        column = by_index[0].column if by_index else "fwi"
        return fit_local_limits(run(records, indices=[column]).closed, [each.station for each in records], column)
    if daily_labels is not None:
        records = with_daily_labels(records, daily_labels, label)
    classes = classes or (station.classes if isinstance(station, Site) else DEFAULT_CLASSES)
    examples = gather_examples(
        records, label, classes, indices=[term.column for term in by_index], factors=parsed, memory=method == "auto"
    )
    return _fit_model(examples, label, method, by_index, parsed)


def _check_choices(
    label: str | None, method: str, indices: list[Term], factors: list[Factor], daily_labels: Any
) -> None:
    if method not in get_args(Method):
        raise InputError(f'"{method}" is not a method.', fix=f"Choose from: {', '.join(get_args(Method))}.")
    if label is None and (method != "auto" or factors or len(indices) > 1 or daily_labels is not None):
        raise InputError(
            "Without labels, only the limits of one index can be fitted.",
            fix="Add --label COLUMN to use RAFFIA, factors, daily labels or several indices.",
        )


def _fit_model(
    examples: Examples, label: str, method: Method, indices: list[Term], factors: list[Factor]
) -> RatingModel:
    always = [*WEATHER, *(remembered_terms(daily=examples.daily) if method == "auto" else ())]
    sensors = [term for term in (*GROUND, *[SUNLIGHT] * (method == "auto")) if examples.has(term.column).any()]
    asked = [*indices, *(Term(factor.name, factor.danger, factor.name, 24) for factor in factors)]
    optional, notes = _usable(
        examples, [term for term in (*sensors, *asked) if term.column not in {t.column for t in always}]
    )

    def fit(rows: Examples, terms: list[Term]) -> Fitted:
        return (
            fit_local(rows.features, rows.labels, terms, rows.folds())
            if method == "auto"
            else _fit_raffia(rows, terms, method)
        )

    complete = examples.having(term.column for term in optional)
    fitted = fit(complete, always + optional)
    if method == "auto" and FWI.column not in fitted.scorecard.columns:
        # Labels that were cut from the FWI itself are best met by the FWI.
        by_fwi = fit(complete, [FWI, *optional])
        if _gain(complete, by_fwi.held_out, fitted.held_out).low > 0:
            fitted, always = by_fwi, [FWI]
            notes.append(
                "The FWI fits these labels better than the weather and its memory, so the model reads the FWI."
            )
    scorecards = [fitted.scorecard]
    if used := [words_for(term.column) for term in optional if term.column in fitted.scorecard.columns]:
        scorecards.append(fit(examples, always).scorecard)
        notes.append(
            f"It also reads {', '.join(used)}. Where that is missing, it rates from the weather, marked estimated."
        )

    hits, verdict = _judge(complete, fitted.held_out)
    period = examples.period()
    training = Training(
        method=method,
        label=label,
        period=period,
        factors={factor.name: dict(factor.levels) for factor in factors if factor.name in fitted.scorecard.columns},
        penalty=fitted.penalty,
        highest_fwi=examples.features["fwi"].max(),
        hits=hits,
        verdict=verdict,
        notes=(*examples.notes, *notes, *_class_notes(period)),
    )
    return RatingModel(training, scorecards)


def _usable(examples: Examples, candidates: list[Term]) -> tuple[list[Term], list[str]]:
    """The optional inputs that vary and cover enough rows of every class, and a note on each of the others."""
    usable, notes = [], []
    for term in candidates:
        rows = examples.having(each.column for each in (*usable, term))
        if len(rows) < _LEAST_COVERAGE * len(examples) or set(rows.labels.tolist()) != set(examples.labels.tolist()):
            notes.append(f"Left out {words_for(term.column)}: too many labelled rows lack it.")
        elif np.ptp(rows.features[term.column]) == 0:
            notes.append(f"Left out {words_for(term.column)}: it has one value in all the labelled rows.")
        else:
            usable.append(term)
    return usable, notes


def _fit_raffia(examples: Examples, terms: list[Term], method: Method) -> Fitted:
    from emberwatch.rating.raffia import RaffiaClassifier

    def scorecard_for(rows: Examples) -> Scorecard:
        values = rows.matrix(terms)
        model = RaffiaClassifier(directions=[term.danger for term in terms], learn_cuts=method == "raffia")
        score = model.fit(values, rows.labels).danger_score(values)
        reach = FAR * np.array([-1.0, 0.0, 1.0])
        curves = tuple(
            Curve(term.column, term.driver, mean + reach, slope * reach)
            for term, mean, slope in zip(terms, values.mean(axis=0), model.theta_ * model.scale_, strict=True)
        )
        cuts = cuts_for_all_classes(model.cuts_, model.classes_, score) if model.learn_cuts else _PUBLISHED_CUTS
        return Scorecard(curves, cuts - score.mean())

    held_out = np.zeros(len(examples), np.int8)
    for train, test in examples.folds():
        scorecard = scorecard_for(examples[train])
        held_out[test] = classify(scorecard.score(examples[test].features), scorecard.cuts)
    return Fitted(scorecard_for(examples), held_out)


_PUBLISHED_CUTS = np.log(np.arange(1, 5) / np.arange(4, 0, -1))  # 0.2 to 0.8, ahead of the sigmoid


def _judge(examples: Examples, held_out: NDArray[np.int8]) -> tuple[dict[str, float], Verdict]:
    """Compare the held-out ratings with the commonest class and the generic FWI classes."""
    scored = held_out > 0
    if not scored.any():
        return {}, Verdict.TOO_LITTLE_DATA
    baselines = {
        "generic FWI classes": ClassLimits().rate(examples.features).rating,
        "commonest class": np.full(len(examples), np.bincount(examples.labels).argmax()),
    }
    hits = {
        name: np.mean((each == examples.labels)[scored]) for name, each in {"this model": held_out, **baselines}.items()
    }
    enough = len(np.unique(examples.weeks[scored])) >= _WEEKS_TO_JUDGE and scored.sum() >= _ROWS_TO_JUDGE
    return hits, judge(*(_gain(examples, held_out, each) for each in baselines.values()), enough_data=enough)


def _gain(examples: Examples, rating: NDArray[Any], other: NDArray[Any]) -> Estimate:
    """By how many classes `rating` lies nearer to the labels than `other`, drawing whole weeks for the interval."""
    gain = np.abs(other - examples.labels) - np.abs(rating - examples.labels)
    return mean_interval(gain[rating > 0], examples.weeks[rating > 0])


def _class_notes(period: Period) -> list[str]:
    counts = dict(enumerate(period.class_counts, start=1))
    highest = max(number for number, count in counts.items() if count)
    notes = [
        f"Class {number} has only {count} labelled rows." for number, count in counts.items() if 0 < count < _FEW_ROWS
    ]
    if skipped := [str(number) for number in range(1, highest) if not counts[number]]:
        notes.append(f"No label is of class {' or '.join(skipped)}, so the model has not learned it.")
    if unseen := [str(number) for number in counts if number > highest]:
        notes.append(
            f"No label is of class {' or '.join(unseen)}. Worse weather than in training is rated by extrapolation, "
            "at least in its generic FWI class, and marked estimated."
        )
    return notes
