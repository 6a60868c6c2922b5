"""The paper's repeated, nested cross-validation (section 3), one resumable fold at a time."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from emberwatch.output import atomic_path
from emberwatch.papers.burned_area import baselines
from emberwatch.scoring.splits import Fold, shuffled_folds
from emberwatch.size.network.regressor import PAPER_SPARSITIES, SparseNetworkRegressor

METHODS = ("network", "ann", "svm", "rf", "shuffled", "constant")


@dataclass(frozen=True)
class Protocol:
    """How often to cross-validate, and what to search. The default is one run at the paper's median settings."""

    repeats: int = 1
    folds: int = 10
    sparsities: tuple[float, ...] = (0.08,)
    ann_units: tuple[int, ...] = (10,)
    svm_costs: tuple[float, ...] = (1.0,)
    forest_trees: tuple[int, ...] = (200,)

    @property
    def networks(self) -> int:
        """How many sparse networks it trains, the shuffled control's aside."""
        searched = len(self.sparsities) * self.folds if len(self.sparsities) > 1 else 0
        return self.repeats * self.folds * (searched + 1)


QUICK = Protocol()
FULL = Protocol(10, 10, PAPER_SPARSITIES, baselines.ANN_UNITS, baselines.SVM_COSTS, baselines.FOREST_TREES)


class HeldOut(NamedTuple):
    """Each method's predictions of shape (repeats, fires), and the settings that its searches chose."""

    hectares: dict[str, NDArray[np.float64]]
    chosen: dict[str, list[float]]
    resumed_folds: int


def cross_validate(
    features: NDArray[np.float64],
    hectares: NDArray[np.float64],
    protocol: Protocol = QUICK,
    *,
    seed: int = 0,
    checkpoints: str | PathLike[str] | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> HeldOut:
    """Predict every fire from the other folds. Each finished fold is kept under `checkpoints`, and not run again."""
    folder = None
    if checkpoints is not None:
        run = repr((version("emberwatch"), protocol, seed)).encode() + features.tobytes() + hectares.tobytes()
        folder = Path(checkpoints) / hashlib.sha256(run).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)

    predicted = {method: np.empty((protocol.repeats, len(hectares))) for method in METHODS}
    chosen: dict[str, list[float]] = {}
    resumed, total = 0, protocol.repeats * protocol.folds
    progress(0, total)
    for repeat, random in enumerate(np.random.default_rng(seed).spawn(protocol.repeats)):
        split_seed, *fold_seeds = random.integers(2**31, size=protocol.folds + 1).tolist()
        for number, fold in enumerate(shuffled_folds(np.arange(len(hectares)), protocol.folds, seed=split_seed)):
            path = folder and folder / f"repeat-{repeat}-fold-{number}.json"
            if outcomes := _read_checkpoint(path):
                resumed += 1
            else:
                outcomes = _run_fold(features, hectares, fold, protocol, fold_seeds[number])
                _write_checkpoint(path, outcomes)
            for method, outcome in outcomes.items():
                predicted[method][repeat, fold.test] = outcome["hectares"]
                if outcome["chosen"] is not None:
                    chosen.setdefault(method, []).append(outcome["chosen"])
            progress(repeat * protocol.folds + number + 1, total)
    return HeldOut(predicted, chosen, resumed)


def _run_fold(
    features: NDArray[np.float64], hectares: NDArray[np.float64], fold: Fold, protocol: Protocol, seed: int
) -> dict[str, Any]:
    models = {
        "network": SparseNetworkRegressor(sparsity=protocol.sparsities, search_folds=protocol.folds, random_state=seed),
        "rf": baselines.forest(protocol.forest_trees, folds=protocol.folds, seed=seed),
        "shuffled": SparseNetworkRegressor(random_state=seed),
        "ann": baselines.ann(protocol.ann_units, folds=protocol.folds, seed=seed),
        "svm": baselines.svm(protocol.svm_costs, folds=protocol.folds, seed=seed),
        "constant": baselines.constant(seed=seed),
    }

    def run(method: str) -> dict[str, Any]:
        taught = np.random.default_rng(seed).permutation(fold.train) if method == "shuffled" else fold.train
        model = models[method].fit(features[fold.train], hectares[taught])
        return {"hectares": model.predict(features[fold.test]).tolist(), "chosen": _chosen_setting(model)}

    return dict(zip(models, Parallel(-1, require="sharedmem")(map(delayed(run), models)), strict=True))


def _chosen_setting(model: Any) -> float | None:
    if hasattr(model, "search_mae_"):
        return model.sparsity_
    return next(iter(getattr(model, "best_params_", {}).values()), None)


def _read_checkpoint(path: Path | None) -> dict[str, Any] | None:
    try:
        return json.loads(path.read_bytes()) if path else None
    except (FileNotFoundError, ValueError):
        return None  # not run yet, or cut short by a power failure


def _write_checkpoint(path: Path | None, outcomes: dict[str, Any]) -> None:
    if path:
        with atomic_path(path) as draft:
            draft.write_text(json.dumps(outcomes))
