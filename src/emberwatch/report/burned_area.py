"""The burned-area paper's tables and plots, from the results of its reproduction."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emberwatch.report.charts import LINE_COLOURS, Figure
from emberwatch.report.page import render_page
from emberwatch.scoring.verdict import Verdict
from emberwatch.size.calendar import CALENDAR_NAMES

Results = dict[str, Any]
Floats = NDArray[np.float64]
Columns = dict[str, list[str]]

METHOD_NAMES = {
    "network": "Network",
    "ann": "ANN",
    "svm": "SVM",
    "rf": "RF",
    "shuffled": "Shuffled",
    "constant": "Constant",
}
METRIC_TITLES = {"mae": "Mean absolute error", "rmse": "Root mean squared error"}

_COLOURS = dict(zip(METHOD_NAMES, LINE_COLOURS, strict=True))
_SETTINGS = {"network": "p", "ann": "ANN units", "svm": "SVM C", "rf": "RF trees"}
_UNITS = {"temp": " (°C)", "RH": " (%)", "wind": " (km/h)", "rain": " (mm)"}
_CALENDARS = {"month": CALENDAR_NAMES["month"], "day": CALENDAR_NAMES["weekday"]}


def error_table(results: Results, metric: str) -> Columns:
    """Table 2 for "mae" or "rmse", as text. The paper's figures follow ours in brackets, on a line of their own."""
    columns = {
        "True size (ha)": [
            f"{low:,.0f}–{high:,.0f}" if high > 1 else f"{low:.2f}–{high:.2f}"
            for low, high in pairwise(results["interval_edges_ha"])
        ],
        "Fires": [f"{fires:,}" for fires in results["fires_by_interval"]],
    }
    with_spread = f"{metric}_sd" in results
    for method, name in METHOD_NAMES.items():
        columns[name] = _cells(results, metric, method, with_spread)
        if results["paper"] and method in results["paper"][metric]:
            printed = _cells(results["paper"], metric, method, with_spread)
            columns[name] = [f"{ours}\n({theirs})" for ours, theirs in zip(columns[name], printed, strict=True)]
    return columns


def overall_table(results: Results) -> Columns:
    """The scores that are not split by outcome, as text."""
    spearman = [results["spearman"][method] for method in METHOD_NAMES]
    return {
        "Method": list(METHOD_NAMES.values()),
        "MAE (ha)": [f"{results['overall_mae'][method]:,.1f}" for method in METHOD_NAMES],
        "Rank correlation": ["{value:z.2f}".format(**one) for one in spearman],
        "95% interval": ["{low:z.2f} to {high:z.2f}".format(**one) for one in spearman],
    }


def table_notes(results: Results) -> list[str]:
    """What a reader needs to know about the tables."""
    protocol = results["protocol"]
    runs = "One run" if protocol["repeats"] == 1 else f"Mean ± standard deviation of {protocol['repeats']} runs"
    notes = [
        f"{runs} of {protocol['folds']}-fold cross-validation on {results['fires']:,} fires. "
        + ("The paper's figures are in brackets." if results["paper"] else "These are not the paper's fires."),
        f"Shuffled is the network trained on shuffled sizes. Constant always predicts about "
        f"{results['constant_ha']:,.1f} ha, the log-scale mean of the balanced rows.",
    ]
    if results["paper"]:
        alone = results["last_interval_mae_without_largest_fire"]
        figures = ", ".join(f"{METHOD_NAMES[method]} {error:,.1f}" for method, error in alone.items())
        notes.append(f"The paper's last row seems to leave out the largest fire. Without it: {figures} ha.")
    if protocol["networks"] > protocol["repeats"] * protocol["folds"]:
        chosen = results["median_setting"]
        medians = ", ".join(f"{name} = {chosen[method]:g}" for method, name in _SETTINGS.items() if method in chosen)
        notes.append(f"{protocol['networks']:,} networks were trained. Median settings of the searches: {medians}.")
    return notes


def render_reproduction(
    results: Results,
    *,
    hectares: Floats,
    scaled: Floats,
    balanced: Floats,
    predicted: dict[str, Floats],
    variables: dict[str, Floats],
) -> str:
    """Render the page. `scaled` and `balanced` are sizes on the paper's scale, before and after balancing."""
    scale_title = "ln(1 + area) / ln(1 + largest area)"
    return render_page(
        "burned_area.html",
        title="The burned-area paper, reproduced",
        results=results,
        verdict=Verdict(results["verdict"]),
        overall=overall_table(results),
        tables={title: error_table(results, metric) for metric, title in METRIC_TITLES.items()},
        notes=table_notes(results),
        errors=_errors_by_interval(results),
        sizes={
            "As recorded": _histogram(hectares, hectares.max(), "Burned area (ha)", "Fires"),
            "On the log scale": _histogram(scaled, 1, scale_title, "Fires"),
            "After balancing": _histogram(balanced, 1, scale_title, "Rows"),
        },
        against_true=_against_true(hectares, predicted),
        histograms={
            METHOD_NAMES.get(method, "True sizes"): _size_histogram(
                values, hectares.max(), _COLOURS.get(method, _COLOURS["constant"])
            )
            for method, values in ({"true": hectares} | predicted).items()
            if method != "constant"
        },
        by_variable={name: _by_variable(name, values, hectares) for name, values in variables.items()},
    )


