"""The thesis's fitness: a margin by which the taught action wins, with every action weighing alike.

For each lesson and each wrong action, d is the taught action's output less the wrong one's, and
earns 0.5 · min(d / margin, 1) / (lessons with that taught action). Fitness is
1 − (sum of earnings) / (number of actions), and lower is better.
"""

import numpy as np

from evoflock.learn.arrays import Floats, Ints
from evoflock.learn.thesis.population import Population


class Scoring:
    """Scores one generation, a batch of lessons at a time."""

    def __init__(self, entrants: Population, counts: Ints, margin: float) -> None:
        """`counts` is the number of lessons in each action, over all the batches."""
        self.entrants = entrants
        self._margin = margin
        self._actions_taught = np.count_nonzero(counts)
        self._shares = (1 / np.maximum(counts, 1)).astype(np.float32)
        self._leads = np.zeros(len(entrants.genomes) * len(counts), np.float32)
        self._batches: list[tuple[Floats, Ints]] = []

    @property
    def batches_done(self) -> int:
        return len(self._batches)

    def add(self, columns: Floats, taught: Ints) -> None:
        """Score N lessons: their inputs from `as_columns`, and the places of the actions taught."""
        outputs = self.entrants.run(columns)
        genomes, actions, lessons = outputs.shape
        right = outputs.reshape(genomes, 1, -1).take(taught * lessons + np.arange(lessons), axis=2)
        leads = (right - outputs).reshape(genomes * actions, lessons)  # 0 against itself
        self._leads += leads.clip(-2, self._margin, out=leads) @ self._shares[taught]
        self._batches.append((outputs, taught))

    def fitness(self) -> Floats:
        actions = len(self._shares)
        earnings = self._leads.reshape(-1, actions).sum(axis=1) * (0.5 / self._margin)
        fitness: Floats = 1 - earnings / actions
        return fitness

    def agreement(self, genome: int) -> float:
        """Return that genome's balanced accuracy."""
        recalls = sum(
            float(self._shares[taught] @ (outputs[genome].argmax(axis=0) == taught))
            for outputs, taught in self._batches
        )
        return min(recalls / int(self._actions_taught), 1.0)
