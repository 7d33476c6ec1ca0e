"""Time one generation of a small neuroevolution GA in several libraries.

Population 40, tournament 3, uniform crossover, each gene mutated with probability
0.2 by U(-0.1, 0.1), one elite. The genome is a float32 120-20-5 tanh network and
the fitness a class-balanced margin over random labelled cases. Prints one JSON line.
"""

import argparse
import json
import os
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

POP, TOURNAMENT, RATE, STEP, MARGIN = 40, 3, 0.2, 0.1, 0.4
INPUTS, HIDDEN, OUTPUTS = 120, 20, 5
W1_END = HIDDEN * INPUTS
B1_END = W1_END + HIDDEN
W2_END = B1_END + OUTPUTS * HIDDEN
GENES = W2_END + OUTPUTS
CHUNK = 10  # generations per call, where a library runs its own loop

Array = Any  # a NumPy, JAX or torch array
Cases = tuple[Array, Array, Array]
Runner = tuple[Callable[[], float], int]  # (advance -> best fitness, generations)
RNG = np.random.default_rng(0)


def make_cases(count: int) -> Cases:
    """Return inputs, one-hot labels and margin weights, one column per case."""
    inputs = RNG.uniform(-1, 1, (INPUTS, count)).astype(np.float32)
    labels = RNG.permutation(np.arange(count) % OUTPUTS)
    onehot = np.arange(OUTPUTS)[:, None] == labels
    weights = ~onehot / (np.bincount(labels)[labels] * OUTPUTS * (OUTPUTS - 1))
    return inputs, onehot.astype(np.float32), weights.astype(np.float32)


def fitness(xp: Any, cases: Cases, pop: Array) -> Array:
    """Score a whole population; the first layer is a single matrix product."""
    inputs, onehot, weights = cases
    hidden = (pop[:, :W1_END].reshape(-1, INPUTS) @ inputs).reshape(len(pop), HIDDEN, -1)
    hidden += pop[:, W1_END:B1_END, None]
    hidden = np.tanh(hidden, out=hidden) if xp is np else xp.tanh(hidden)
    second = pop[:, B1_END:W2_END].reshape(-1, OUTPUTS, HIDDEN)
    out = xp.tanh(second @ hidden + pop[:, W2_END:, None])
    right = (out * onehot).sum(1)[:, None]
    margins = xp.clip((right - out) * (1 / MARGIN), 0, 1)
    return margins.reshape(len(pop), -1) @ weights.reshape(-1)


def first_population() -> Array:
    return RNG.uniform(-0.1, 0.1, (POP, GENES)).astype(np.float32)


def mutation(draw: Array) -> Array:
    """Turn one U(0, 1) draw per gene into both the mutation mask and its size."""
    return (draw < RATE) * (draw * (2 * STEP / RATE) - STEP)


def cross(first: Array, second: Array) -> Array:
    return first + RNG.integers(0, 2, first.shape, dtype=bool) * (second - first)


def mutate(genes: Array) -> Array:
    return genes + mutation(RNG.random(genes.shape, dtype=np.float32))


def gemm(cases: Cases) -> Runner:
    """Only the first-layer product, into a buffer made beforehand."""
    first = first_population()[:, :W1_END].reshape(-1, INPUTS)
    out = first @ cases[0]

    def advance() -> float:
        np.matmul(first, cases[0], out=out)
        return 0.0

    return advance, 1


def plain_numpy(cases: Cases) -> Runner:
    pop = first_population()

    def advance() -> float:
        nonlocal pop
        scores = fitness(np, cases, pop)
        entrants = RNG.integers(0, POP, (2, POP, TOURNAMENT))
        winners = np.take_along_axis(entrants, scores[entrants].argmax(2)[..., None], 2)
        children = mutate(cross(*pop[winners[..., 0]]))
        children[0] = pop[scores.argmax()]
        pop = children
        return float(scores.max())

    return advance, 1


