"""One trial: robots are taught a task, share what they may, and are judged."""

import dataclasses
import itertools
from collections.abc import Iterator
from statistics import fmean
from typing import Annotated

import msgspec
from msgspec import Meta

from evoflock.learn.learner import Recipe
from evoflock.progress import Progress, silent
from evoflock.robot.chassis import Chassis
from evoflock.robot.ledger import Ledger
from evoflock.robot.robot import Robot
from evoflock.trials.judging import Marks, judge
from evoflock.trials.palette import Palette
from evoflock.trials.pupil import Pupil
from evoflock.trials.task import Course, Setup, Task
from evoflock.trials.tasks import make_task
from evoflock.trials.teaching import Schooling

MAX_LESSONS, MAX_ROBOTS = 10_000, 32

Count = Annotated[int, Meta(ge=0, le=MAX_LESSONS)]


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What is taught, and how. With no count of lessons at all, the task's own course is given."""

    task: str
    demos: Count | None = None
    corrections: Count | None = None
    clicks: Count | None = None
    mistakes: Annotated[float, Meta(ge=0, le=1)] = 0.0
    robots: Annotated[int, Meta(ge=1, le=MAX_ROBOTS)] = 1
    share: str = "none"
    palette: Annotated[int, Meta(ge=0)] | None = None
    body: Chassis = Chassis.TANK
    mixed: bool = False

    def build(self, seed: int, *, mirrored: bool = False) -> Task:
        palette = Palette() if self.palette is None else Palette.drawn_from(self.palette)
        return make_task(self.task, Setup(seed, palette, self.body, self.mixed, mirrored))

    def course(self, task: Task) -> Course:
        counts = self.demos, self.corrections, self.clicks
        return task.course if counts == (None,) * 3 else Course(*(n or 0 for n in counts))


@dataclasses.dataclass
class Trial:
    task: Task
    pupils: list[Pupil]
    marks: list[Marks]  # of each pupil

    @property
    def score(self) -> float:
        return fmean(marks.score for marks in self.marks)


def run_trial(plan: Plan, recipe: Recipe, seed: int, progress: Progress = silent) -> Trial:
    task, pupils = plan.build(seed), teach(plan, recipe, seed, progress)
    marks: list[Marks] = []
    for pupil in pupils:
        progress("Judging", len(marks), len(pupils))
        marks.append(judge(task, pupil))
    return Trial(task, pupils, marks)


def teach(plan: Plan, recipe: Recipe, seed: int, progress: Progress = silent) -> list[Pupil]:
    """Give each robot its course, all in step, and let them finish learning."""
    pupils, schoolings = [], []
    for index in range(plan.robots):
        task = plan.build(seed, mirrored=index % 2 == 1)
        ledger = Ledger(f"{index + 1:032x}", simulated=True)
        own_seed = seed * MAX_ROBOTS + index
        pupils.append(Pupil(Robot(ledger, recipe, seed=own_seed, chassis=plan.body)))
        skills, rng = skills_of(task, index, plan.robots), task.random(f"teacher {index}")
        schoolings.append(Schooling(task, pupils[-1], skills, plan.mistakes, rng))
    course, given = plan.course(task), itertools.count(1)

    def in_step(lessons: list[Iterator[None]], slices: int) -> None:
        for _ in itertools.zip_longest(*lessons):
            progress("Teaching", next(given), sum(course))
            for pupil in pupils:
                pupil.think(slices)
        for pupil in pupils:
            pupil.robot.training.settle()

    if task.road_samples:
        for schooling in schoolings:
            schooling.road_samples()
    if course.demos:
        in_step([one.demos(course) for one in schoolings], task.slices_a_demo)
    if course.corrections:
        in_step([one.corrections(course) for one in schoolings], 0)
    if course.clicks:
        in_step([one.clicks(course) for one in schoolings], 0)
    return pupils


def skills_of(task: Task, robot: int, robots: int) -> list[str]:
    """Deal the skills out, so that three robots learn one each of three."""
    return list(task.skills)[robot % len(task.skills) :: robots]
