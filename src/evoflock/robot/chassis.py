"""How each kind of robot carries out an action."""

from enum import StrEnum

from evoflock.learn.actions import Action, Motion
from evoflock.learn.brain import Decision

CAR_TURNING_THROTTLE = 0.5


class Chassis(StrEnum):
    TANK = "tank"  # two driven sides: it turns on the spot
    CAR = "car"  # a steering servo: it must roll to turn

    def motion(self, action: Action) -> Motion:
        if action.steering and self is Chassis.CAR:
            return _rolling_turn(action.steering)
        throttle = {Action.FORWARD: 1.0, Action.BACK: -1.0}.get(action, 0.0)
        return Motion(throttle, action.steering)

    def follow(self, decision: Decision) -> Motion:
        if self is Chassis.CAR and decision.action not in (Action.BACK, Action.STOP):
            return _rolling_turn(decision.steering)
        return self.motion(decision.action)


def _rolling_turn(steering: float) -> Motion:
    return Motion(1 - (1 - CAR_TURNING_THROTTLE) * abs(steering), steering)
