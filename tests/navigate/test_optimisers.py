import cmaes
import numpy as np
import pytest

from evoflock.navigate.cma import Cma
from evoflock.navigate.strategies import OneFifthStrategy, PlusStrategy


def ellipsoid(genomes):
    return ((genomes * np.logspace(0, 2, genomes.shape[1])) ** 2).sum(axis=1)


def test_cma_updates_as_the_cmaes_package_does():
    ours = Cma(np.ones(6), 0.5, 24, np.random.default_rng(0))
    theirs = cmaes.CMA(np.ones(6), 0.5, population_size=24)
    for _ in range(40):
        fitness = ellipsoid(genomes := ours.ask())
        ours.tell(fitness)
        theirs.tell(list(zip(genomes, fitness, strict=True)))
        np.testing.assert_allclose(ours.mean, theirs.mean, atol=1e-9)
        assert ours.step == pytest.approx(theirs._sigma, rel=1e-3)


def test_cma_solves_an_ill_scaled_problem_between_decompositions():
    optimiser = Cma(np.ones(40), 0.5, 32, np.random.default_rng(0))
    for _ in range(900):
        optimiser.tell(ellipsoid(optimiser.ask()))
    assert abs(optimiser.mean).max() < 1e-3


@pytest.mark.parametrize("one_fifth", [False, True])
def test_the_papers_strategies_keep_their_best_and_converge(one_fifth):
    random = np.random.default_rng(0)
    strategy = (
        OneFifthStrategy(10, random, 6, 1) if one_fifth else PlusStrategy(10, random, 6, 6, 1, 0.3)
    )
    sizes, best = set(), []
    for _ in range(2400 if one_fifth else 400):
        genomes = strategy.ask()
        strategy.tell((genomes**2).sum(axis=1))
        sizes.add(len(genomes))
        best.append(strategy.fitness[0])
    assert sizes == ({6, 1} if one_fifth else {6})
    assert len(strategy.fitness) == 6
    assert best == sorted(best, reverse=True)
    assert best[-1] < best[0] / 5


@pytest.mark.parametrize(("successes", "factor"), [(1, 0.82), (2, 1), (3, 1 / 0.82)])
def test_the_one_fifth_rule(successes, factor):
    strategy = OneFifthStrategy(10, np.random.default_rng(0), 6, 1.0)
    strategy.tell(np.zeros(len(strategy.ask())))
    for child in range(10):
        strategy.ask()
        strategy.tell(np.array([-1.0 if child < successes else 1.0]))
    assert strategy.step == pytest.approx(factor)
