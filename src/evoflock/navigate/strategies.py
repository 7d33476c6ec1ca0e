"""The paper's two evolution strategies, behind ask and tell. Lower fitness is better.

Berlanga, Molina, Sanchis and Isasi, "Applying Evolution Strategies to Neural Networks Robot
Controller". An individual is a genome and a step size for each gene.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

Doubles = NDArray[np.float64]
_STEP_BOUNDS = (1e-30, 1e30)  # only so that a very long run stays finite


class PlusStrategy:
    """(mu + lambda): the best of parents and children live on, and step sizes evolve with them.

    `ask` returns genomes, one a row, and `tell` takes their fitness. The first are the parents.
    """

    def __init__(
        self,
        genes: int,
        random: np.random.Generator,
        parents: int,
        children: int,
        first_step: float,
        step_spread: float,
    ) -> None:
        self._random, self._children, self._step_spread = random, children, step_spread
        self._parent_count = parents
        self._asked = np.stack(
            [random.standard_normal((parents, genes)), np.full((parents, genes), first_step)],
            axis=1,
        )
        self._parents = self._asked[:0]  # (individual, genome or steps, gene), best first
        self.fitness = np.empty(0)

    def ask(self) -> Doubles:
        if len(self._parents):
            genomes, steps = self._recombined().swapaxes(0, 1)
            change = np.exp(self._random.normal(0, self._step_spread, steps.shape))
            steps = np.clip(steps * change, *_STEP_BOUNDS)
            self._asked = np.stack([self._random.normal(genomes, steps), steps], axis=1)
        return self._asked[:, 0]

    def tell(self, fitness: Doubles) -> None:
        everyone = np.concatenate([self.fitness, fitness])
        survivors = np.argsort(everyone, kind="stable")[: self._parent_count]
        self._parents = np.concatenate([self._parents, self._asked])[survivors]
        self.fitness = everyone[survivors]

    def _recombined(self) -> Doubles:
        """Each child takes each gene, with its step size, from either of two different parents."""
        count, _, genes = self._parents.shape
        pairs = self._random.random((self._children, count)).argsort(axis=1)
        mothers, fathers = self._parents[pairs[:, 0]], self._parents[pairs[:, -1]]
        return np.where(self._random.random((self._children, 1, genes)) < 0.5, mothers, fathers)


class OneFifthStrategy(PlusStrategy):
    """(mu + 1), with one step size: it grows if over a fifth of children beat the worst parent,
    and shrinks if fewer do. It changes by Schwefel's 0.82, once in as many children as genes."""

    def __init__(
        self, genes: int, random: np.random.Generator, parents: int, first_step: float
    ) -> None:
        super().__init__(genes, random, parents, 1, 1.0, 0.0)
        self.step = first_step
        self._successes: deque[bool] = deque(maxlen=genes)

    def ask(self) -> Doubles:
        if len(self._parents):
            self._asked = self._recombined()
            self._asked[:, 0] += self._random.normal(0, self.step, self._asked[:, 0].shape)
        return self._asked[:, 0]

    def tell(self, fitness: Doubles) -> None:
        if len(self._parents):
            self._successes.append(fitness[0] < self.fitness[-1])
        if len(self._successes) == self._successes.maxlen:
            excess = 5 * sum(self._successes) - len(self._successes)
            self.step = float(np.clip(self.step / 0.82 ** np.sign(excess), *_STEP_BOUNDS))
            self._successes.clear()
        super().tell(fitness)
