"""One trial: robots are taught a task, share what they may, and are judged."""

import dataclasses
import itertools
from collections.abc import Iterator
from statistics import fmean

from threadpoolctl import threadpool_limits

from evoflock.learn.learner import Recipe
from evoflock.progress import Progress, silent
from evoflock.robot.ledger import Ledger
from evoflock.robot.robot import Robot
from evoflock.robot.sharing import Share, check_share
from evoflock.trials.classroom import Classroom
from evoflock.trials.judging import Marks, judge
from evoflock.trials.plan import MAX_ROBOTS, Plan
from evoflock.trials.pupil import Pupil
from evoflock.trials.task import Task
from evoflock.trials.teaching import Schooling

__all__ = ["Plan", "Trial", "run_trial", "skills_of", "teach"]

PAUSE_SLICES = 20  # of learning, in the moment after a correction or a click


@dataclasses.dataclass
class Trial:
    task: Task
    pupils: list[Pupil]
    marks: list[Marks]  # of each pupil

    @property
    def score(self) -> float:
        return fmean(marks.score for marks in self.marks)


def run_trial(plan: Plan, recipe: Recipe, seed: int, progress: Progress = silent) -> Trial:
    marks: list[Marks] = []
    # Small products are slower on several threads, and their sums would depend on the machine.
    with threadpool_limits(1, "blas"):
        task, pupils = plan.build(seed), teach(plan, recipe, seed, progress)
        for pupil in pupils:
            progress("Judging", len(marks), len(pupils))
            marks.append(judge(task, pupil))
    return Trial(task, pupils, marks)


def teach(plan: Plan, recipe: Recipe, seed: int, progress: Progress = silent) -> list[Pupil]:
    """Give each robot its course, all in step, and let them finish learning."""
    check_share(Share(plan.share), recipe)
    pupils, schoolings = [], []
    for index in range(plan.robots):
        task = plan.build(seed, mirrored=index % 2 == 1)
        ledger = Ledger(f"{index + 1:032x}", simulated=True)
        own_seed = seed * MAX_ROBOTS + index
        pupils.append(Pupil(Robot(ledger, recipe, seed=own_seed, chassis=task.setup.chassis)))
        skills, rng = skills_of(task, index, plan.robots), task.random(f"teacher {index}")
        schoolings.append(Schooling(task, pupils[-1], skills, plan.mistakes, rng))
    classroom = Classroom(pupils, Share(plan.share), seed)
    course, given = plan.course(task), itertools.count(1)

    def in_step(lessons: list[Iterator[None]], slices: int) -> None:
        for _ in itertools.zip_longest(*lessons):
            progress("Teaching", next(given), sum(course) * plan.trainings)
            classroom.think(slices)
        classroom.finish()

    if task.road_samples:
        for schooling in schoolings:
            schooling.road_samples()
    for _ in range(plan.trainings):
        in_step([one.demos(course.demos) for one in schoolings], task.slices_a_demo)
        in_step([one.corrections(course.corrections) for one in schoolings], PAUSE_SLICES)
        in_step([one.clicks(course.clicks) for one in schoolings], PAUSE_SLICES)
    return pupils


def skills_of(task: Task, robot: int, robots: int) -> list[str]:
    """Deal the skills out, so that three robots learn one each of three."""
    return list(task.skills)[robot % len(task.skills) :: robots]
