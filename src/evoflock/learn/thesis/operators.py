"""The GA's selection, crossover and mutation. A recipe holds one of each, and you may swap them.

Each is a plain function that is given the recipe, for its settings and for `recipe.network`, the
layout of a genome. It draws from `rng` alone, so that a seed repeats a run, and it may overwrite
the genomes that it is given.

    selection(fitness, count, recipe, rng)   fitness [genomes], lower is better -> [count] indices
    crossover(first, second, recipe, rng)    two [children, genes] float32 -> [children, genes]
    mutation(children, recipe, rng)          [children, genes] float32 -> [children, genes]
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from numpy.typing import NDArray

from evoflock.learn.arrays import Floats, Ints

if TYPE_CHECKING:
    from evoflock.learn.thesis.recipe import ThesisRecipe

Selection = Callable[[Floats, int, "ThesisRecipe", Generator], Ints]
Crossover = Callable[[Floats, Floats, "ThesisRecipe", Generator], Floats]
Mutation = Callable[[Floats, "ThesisRecipe", Generator], Floats]

Number = TypeVar("Number", bound=np.generic)


def tournament(fitness: Floats, count: int, recipe: "ThesisRecipe", rng: Generator) -> Ints:
    """Pick each parent as the best of `tournament_size` genomes, drawn with replacement."""
    entrants = _below(len(fitness), count * recipe.tournament_size, rng).reshape(count, -1)
    winners: Ints = entrants[np.arange(count), fitness[entrants].argmin(axis=1)]
    return winners


def uniform_crossover(
    first: Floats, second: Floats, recipe: "ThesisRecipe", rng: Generator
) -> Floats:
    """Take each weight from either parent, on the toss of a coin."""
    # Choosing by exclusive or is exact, and ten times as fast as np.where on random tosses.
    child, differences = first.view(np.uint32), second.view(np.uint32)
    differences ^= child
    differences &= _draw(_tosses(first.shape[1]), len(first), rng)
    child ^= differences
    return first


def uniform_mutation(children: Floats, recipe: "ThesisRecipe", rng: Generator) -> Floats:
    """Move each weight with the chance `mutation_rate`, by a uniform step in ±`mutation_step`."""
    steps = _steps(children.shape[1], recipe.mutation_rate, recipe.mutation_step)
    children += _draw(steps, len(children), rng)
    return children


# Drawing a number for every weight would take longer than scoring the population. So they are
# drawn once, into a long table, and each child reads a stretch of it from a random place.


def _draw(stretches: NDArray[Number], count: int, rng: Generator) -> NDArray[Number]:
    return stretches[_below(len(stretches), count, rng)]


def _below(limit: int, count: int, rng: Generator) -> Ints:
    return (rng.random(count) * limit).astype(np.intp)  # rng.integers takes longer to start


def _table_length(genes: int) -> int:
    """On a phone, even a view of all the stretches must stay below 2 GB."""
    return genes + min(2**17, 400_000_000 // genes)


@lru_cache(maxsize=4)
def _tosses(genes: int) -> NDArray[np.uint32]:
    heads = np.random.default_rng(1).random(_table_length(genes)) < 0.5
    return sliding_window_view(heads * np.uint32(0xFFFFFFFF), genes)


@lru_cache(maxsize=4)
def _steps(genes: int, rate: float, step: float) -> Floats:
    rng, count = np.random.default_rng(2), _table_length(genes)
    steps = np.where(rng.random(count) < rate, rng.uniform(-step, step, count), 0)
    return sliding_window_view(steps.astype(np.float32), genes)
