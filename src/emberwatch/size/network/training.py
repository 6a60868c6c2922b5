"""Adam over mini-batches, with the whole loop compiled by JAX."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray
from platformdirs import user_cache_path

from emberwatch.size.network.forward import Activation, Layer, forward

MEAN_FLOOR = 1e-7

if jax.config.jax_compilation_cache_dir is None:
    jax.config.update("jax_compilation_cache_dir", str(user_cache_path("emberwatch") / "jax"))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


class Objective(NamedTuple):
    sparsity: float
    sparsity_weight: float
    l2_weight: float
    learning_rate: float


class Lesson(NamedTuple):
    inputs: Any
    targets: Any
    batches: Any
    steps: Any


def glorot_layers(widths: Sequence[int], random: np.random.Generator) -> list[Layer]:
    return [
        Layer((random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))).astype("f4"), np.zeros(shape[1], "f4"))
        for shape in pairwise(widths)
    ]


def plan_lesson(
    inputs: NDArray[Any],
    targets: NDArray[Any],
    *,
    epochs: int,
    batch_size: int,
    random: np.random.Generator,
    capacity: int,
) -> Lesson:
    rows = len(inputs)
    per_epoch = -(-rows // batch_size)
    batches = np.zeros((epochs * -(-capacity // batch_size), batch_size), np.int32)
    for epoch in range(epochs):
        batches[epoch * per_epoch : (epoch + 1) * per_epoch] = np.resize(
            random.permutation(rows), (per_epoch, batch_size)
        )
    padded = [np.pad(array.astype("f4"), ((0, capacity - rows), (0, 0))) for array in (inputs, targets)]
    return Lesson(*padded, batches, epochs * per_epoch)


def loss(layers, inputs, targets, objective, activation):
    *hidden, predicted = forward(layers, inputs, activation)
    p = objective.sparsity
    means = jnp.clip(jnp.concatenate([units.mean(axis=0) for units in hidden]), MEAN_FLOOR, 1 - MEAN_FLOOR)
    divergence = p * jnp.log(p / means) + (1 - p) * jnp.log((1 - p) / (1 - means))
    squares = sum((layer.weights**2).sum() for layer in layers)
    return (
        ((predicted - targets) ** 2).sum(axis=1).mean()
        + objective.sparsity_weight * divergence.sum()
        + objective.l2_weight / 2 * squares
    )


@partial(jax.jit, static_argnames="activation")
def _descend(layers, lesson, objective, activation):
    adam = optax.adam(objective.learning_rate)

    def step(number, state):
        layers, moments = state
        rows = lesson.batches[number]
        gradient = jax.grad(loss)(layers, lesson.inputs[rows], lesson.targets[rows], objective, activation)
        change, moments = adam.update(gradient, moments)
        return optax.apply_updates(layers, change), moments

    return jax.lax.fori_loop(0, lesson.steps, step, (layers, adam.init(layers)))[0]


def train(layers: list[Layer], lesson: Lesson, objective: Objective, activation: Activation = "relu") -> list[Layer]:
    return jax.device_get(_descend(layers, lesson, objective, activation))
