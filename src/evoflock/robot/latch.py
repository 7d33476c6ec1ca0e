"""A stop, whoever gave it, outlasts a control that somebody else is still holding."""

import math

from evoflock.learn.actions import Action, Motion
from evoflock.learn.lessons import Lesson
from evoflock.robot.robot import NotNowError, Robot

SAME_HOLD_SECONDS = 1.0  # after a longer silence, a held command is a new one


class LatchedRobot(Robot):
    stops = 0
    _stops_at_hold, _held_at = 0, -math.inf

    def stop(self) -> None:
        super().stop()
        self.stops += 1

    def drive(
        self, command: Action | Motion, now: float, *, held: bool = False, skill: str | None = None
    ) -> Lesson | None:
        if held:
            if now - self._held_at > SAME_HOLD_SECONDS:
                self._stops_at_hold = self.stops
            self._held_at = now
            if self.stops != self._stops_at_hold:
                raise NotNowError("The robot was stopped. Let go, and then drive again.")
        return super().drive(command, now, held=held, skill=skill)

    def let_go(self) -> None:
        self.release()
        self._held_at = -math.inf
