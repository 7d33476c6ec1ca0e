"""A crossover that keeps neurons whole, for the study in neuron_crossover.toml."""

import numpy as np


def by_neuron(first, second, recipe, rng):
    """Take each hidden neuron from one parent: its inputs' weights, its bias and its outputs'.

    Both parents are float32 [children, genes], and so is the result.
    """
    (hidden, output), (other_hidden, other_output) = map(recipe.network.layers, (first, second))
    children, neurons = hidden.shape[:2]
    swapped = rng.random((children, neurons + 1)) < 0.5  # the last is for the outputs' biases
    layers = (
        np.where(swapped[:, :-1, None], other_hidden, hidden),
        np.where(swapped[:, None, :], other_output, output),
    )
    return np.hstack([layer.reshape(children, -1) for layer in layers])
