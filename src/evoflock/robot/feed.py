"""Hands a learner the lessons that count, a few at a time, and no more of them than it takes."""

from collections import Counter

import numpy as np

from evoflock.learn.actions import ACTIONS, Action
from evoflock.learn.arrays import Columns
from evoflock.learn.default.rows import BLOCK
from evoflock.learn.lessons import SHOWING, Lesson, blank
from evoflock.learn.selection import select
from evoflock.learn.summaries import KINDS
from evoflock.robot.choices import Choices
from evoflock.robot.inventory import Inventory
from evoflock.robot.ledger import Ledger

LESSONS_A_SLICE = BLOCK // 2
MOST_PROMPT = 8  # lessons that come together, and reach a full learner ahead of the next selection
NONE = -1
_SHOWS_ACTION = np.isin(np.arange(256), [KINDS.index(kind) for kind in SHOWING])


class Feed:
    """Its arrays give an action's column for each record of the journal, or NONE."""

    def __init__(self, ledger: Ledger, most: int | None) -> None:
        self.held: dict[str, Lesson] = {}  # by the learner; here they have no pictures
        self.counted = np.zeros(0, np.int8)  # all that it may learn from
        self.count = 0  # of those
        self.shown: Counter[Action] = Counter()  # how many of them show each action
        self.has_withdrawn = False  # whether a lesson that the learner held has stopped counting
        self._ledger, self._most = ledger, most
        self._given = self._wanted = self.counted
        self._followed: tuple[Columns | None, Choices | None] = None, None
        self._due = np.zeros(0, np.intp)  # the places at which `_given` is not yet `_wanted`
        self._must_select = False

    @property
    def is_done(self) -> bool:
        return len(self.counted) == len(self._ledger.journal) and not len(self._due)

    def follow(self, inventory: Inventory, choices: Choices) -> bool:
        """Work out what the learner lacks, and what it must forget. Return False if no news."""
        if inventory.actions is self._followed[0] and choices is self._followed[1]:
            return False
        self._followed = inventory.actions, choices
        self._count(inventory.actions, choices)
        news = len(self.counted) - len(self._given)
        self._given = np.append(self._given, np.full(news, NONE, np.int8))
        self.has_withdrawn |= bool(((self._given != NONE) & (self._given != self.counted)).any())
        self._must_select = self._most is not None and self.count > self._most
        taken = np.append(self._wanted != NONE, np.full(news, news <= MOST_PROMPT))
        self._want(np.where(taken, self.counted, NONE) if self._must_select else self.counted)
        return True

    def select(self) -> bool:
        """Choose anew among too many lessons. Return False if there was no need."""
        if not (self._most and self._must_select):
            return False
        selected = select(self._ledger.journal.summaries, self.counted, self._most)
        self._want(np.where(selected, self.counted, NONE))
        self._must_select = False
        return True

    def next_change(self, inventory: Inventory) -> tuple[list[Lesson], list[str]] | None:
        """Return some lessons for the learner to take in, and ids for it to forget first."""
        places = self._due[:LESSONS_A_SLICE]
        if not len(places):
            return None
        # A housemate may have had a picture erased from the home, and this robot has yet to hear.
        wanted = inventory.lessons(places[self._wanted[places] != NONE])
        added = [lesson for lesson in wanted if lesson.pixels]
        dropped = [key for key in self._ledger.journal.ids(places) if self.held.pop(key, None)]
        self.held |= {lesson.id: blank(lesson) for lesson in added}
        self._given[places], self._due = self._wanted[places], self._due[LESSONS_A_SLICE:]
        return added, dropped

    def _count(self, actions: Columns, choices: Choices) -> None:
        summaries = self._ledger.journal.summaries
        counts = (actions >= 0) & ~choices.left_out(summaries)
        self.counted, self.count = np.where(counts, actions, NONE), int(counts.sum())
        showing = actions[counts & _SHOWS_ACTION[summaries["kind"]]]
        self.shown = Counter(dict(zip(ACTIONS, np.bincount(showing).tolist(), strict=False)))

    def _want(self, wanted: Columns) -> None:
        self._wanted, self._due = wanted, np.flatnonzero(wanted != self._given)