def evosax(cases: Cases) -> Runner:
    """SimpleGA under jit and scan: truncation selection, Gaussian mutation, no elite."""
    os.environ.setdefault("XLA_FLAGS", "--xla_cpu_prefer_vector_width=512")
    import jax
    import jax.numpy as jnp
    import optax
    from evosax.algorithms import SimpleGA

    data = jax.device_put(cases)
    pop = jnp.asarray(first_population())
    same_variance = optax.constant_schedule(STEP * (RATE / 3) ** 0.5)
    ga = SimpleGA(POP, pop[0], std_schedule=same_variance)
    params = ga.default_params.replace(crossover_rate=0.5)
    key = jax.random.key(0)
    carry = key, ga.init(key, pop, -fitness(jnp, data, pop), params)

    @jax.jit
    def run(carry: Any, data: Cases) -> Any:
        def generation(carry: Any, _: None) -> Any:
            key, ask_key, tell_key = jax.random.split(carry[0], 3)
            pop, state = ga.ask(ask_key, carry[1], params)
            state, _ = ga.tell(tell_key, pop, -fitness(jnp, data, pop), state, params)
            return (key, state), None

        return jax.lax.scan(generation, carry, length=CHUNK)[0]

    def advance() -> float:
        nonlocal carry
        carry = run(carry, data)
        return -float(carry[1].best_fitness)

    return advance, CHUNK


def evotorch(cases: Cases, compiled: bool = False) -> Runner:
    """GeneticAlgorithm in one process; 38 children and 2 elites (it breeds in pairs)."""
    import logging

    import torch
    from evotorch import Problem
    from evotorch.algorithms import GeneticAlgorithm
    from evotorch.operators import CrossOver

    logging.getLogger("evotorch").setLevel(logging.ERROR)
    data: Any = tuple(map(torch.from_numpy, cases))

    class Uniform(CrossOver):
        def _do_cross_over(self, first: Array, second: Array) -> Any:
            swap = (torch.rand_like(first) < 0.5) * (second - first)
            return self._make_children_batch(torch.cat([first + swap, second - swap]))

    def score(pop: Array) -> Array:
        return fitness(torch, data, pop)

    objective = torch.compile(score, dynamic=False) if compiled else score
    problem = Problem(
        "max", objective, solution_length=GENES, initial_bounds=(-0.1, 0.1), vectorized=True
    )
    operators = [
        Uniform(problem, tournament_size=TOURNAMENT, num_children=POP - 2),
        lambda pop: pop + mutation(torch.rand_like(pop)),
    ]
    ga = GeneticAlgorithm(
        problem, popsize=POP, operators=operators, elitist=False, re_evaluate=False
    )

    def advance() -> float:
        ga.run(CHUNK)
        return float(ga.status["pop_best_eval"])

    return advance, CHUNK


def evox(cases: Cases) -> Runner:
    """EvoX has no single-objective GA, so this is one in its compiled workflow."""
    import torch
    from evox.core import Algorithm, Mutable, Problem, compile
    from evox.operators.selection import tournament_selection
    from evox.workflows import StdWorkflow

    data: Any = tuple(map(torch.from_numpy, cases))

    class Margin(Problem):
        def evaluate(self, pop: Array) -> Array:
            return -fitness(torch, data, pop)

    class GA(Algorithm):
        def __init__(self) -> None:
            super().__init__()
            self.pop = Mutable(torch.from_numpy(first_population()))
            self.fit = Mutable(torch.zeros(POP))

        def step(self) -> None:
            parents = self.pop[tournament_selection(2 * (POP - 1), self.fit, TOURNAMENT)]
            first, second = parents.chunk(2)
            children = torch.where(torch.rand_like(first) < 0.5, first, second)
            children = children + mutation(torch.rand_like(children))
            self.pop = torch.cat([self.pop[self.fit.argmin(0, keepdim=True)], children])
            self.fit = self.evaluate(self.pop)

    workflow = StdWorkflow(GA(), Margin())
    workflow.init_step()
    step = compile(workflow.step)

    def advance() -> float:
        for _ in range(CHUNK):
            step()
        return -float(workflow.algorithm.fit.min())

    return advance, CHUNK


