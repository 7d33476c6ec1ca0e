"""What every format's reader produces: which pictures are lessons, and what was left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evoflock.learn.actions import Action, Motion
from evoflock.learn.lessons import DEFAULT_SKILL

DAMAGED_RECORD = "damaged record"
DAMAGED_PICTURE = "damaged picture"
MISSING_PICTURE = "missing picture"
DELETED = "deleted by its owner"
AUTOPILOT = "driven by an autopilot"
STANDING = "no throttle"
REVERSING = "against the usual direction"


class Entry(NamedTuple):
    """A lesson whose picture is yet to be decoded."""

    file: str | None  # None if the picture is missing
    action: Action | None = None  # None if it follows from the motion
    motion: Motion | None = None
    time: float = 0.0
    skill: str = DEFAULT_SKILL


class Labelled(NamedTuple):
    """An entry whose picture exists and whose action is settled."""

    file: str
    action: Action
    motion: Motion | None
    time: float
    skill: str


def clamped(throttle: float, steering: float) -> Motion:
    return Motion(max(-1.0, min(1.0, throttle)), max(-1.0, min(1.0, steering)))


def action_under_way(steering: float) -> Action:
    return Motion(1.0, steering).action


@dataclass
class Log:
    mapping: Mapping[str, Action]
    stops: bool
    entries: list[Labelled] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def skip(self, reason: str, count: int = 1) -> None:
        self.skipped[reason] += count

    def add(self, entries: Sequence[Entry]) -> None:
        """Take in one car's entries, in recorded order, and give each its action."""
        throttles = [
            entry.motion.throttle for entry in entries if entry.motion and not entry.action
        ]
        # Some cars are wired so that a negative throttle drives them forward.
        direction = -1 if sum((value > 0) - (value < 0) for value in throttles) < 0 else 1
        for file, action, motion, time, skill in entries:
            if motion and not action:
                motion = Motion(direction * motion.throttle, motion.steering)
                if motion.throttle > 0:
                    action = action_under_way(motion.steering)
                elif self.stops:
                    action = Action.BACK if motion.throttle else Action.STOP
            if not action:
                self.skip(REVERSING if motion and motion.throttle else STANDING)
            elif not file:
                self.skip(MISSING_PICTURE)
            else:
                self.entries.append(Labelled(file, action, motion, time, skill))
