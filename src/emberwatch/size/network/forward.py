"""The forward pass, for NumPy and JAX alike, and a trained network as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Activation = Literal["relu", "sigmoid"]

_ROWS_AT_ONCE = 2048  # keeps the hidden layers in the processor's cache


class Layer(NamedTuple):
    """Weights of shape (inputs, units) and a bias for each unit."""

    weights: Any
    bias: Any


def activate(total: Any, activation: Activation) -> Any:
    """Apply an activation. The sigmoid goes through tanh, which cannot overflow."""
    arrays = total.__array_namespace__()
    return arrays.maximum(total, 0) if activation == "relu" else 0.5 + 0.5 * arrays.tanh(0.5 * total)


def forward(layers: Sequence[Layer], inputs: Any, activation: Activation = "relu") -> list[Any]:
    """Give each layer's output, row by row: the hidden layers (eq. 2), then a sigmoid layer (eq. 3 and 9)."""
    outputs = [inputs]
    for depth, (weights, bias) in enumerate(layers, start=1):
        outputs.append(activate(outputs[-1] @ weights + bias, "sigmoid" if depth == len(layers) else activation))
    return outputs[1:]


@dataclass(frozen=True)
class TrainedNetwork:
    """A network with its scaling. It predicts with NumPy alone."""

    layers: Sequence[Layer]
    input_min: NDArray[np.float64]
    input_scale: NDArray[np.float64]
    log_span: float

    def outputs(self, features: ArrayLike) -> list[NDArray[np.float64]]:
        """Give each layer's output for unscaled features."""
        return forward(self.layers, (np.asarray(features, dtype=float) - self.input_min) * self.input_scale)

    def predict(self, features: ArrayLike) -> NDArray[np.float64]:
        """Predict hectares. Balancing inflates them, so they are not expected sizes until calibrated."""
        rows = np.asarray(features)
        blocks = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        return np.expm1(np.concatenate([self.outputs(block)[-1][:, 0] for block in blocks]) * self.log_span)

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """Name every array, for a model file."""
        arrays = {"input_min": self.input_min, "input_scale": self.input_scale, "log_span": np.array(self.log_span)}
        for depth, (weights, bias) in enumerate(self.layers):
            arrays |= {f"weights_{depth}": weights, f"bias_{depth}": bias}
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> Self:
        """Undo `to_arrays`. Arrays that are missing, not finite or do not fit raise KeyError or ValueError."""
        own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
        depths = range(sum(name.startswith("weights_") for name in own))
        layers = [Layer(own[f"weights_{depth}"], own[f"bias_{depth}"]) for depth in depths]
        network = cls(layers, own["input_min"], own["input_scale"], float(own["log_span"]))
        widths = [network.input_min.size, *(layer.bias.size for layer in layers)]
        if not (
            layers
            and widths[-1] == 1
            and network.input_min.shape == network.input_scale.shape == (widths[0],)
            and all(
                layer.bias.ndim == 1 and layer.weights.shape == tuple(widths[at : at + 2])
                for at, layer in enumerate(layers)
            )
            and all(np.isfinite(array).all() for array in network.to_arrays().values())
            and 0 <= network.log_span < np.log(np.finfo(float).max)
        ):
            raise ValueError("The network's arrays do not fit together.")
        return network
