"""Every lesson that a robot holds, and every amendment to one.

Records are only ever added, and what they mean does not depend on the order in which they came.
So two robots that hold the same records agree.
"""

from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum
from typing import Any

import msgspec

from evoflock.errors import InputError
from evoflock.learn.actions import Action
from evoflock.learn.lessons import Lesson


class Change(StrEnum):
    REMOVE = "remove"
    RESTORE = "restore"
    RELABEL = "relabel"
    ERASE = "erase"  # drops the pixels for good; only the lesson's own robot can do so


class Amendment(msgspec.Struct, frozen=True, kw_only=True, tag="amendment"):
    lesson: str
    change: Change
    action: Action | None = None  # the new label
    robot: str
    counter: int
    lamport: int

    def __post_init__(self) -> None:
        if (self.change is Change.RELABEL) != (self.action is not None):
            raise InputError("A relabel, and no other amendment, names an action.")

    @property
    def id(self) -> str:
        return f"{self.robot}:{self.counter}"


Record = Lesson | Amendment


class Ledger:
    def __init__(self, robot: str, *, simulated: bool) -> None:
        self.robot = robot
        self.simulated = simulated
        self.lessons: dict[str, Lesson] = {}  # as taught, in order of arrival
        self.amendments: dict[str, list[Amendment]] = defaultdict(list)  # by lesson, in order
        self.journal: list[Record] = []  # in order of arrival; readers keep their place in it
        self._places: dict[str, int] = {}  # of each record in the journal
        self._counter = 0
        self._lamport = 0

    def write(self, **fields: Any) -> Lesson:
        """Add a lesson of this robot's own, from the fields that describe what was taught."""
        lesson = Lesson(
            **fields, robot=self.robot, counter=self._counter + 1, simulated=self.simulated
        ).sealed()
        self.add(lesson)
        return lesson

    def amend(self, lesson: str, change: Change, action: Action | None = None) -> Amendment:
        if lesson not in self.lessons:
            raise InputError("There is no such lesson.")
        if change is Change.ERASE and self.lessons[lesson].robot != self.robot:
            raise InputError("Only the robot that was taught a lesson can erase it.")
        amendment = Amendment(
            lesson=lesson,
            change=change,
            action=action,
            robot=self.robot,
            counter=self._counter + 1,
            lamport=self._lamport + 1,
        )
        self.add(amendment)
        return amendment

    def add(self, record: Record) -> bool:
        """Take in a record from anywhere. Return False if it was already held."""
        if record.id in self._places:
            return False
        if isinstance(record, Lesson):
            if record.simulated != self.simulated:
                raise InputError("Simulated and real lessons are kept apart.")
            subject = record.id
            self.lessons[subject] = record
        else:
            subject = record.lesson
            self.amendments[subject].append(record)
            self.amendments[subject].sort(key=lambda one: (one.lamport, one.robot, one.counter))
            self._lamport = max(self._lamport, record.lamport)
        if record.robot == self.robot:
            self._counter = max(self._counter, record.counter)
        self._places[record.id] = len(self.journal)
        self.journal.append(record)
        self._erase_if_told(subject)
        return True

    def place_of(self, record: str) -> int:
        return self._places[record]

    def current(self, lesson: str, overruled: Collection[str] = ()) -> Lesson | None:
        """Return the lesson as amended, or None if it is removed, erased or not here yet.

        Amendments whose ids are `overruled` do not count.
        """
        taught = self.lessons.get(lesson)
        if taught is None or not taught.pixels:
            return None
        removed, action = False, taught.action
        for amendment in self.amendments.get(lesson, ()):
            if amendment.id in overruled:
                continue
            if amendment.change in (Change.REMOVE, Change.RESTORE):
                removed = amendment.change is Change.REMOVE
            action = amendment.action or action
        if removed:
            return None
        if action is taught.action:
            return taught
        return msgspec.structs.replace(taught, action=action, motion=None)

    def _erase_if_told(self, subject: str) -> None:
        lesson = self.lessons.get(subject)
        if lesson and any(
            amendment.change is Change.ERASE and amendment.robot == lesson.robot
            for amendment in self.amendments.get(subject, ())
        ):
            erased = msgspec.structs.replace(lesson, pixels=b"")
            self.lessons[subject] = self.journal[self._places[subject]] = erased
