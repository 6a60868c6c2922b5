"""The forward pass, for NumPy and JAX alike, and a trained network as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Activation = Literal["relu", "sigmoid"]

_ROWS_AT_ONCE = 512  # keeps the hidden layers in the processor's cache
_LARGEST_LOG = np.log(np.finfo(float).max)


class Layer(NamedTuple):
    """Weights of shape (units, inputs), and a bias for each unit."""

    weights: Any
    bias: Any


def forward(layers: Sequence[Layer], inputs: Any, activation: Activation = "relu") -> list[Any]:
    """Give the output of each hidden layer (eq. 2), then of the last layer, which is sigmoid (eq. 3 and 9).

    Inputs and outputs have one column for each sample: narrow layers run faster that way round.
    """
    arrays = inputs.__array_namespace__()
    outputs = [inputs]
    for depth, (weights, bias) in enumerate(layers, start=1):
        total = weights @ outputs[-1] + bias[:, None]
        if activation == "relu" and depth < len(layers):
            outputs.append(arrays.maximum(total, 0))
        else:
            outputs.append(0.5 + 0.5 * arrays.tanh(0.5 * total))  # the sigmoid, in a form that cannot overflow
    return outputs[1:]


class InputScaling(NamedTuple):
    """Min-max scaling to [0, 1]. A feature that never varied in training stays at 0, as nothing was learned of it."""

    low: NDArray[np.float64]
    factor: NDArray[np.float64]

    @classmethod
    def learn(cls, features: NDArray[np.float64]) -> Self:
        span = np.ptp(features, axis=0)
        return cls(features.min(axis=0), 1 / np.where(span > np.finfo(float).tiny, span, np.inf))

    def apply(self, features: ArrayLike) -> NDArray[np.float64]:
        return (np.asarray(features, dtype=float) - self.low) * self.factor


@dataclass(frozen=True)
class TrainedNetwork:
    """A network with its scaling. It predicts with NumPy alone."""

    layers: Sequence[Layer]
    input_min: NDArray[np.float64]
    input_factor: NDArray[np.float64]
    log_span: float

    def outputs(self, features: ArrayLike) -> list[NDArray[np.float64]]:
        """Give each layer's output, of shape (rows, units), for unscaled features."""
        inputs = InputScaling(self.input_min, self.input_factor).apply(features)
        return [output.T for output in forward(self.layers, inputs.T)]

    def predict(self, features: ArrayLike) -> NDArray[np.float64]:
        """Predict hectares. Balancing inflates them, so they are not expected sizes until calibrated."""
        rows = np.asarray(features)
        blocks = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        return np.expm1(np.concatenate([self.outputs(block)[-1][:, 0] for block in blocks]) * self.log_span)

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """Name every array, for a model file."""
        arrays = {"input_min": self.input_min, "input_factor": self.input_factor, "log_span": np.array(self.log_span)}
        for depth, (weights, bias) in enumerate(self.layers):
            arrays |= {f"weights_{depth}": weights, f"bias_{depth}": bias}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> Self:
        """Undo `to_arrays`. Arrays that are missing, not finite or do not fit raise KeyError or ValueError."""
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        depths = range(sum(name.startswith("weights_") for name in own))
        layers = [Layer(own[f"weights_{depth}"], own[f"bias_{depth}"]) for depth in depths]
        network = cls(layers, own["input_min"], own["input_factor"], own["log_span"].item())
        widths = [network.input_min.size, *(layer.bias.size for layer in layers)]
        shapes = [((units, inputs), (units,)) for inputs, units in pairwise(widths)]
        if not (
            widths[1:][-1:] == [1]
            and network.input_min.shape == network.input_factor.shape == (widths[0],)
            and [(weights.shape, bias.shape) for weights, bias in layers] == shapes
            and all(array.dtype.kind == "f" and np.isfinite(array).all() for array in network.to_arrays().values())
            and 0 <= network.log_span < _LARGEST_LOG
        ):
            raise ValueError("The network's arrays do not fit together.")
        return network
