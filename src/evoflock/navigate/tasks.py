"""What a controller is evolved to do: how a run is set up, when it succeeds, and its fitness."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evoflock.errors import InputError, unknown
from evoflock.navigate.brain import TaskName
from evoflock.sim.bodies import MAX_CYCLES, Body
from evoflock.sim.free_space import FreeSpace
from evoflock.sim.simulation import Course, Runs
from evoflock.sim.worlds import World

Fitness = Callable[[Runs], ArrayLike]
"""Gives each run a number, in an array of shape (controllers, courses). Lower is better."""


class UnfitWorldError(InputError):
    """The task cannot be done in this world."""


@dataclass(frozen=True)
class Task:
    name: TaskName
    course: Callable[[World, Body], Course]
    left_to_do: Callable[[Runs], ArrayLike]  # from 1 at the start to 0 at success

    def fitness(self, runs: Runs) -> ArrayLike:
        """A clean success beats any failure, a near miss beats a far one, and haste comes last."""
        par = np.array([course.cycles for course in runs.courses])
        failure = 1 + 0.5 * np.asarray(self.left_to_do(runs)) + TOUCH * (runs.collisions > 0)
        risk = RISK * np.maximum(1 - runs.tightest / (MARGIN * runs.body.outer_radius), 0)
        return np.where(runs.clean, HASTE * runs.cycles / par + risk, failure)


TOUCH, HASTE, RISK, MARGIN = 1.0, 0.1, 0.3, 0.3


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def _cycles(world: World, body: Body) -> int:
    """A goal so far off that the body's own time would be short gets three times the direct drive."""
    if world.seconds:
        return min(round(world.seconds / body.cycle_seconds), MAX_CYCLES)
    return min(max(body.cycles, math.ceil(3 * world.distance / body.stride)), MAX_CYCLES)


def _reach(world: World, body: Body) -> Course:
    within = (world.goal_radius or body.goal_radius) - 1e-5  # so that float32 never flatters a run
    return Course(world, _cycles(world, body), within=within)


def _circle(world: World, body: Body) -> Course:
    """The lamp stands on the obstacle that is nearest the goal, of those with a way round them."""
    space = FreeSpace.of(world.terrain, 1.3 * body.outer_radius, body.outer_radius / 2)
    islands = space.islands(world.start[:2])
    middles = world.terrain.obstacles[:, :2]
    column, row = (
        np.clip(middles / space.cell, 0, np.subtract(islands.shape[::-1], 1)).astype(int).T
    )
    middles = middles[islands[row, column]]
    if not len(middles):
        raise UnfitWorldError(f"{world.name} has no obstacle that the {body.name} can go round.")
    x, y = middles[np.hypot(*(middles - world.goal).T).argmin()].tolist()
    lit = world._replace(goal=(x, y))
    return Course(lit, _cycles(lit, body), round_by=math.tau)


def _hide(world: World, body: Body) -> Course:
    """The lamp stands just in front of the robot, which must get to where it is as dim as at the goal."""
    x, y, heading = world.start
    lamp = tuple(
        np.add((x, y), 2 * body.outer_radius * np.array([math.cos(heading), math.sin(heading)]))
    )
    dark = max(math.dist(lamp, world.goal), 4 * body.outer_radius)
    return Course(world._replace(goal=(lamp[0], lamp[1])), _cycles(world, body), beyond=dark)


TASKS: dict[str, Task] = {
    task.name: task
    for task in (
        Task(
            "reach",
            _reach,
            lambda runs: runs.closest / [max(c.world.distance, c.within) for c in runs.courses],
        ),
        Task("circle", _circle, lambda runs: 1 - abs(runs.winding) / math.tau),
        Task("hide", _hide, lambda runs: 1 - runs.farthest / [c.beyond for c in runs.courses]),
    )
}