def _cells(table: Results, metric: str, method: str, with_spread: bool) -> list[str]:
    return [
        "" if mean is None else f"{mean:,.1f}" + (f" ± {table[f'{metric}_sd'][method][row]:.1f}" if with_spread else "")
        for row, mean in enumerate(table[metric][method])
    ]


def _errors_by_interval(results: Results) -> Figure:
    labels = error_table(results, "mae")["True size (ha)"]
    data = [
        {
            "name": name,
            "x": labels,
            "y": results["mae"][method],
            "mode": "lines+markers" if method == "network" else "lines",
            "line": {"color": _COLOURS[method], "dash": "dash" if method in ("shuffled", "constant") else "solid"},
            "yhoverformat": ",.1f",
        }
        for method, name in METHOD_NAMES.items()
    ]
    if results["paper"]:
        marker = {"color": _COLOURS["network"], "symbol": "diamond-open", "size": 10}
        printed = results["paper"]["mae"]["network"]
        data.append({"name": "Network in the paper", "x": labels, "y": printed, "mode": "markers", "marker": marker})
    axes = {"xaxis": _axis("True size (ha)", type="category"), "yaxis": _axis("MAE (ha)", type="log", dtick=1)}
    return {"data": data, "layout": axes | {"hovermode": "x unified"}}


def _histogram(values: Floats, largest: float, across: str, counted: str, bins: int = 100) -> Figure:
    counts, edges = np.histogram(values.clip(0, largest), bins, range=(0, largest))
    bars = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "hovertemplate": "%{y}<extra></extra>"}
    return {
        "data": [bars],
        "layout": {"xaxis": _axis(across), "yaxis": _axis(counted), "bargap": 0.05, "margin": {"t": 8}},
    }


def _size_histogram(hectares: Floats, largest: float, colour: str) -> Figure:
    figure = _histogram(np.log1p(hectares), np.log1p(largest), "", "Fires", bins=40)
    figure["layout"] |= {"xaxis": _size_axis("Size (ha)", largest), "colorway": [colour]}
    return figure


def _against_true(hectares: Floats, predicted: dict[str, Floats]) -> Figure:
    ends = [0, np.log1p(hectares.max())]
    data = [
        {
            "name": METHOD_NAMES[method],
            "x": np.log1p(hectares).round(3),
            "y": np.log1p(values).round(3),
            "customdata": np.column_stack([hectares, values]).round(2),
            "hovertemplate": "%{customdata[0]} ha, predicted %{customdata[1]} ha",
            "visible": method in ("network", "svm") or "legendonly",
        }
        | _dots(_COLOURS[method])
        for method, values in predicted.items()
    ]
    line = {"color": _COLOURS["constant"], "dash": "dot", "width": 1}
    data.append({"name": "Perfect", "x": ends, "y": ends, "mode": "lines", "line": line, "hoverinfo": "skip"})
    axes = {
        "xaxis": _size_axis("True size (ha)", hectares.max()),
        "yaxis": _size_axis("Predicted (ha)", hectares.max()),
    }
    return {"data": data, "layout": axes}


def _by_variable(name: str, values: Floats, hectares: Floats) -> Figure:
    across = _axis(name + _UNITS.get(name, ""))
    if names := _CALENDARS.get(name):
        across |= {"tickvals": range(1, len(names) + 1), "ticktext": [one[:3] for one in names]}
    points = {"x": values, "y": np.log1p(hectares).round(3), "customdata": hectares}
    data = [points | _dots(LINE_COLOURS[0]) | {"hovertemplate": "%{x}: %{customdata} ha<extra></extra>"}]
    return {
        "data": data,
        "layout": {"xaxis": across, "yaxis": _size_axis("Size (ha)", hectares.max()), "margin": {"t": 8}},
    }


def _dots(colour: str) -> Figure:
    return {"mode": "markers", "marker": {"color": colour, "size": 5, "opacity": 0.5}}


def _axis(title: str, **settings: Any) -> Figure:
    return {"title": {"text": title, "font": {"size": 12}}, **settings}


def _size_axis(title: str, largest_ha: float) -> Figure:
    """An axis for ln(1 + area), labelled in hectares: unlike a log axis, it has room for 0."""
    ticks = [0, *(10**power for power in range(len(f"{largest_ha:.0f}")))]
    span = np.log1p(largest_ha)
    labels = [f"{tick:,}" for tick in ticks]
    return _axis(title, tickvals=np.log1p(ticks), ticktext=labels, range=[-0.03 * span, 1.03 * span])
