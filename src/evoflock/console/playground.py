"""The simulator as a stage: things to drag, new spots, and a scripted teacher who shows how."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import msgspec

from evoflock.console.stage import Stage
from evoflock.learn.actions import STILL, Action
from evoflock.learn.arrays import Bytes
from evoflock.learn.lessons import DEFAULT_SKILL
from evoflock.progress import Progress
from evoflock.robot import requests
from evoflock.robot.desk import Desk
from evoflock.robot.robot import STEP_SECONDS, Mode
from evoflock.trials.live import Area, LiveArena, Thing
from evoflock.trials.task import Setup
from evoflock.trials.tasks import make_task

SHARPNESS = 4  # of the picture for people, against a frame
LONGEST_STEP = 0.1  # seconds: after a stall, bodies do not jump
SPOTS_SHOWN, STEPS_A_SPOT = 24, 3


class Arena(msgspec.Struct, frozen=True):
    """What the page draws from above. The first things are the robots."""

    area: Area
    things: list[Thing]
    robots: list[str]
    skills: list[str]
    showing: list[int]  # the robots that the scripted teacher is driving


def check_task(task: str) -> None:
    make_task(task, Setup())


class Playground(Stage):
    def __init__(self, task: str, desks: Sequence[Desk], seed: int, progress: Progress) -> None:
        robots = len(desks)
        progress("Preparing the simulator, which a first start has to compile", 1, 3)
        self.live = LiveArena(task, robots, Setup(seed=seed))
        self.live.picture(0)
        progress("Starting the robots", 2, 3)
        self.bodies, self.chassis = robots, self.live.chassis
        self._motions = [STILL] * robots
        self._moved_at: float | None = None
        self._shows: dict[int, tuple[Iterator[None], float]] = {}  # each with its next step's time
        self._now, self._desks = 0.0, desks
        self.arena = self._survey()
        for desk, skill in zip(desks, cycle(self.live.skills)):
            if desk.robot.skill == DEFAULT_SKILL and not desk.robot.ledger.journal:
                desk.robot.skill = skill

    def sense(self, desks: Sequence[Desk], now: float) -> None:
        self._advance(now)
        self._look(now)
        for index, (steps, due) in list(self._shows.items()):
            if desks[index].robot.mode is not Mode.TEACH:
                del self._shows[index]
            elif now >= due:
                self._now, self._shows[index] = now, (steps, now + STEP_SECONDS - 0.01)
                if next(steps, True):
                    del self._shows[index]

    def act(self, robot: int, desk: Desk, now: float) -> None:
        motion = desk.tick(now)
        if motion != self._motions[robot]:
            self._advance(now)
            self._motions[robot] = motion

    def picture(self, robot: int, desk: Desk) -> Bytes:
        return self.live.picture(robot, SHARPNESS)

    def overhear(self, robot: int, request: requests.Request) -> None:
        if isinstance(request, requests.Drive | requests.SetMode | requests.Stop):
            self._shows.pop(robot, None)

    def shuffle(self, robot: int, desk: Desk, now: float) -> str:
        """Put a robot in a new spot for the skill being taught, or else for each in turn."""
        skill = self.live.shuffle(robot, desk.robot.skill)
        self._look(now)
        return skill

    def move(self, thing: int, x: float, y: float, heading: float | None, now: float) -> None:
        self.live.move(thing, x, y, heading)
        self._look(now)

    def show_how(self, robot: int, desk: Desk, now: float) -> None:
        """Let the scripted teacher drive until it is done, or a person takes over."""
        desk.handle(requests.SetMode(mode=Mode.TEACH), now)
        self._shows[robot] = self._show(robot, desk), now

    def _show(self, robot: int, desk: Desk) -> Iterator[None]:
        for _ in range(SPOTS_SHOWN):
            skill, done = self.shuffle(robot, desk, self._now), list[Action]()
            while len(done) < STEPS_A_SPOT:
                done.append(self.live.teacher(robot, done))
                desk.handle(requests.Drive(action=done[-1], held=True, skill=skill), self._now)
                yield None
        desk.robot.release()

    def _look(self, now: float) -> None:
        """Also after a thing is put down, or a lesson given at once would get the old view."""
        for index, desk in enumerate(self._desks):
            desk.see(self.live.picture(index), now)
        self.arena = self._survey()

    def _advance(self, now: float) -> None:
        if self._moved_at is not None:
            self.live.advance(self._motions, min(now - self._moved_at, LONGEST_STEP))
        self._moved_at = now

    def _survey(self) -> Arena:
        live, names = self.live, [desk.name for desk in self._desks]
        return Arena(live.area, live.things(), names, live.skills, list(self._shows))
