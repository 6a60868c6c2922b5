"""The RAFFIA reproduction as a page, and the tables and findings that the command prints."""

from os import PathLike
from typing import Any

from emberwatch.report.charts import LINE_COLOURS, Figure
from emberwatch.report.page import render_page, write_page
from emberwatch.scoring.verdict import Verdict

Results = dict[str, Any]

METHODS = {
    "raffia-published": "RAFFIA as published",
    "lsfr": "Least squares (LSFR)",
    "rf": "Random forest",
    "raffia": "RAFFIA, learned cuts",
    "local": "Local model",
    "commonest": "Commonest class",
}
SPLITS = {"random": "Random split", "later": "Later period"}
SWEEPS = {"learning_rate": "Learning rate η, at S = 20", "batch_size": "Batch size S, at η = 0.5"}

_METRICS = {"precision": ("Precision", ".0%"), "rmse": ("RMSE (classes)", ".2f"), "train_s": ("Training time (s)", "")}


def write_raffia_report(path: str | PathLike[str], results: Results) -> None:
    """Write the result of `reproduce_raffia` as one self-contained page."""
    page = render_page(
        "raffia.html",
        title="RAFFIA, reproduced",
        results=results,
        verdict=Verdict(results["verdict"]),
        findings=findings(results),
        comparisons={split_title(results, split): comparison_rows(results, split) for split in SPLITS},
        bars={words: _bars(results, metric) for metric, (words, _) in _METRICS.items()},
        sweeps={
            words: {sweep_words: _sweep(results, sweep, metric) for sweep, sweep_words in SWEEPS.items()}
            for metric, (words, _) in _METRICS.items()
        },
        prediction=_prediction(results["prediction"]),
    )
    write_page(path, page)


def findings(results: Results) -> list[str]:
    """What the scores say, in a few sentences."""
    random, later = (
        {name: each["precision"] for name, each in results["splits"][split]["methods"].items()} for split in SPLITS
    )
    return [
        f"On later data, RAFFIA as published hits {later['raffia-published']:.1%} of the labels, "
        f"and the commonest class {later['commonest']:.1%}.",
        f"With learned cuts it hits {later['raffia']:.1%}, and the local model, with memory, {later['local']:.1%}.",
        f"The random forest hits {random['rf']:.1%} under a random split and {later['rf']:.1%} on later data. "
        "The paper's random split puts neighbouring hours on both sides, so trust the later period.",
        "The paper's own data was not found in public, so its figures cannot be checked here.",
    ]


def split_title(results: Results, split: str) -> str:
    """A split's name and sizes."""
    facts = results["splits"][split]
    since = f" from {facts['tested_from']}" if split == "later" else ""
    return f"{SPLITS[split]}{since}: {facts['train_rows']:,} training and {facts['test_rows']:,} test rows"


def comparison_rows(results: Results, split: str) -> list[dict[str, str]]:
    """One row of text for each method."""
    scores = results["splits"][split]["methods"]
    return [
        {
            "Method": words,
            "Precision": f"{scores[name]['precision']:.1%} ± {100 * scores[name]['precision_sd']:.1f}",
            "RMSE": f"{scores[name]['rmse']:.3f}",
            "Training (ms)": f"{1000 * scores[name]['train_s']:,.1f}",
            "Runs": str(scores[name]["runs"]),
            "Against a constant": "" if name == "commonest" else Verdict(scores[name]["verdict"]).words,
        }
        for name, words in METHODS.items()
    ]


def sweep_rows(results: Results, sweep: str) -> list[dict[str, str]]:
    """One row of text for each setting, with both splits side by side."""
    rows = [{"Value": f"{each[sweep]:g}"} for each in results["splits"]["later"]["sweeps"][sweep]]
    for split in SPLITS:
        for row, each in zip(rows, results["splits"][split]["sweeps"][sweep], strict=True):
            row[f"Precision, {split}"], row[f"RMSE, {split}"] = f"{each['precision']:.1%}", f"{each['rmse']:.3f}"
            row[f"Training (ms), {split}"] = f"{1000 * each['train_s']:.1f}"
    return rows


def _bars(results: Results, metric: str) -> Figure:
    data = [
        {
            "type": "bar",
            "orientation": "h",
            "name": words,
            "y": list(METHODS.values()),
            "x": [results["splits"][split]["methods"][name][metric] for name in METHODS],
        }
        for split, words in SPLITS.items()
    ]
    scale = {"type": "log", "dtick": 1} if metric == "train_s" else {"tickformat": _METRICS[metric][1]}
    return {"data": data, "layout": {"xaxis": scale, "yaxis": {"autorange": "reversed", "ticksuffix": " "}}}


def _sweep(results: Results, sweep: str, metric: str) -> Figure:
    data = []
    for split, words in SPLITS.items():
        points = results["splits"][split]["sweeps"][sweep]
        data.append({"name": words, "x": [each[sweep] for each in points], "y": [each[metric] for each in points]})
    layout = {
        "xaxis": {"title": {"text": SWEEPS[sweep]}},
        "yaxis": {"tickformat": _METRICS[metric][1], "rangemode": "tozero"},
    }
    return {"data": data, "layout": layout}


def _prediction(timing: Results) -> Figure:
    data = [
        {"name": METHODS[name], "x": timing["predictions"], "y": seconds, "line": {"color": colour}}
        for (name, seconds), colour in zip(timing["seconds"].items(), LINE_COLOURS, strict=False)
    ]
    layout = {
        "xaxis": {"title": {"text": "Predictions"}},
        "yaxis": {"type": "log", "dtick": 1, "title": {"text": "Seconds"}},
    }
    return {"data": data, "layout": layout}
