"""What a road and a trail have in common: a line to follow, its teacher and its judge."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from evoflock.learn.actions import TURN_THRESHOLD, Action, Motion
from evoflock.robot.chassis import CAR_TURNING_THROTTLE, Chassis
from evoflock.sim.arena import CAMERA, Arena, Body
from evoflock.sim.raster import is_marked
from evoflock.trials.task import Attempt, Command

STEERING = (Action.LEFT, Action.RIGHT, Action.FORWARD)
TURNED_BACK = 0.3  # metres lost on the way to the finish

_ACROSS = np.linspace(-1, 1, CAMERA.width, dtype=np.float32)


class Track:
    """The middle of a road or trail. Places on it are metres from its start."""

    def __init__(self, points: ArrayLike) -> None:
        self.points = np.asarray(points, np.float64)
        steps = np.diff(self.points, axis=0)
        self._headings = np.arctan2(steps[:, 1], steps[:, 0])
        self._places = np.concatenate(([0], np.hypot(*steps.T).cumsum()))
        self.length = float(self._places[-1])

    def at(self, place: float) -> Body:
        """Return the pose of a robot that is perfectly placed there."""
        leg = int(self._places[:-1].searchsorted(place, "right")) - 1
        x, y = self.points[leg].tolist()
        start = Body(x, y, float(self._headings[leg]))
        return Body(*start.point(place - float(self._places[leg])), start.heading)

    def put(self, body: Body, place: float, aside: float, askew: float, rng: Generator) -> None:
        """Put a body there, up to `aside` metres off the middle and `askew` degrees off course."""
        perfect = self.at(place)
        body.x, body.y = perfect.point(0, rng.uniform(-aside, aside))
        body.heading = perfect.heading + math.radians(rng.uniform(-askew, askew))


class Follow(Attempt):
    """Pass a place on the track with the centre always on it, and without turning back."""

    def __init__(self, arena: Arena, behaviour: str, finish: Body, steps: int) -> None:
        super().__init__(arena, behaviour)
        self.steps, self._behaviour, self._finish, self._closest = (
            steps,
            behaviour,
            finish,
            math.inf,
        )

    def watch(self, motion: Motion) -> bool:
        marking, finish = self.arena.scene.floor.marking, self._finish
        x, y = self.body.x - finish.x, self.body.y - finish.y
        distance = math.hypot(x, y)
        self._closest = min(self._closest, distance)
        on_it = is_marked(marking, self.body.x, self.body.y)
        if not on_it or distance > self._closest + TURNED_BACK:
            return True
        beyond = x * math.cos(finish.heading) + y * math.sin(finish.heading)
        self.passed[self._behaviour] = beyond >= 0 and distance < marking.width
        return self.passed[self._behaviour]


def offset_in_view(arena: Arena, body: Body, rows: slice) -> float | None:
    """Return where the track lies in those rows of the picture, from −1 (left) to 1.

    Where they show none of it, the whole picture counts.
    """
    marked = CAMERA.marked(arena.scene.floor.marking, body.viewpoint)
    for part in (marked[rows], marked):
        columns = part.sum(axis=0)
        if (total := float(columns.sum())) > 4:
            return float(columns @ _ACROSS) / total
    return None


def steer(offset: float | None, tolerance: float, chassis: Chassis) -> Command:
    """Head for the track once it is more than `tolerance` off centre, or look for it."""
    steering = -1.0 if offset is None else min(max(offset / tolerance * TURN_THRESHOLD, -1), 1)
    motion = Motion(1 - (1 - CAR_TURNING_THROTTLE) * abs(steering), float(steering))
    return motion if chassis is Chassis.CAR else motion.action
