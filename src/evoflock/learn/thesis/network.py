"""A network with one hidden layer, whose weights and biases are a flat genome."""

from typing import NamedTuple

import numpy as np

from evoflock.learn.arrays import Floats


class Network(NamedTuple):
    """The layout of a genome: each hidden unit's weights and then its bias, then each output's.

    Every unit gives 2 / (1 + e^−x) − 1, which is tanh(x / 2).
    """

    inputs: int
    hidden: int
    outputs: int

    @property
    def genes(self) -> int:
        return self.hidden * (self.inputs + 1) + self.outputs * (self.hidden + 1)

    def layers(self, genomes: Floats) -> tuple[Floats, Floats]:
        """View [..., genes] as [..., hidden, inputs + 1] and [..., outputs, hidden + 1]."""
        split, stack = self.hidden * (self.inputs + 1), genomes.shape[:-1]
        return (
            genomes[..., :split].reshape(*stack, self.hidden, self.inputs + 1),
            genomes[..., split:].reshape(*stack, self.outputs, self.hidden + 1),
        )

    def run(self, genome: Floats, inputs: Floats) -> Floats:
        """Return one network's outputs, [N, outputs], for inputs [N, inputs]."""
        signals = inputs
        for layer in self.layers(genome):
            signals = np.tanh((signals @ layer[:, :-1].T + layer[:, -1]) / 2)
        return signals
