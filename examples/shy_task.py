"""A task of your own: a shy robot, which backs away from a ball that comes too near.

evoflock trial examples/shy_task.py:Shy --gif shy.gif
"""

import math
from typing import ClassVar

from evoflock.learn.actions import STILL, Action
from evoflock.sim.arena import Ball
from evoflock.sim.places import on_another_day, room
from evoflock.trials.task import Attempt, Course, Task

TOO_NEAR = 0.55  # metres from the camera


def gap(arena, body):
    return math.hypot(*body.from_camera(arena.balls[0]))


class BackOff(Attempt):
    """The judge: after 30 steps the robot stands, 0.45 to 0.8 m from the ball."""

    steps = 30

    def watch(self, motion):
        self.passed["back off"] = motion == STILL and 0.45 < gap(self.arena, self.body) < 0.8
        return False


class Shy(Task):
    course = Course(demos=30)
    skills: ClassVar = {"keep away": (Action.BACK, Action.STOP)}

    def training_arena(self):
        rng = self.random("training")
        return self.arena(room(rng, (3.5, 3.5), self.flooring), rng)

    def place(self, arena, body, skill, rng):
        self.show_ball(arena, body, rng.uniform(0.25, 0.9), rng)

    def teacher(self, arena, body, preceding=()):
        return Action.BACK if arena.balls and gap(arena, body) < TOO_NEAR else Action.STOP

    def attempts(self):
        rng = self.random("test")
        for _ in range(20):
            arena = self.arena(on_another_day(room(rng, (3.2, 3.8), self.flooring), rng), rng)
            self.show_ball(arena, arena.bodies[0], rng.uniform(0.25, 0.4), rng)
            yield BackOff(arena, "back off")

    def show_ball(self, arena, body, distance, rng):
        body.x, body.y, body.heading = *rng.uniform(-0.3, 0.3, 2), rng.uniform(0, math.tau)
        spot = body.point(0.12 + distance, distance * rng.uniform(-0.3, 0.3))
        arena.balls = [Ball(*spot, self.setup.palette.green)]