def pygad(cases: Cases, tuned: bool = False) -> Runner:
    """Batch fitness, with built-in operators or (tuned) NumPy ones in their place."""
    from pygad import GA

    def crossover(parents: Array, shape: tuple[int, int], _: Any) -> Array:
        return cross(parents[: shape[0]], parents[-shape[0] :])

    operators: dict[str, Any] = {
        "crossover_type": "uniform",
        "mutation_probability": RATE,
        "random_mutation_min_val": -STEP,
        "random_mutation_max_val": STEP,
    }
    if tuned:
        operators = {"crossover_type": crossover, "mutation_type": lambda pop, _: mutate(pop)}
    generations = 5 * CHUNK if tuned else CHUNK
    ga = GA(
        num_generations=generations,
        num_parents_mating=POP,
        fitness_func=lambda _, pop, __: fitness(np, cases, np.asarray(pop, np.float32)),
        fitness_batch_size=POP,
        initial_population=first_population(),
        gene_type=np.float32,
        parent_selection_type="tournament",
        K_tournament=TOURNAMENT,
        keep_elitism=1,
        suppress_warnings=True,
        random_seed=0,
        **operators,
    )

    def advance() -> float:
        ga.run()
        return float(np.max(ga.last_generation_fitness))

    return advance, generations


def deap(cases: Cases, tuned: bool = False) -> Runner:
    """NumPy individuals and batch fitness; built-in operators or (tuned) NumPy ones."""
    from deap import algorithms, base, creator, tools

    creator.create("Score", base.Fitness, weights=(1.0,))
    creator.create("Genome", np.ndarray, fitness=creator.Score)
    toolbox = base.Toolbox()

    def mate(first: Array, second: Array) -> tuple[Array, Array]:
        swap = cross(np.asarray(first), np.asarray(second)) - np.asarray(first)
        first += swap
        second -= swap
        return first, second

    def perturb(genome: Array) -> tuple[Array]:
        genome += mutation(RNG.random(GENES, dtype=np.float32))
        return (genome,)

    def clone(genome: Array) -> Array:
        copy = genome.copy().view(creator.Genome)
        copy.fitness = creator.Score()
        return copy

    if tuned:
        toolbox.register("mate", mate)
        toolbox.register("mutate", perturb)
        toolbox.register("clone", clone)
    else:
        toolbox.register("mate", tools.cxUniform, indpb=0.5)
        toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=STEP / 3**0.5, indpb=RATE)
    pop = [clone(genes) for genes in first_population()]

    def advance() -> float:
        nonlocal pop
        scores = fitness(np, cases, np.array(pop))
        for genome, score in zip(pop, scores.tolist(), strict=False):
            genome.fitness.values = (score,)
        parents = tools.selTournament(pop, POP - 1, TOURNAMENT)
        pop = tools.selBest(pop, 1) + algorithms.varAnd(parents, toolbox, 1.0, 1.0)
        return float(scores.max())

    return advance, 1


PEERS: dict[str, Callable[[Cases], Runner]] = {
    "gemm": gemm,
    "numpy": plain_numpy,
    "evosax": evosax,
    "evotorch": evotorch,
    "evotorch-compiled": partial(evotorch, compiled=True),
    "evox": evox,
    "pygad": pygad,
    "pygad-tuned": partial(pygad, tuned=True),
    "deap": deap,
    "deap-tuned": partial(deap, tuned=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", choices=PEERS, required=True)
    parser.add_argument("--cases", type=int, default=90)
    parser.add_argument("--seconds", type=float, default=1.0, help="length of each repeat")
    args = parser.parse_args()
    random.seed(0)
    cases = make_cases(args.cases)

    start = time.perf_counter()
    advance, generations = PEERS[args.peer](cases)
    advance()
    best = advance()
    warmup = time.perf_counter() - start

    times, cores = [], []
    for _ in range(3):
        start, cpu, done = time.perf_counter(), time.process_time(), 0
        while (elapsed := time.perf_counter() - start) < args.seconds:
            best = advance()
            done += generations
        times.append(1000 * elapsed / done)
        cores.append((time.process_time() - cpu) / elapsed)
    result = {
        "peer": args.peer,
        "cases": args.cases,
        "ms_per_generation": round(statistics.median(times), 3),
        "repeats_ms": [round(t, 3) for t in times],
        "warmup_s": round(warmup, 2),
        "cores_busy": round(statistics.median(cores), 2),
        "best_fitness": round(best, 3),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
