"""What lessons ask of a network, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoflock.learn import scoring
from evoflock.learn.actions import ACTIONS, Action
from evoflock.learn.arrays import Flags, Floats, Ints
from evoflock.learn.default.brain import squared_distances
from evoflock.learn.lessons import Kind, Lesson

_SWAPS = {Action.LEFT: Action.RIGHT, Action.RIGHT: Action.LEFT}
_MIRROR = np.array([_SWAPS.get(action, action).column for action in ACTIONS])
LIKE_COLOURS = 0.3  # the squared difference in colours over which lessons stop counting as alike
IMPLAUSIBLE, PLAUSIBLE = -0.25, 0.05  # margins between which a mirror image gains its weight


class Labels(NamedTuple):
    """What N lessons say."""

    actions: Ints
    shown: Flags  # False for a bad click, which only says what not to do
    certain: Flags  # corrections contradict the network by their nature
    steering: Floats
    credit: Floats

    @classmethod
    def of(cls, lessons: Sequence[Lesson]) -> "Labels":
        return cls(
            scoring.taught_columns(lessons),
            np.array([lesson.shows_action for lesson in lessons]),
            np.array([lesson.kind is Kind.CORRECTION for lesson in lessons]),
            np.array([lesson.steering for lesson in lessons], np.float32),
            np.array([lesson.credit for lesson in lessons], np.float32),
        )

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def margins(self, scores: Floats) -> Floats:
        """Return by how much the scores agree with each lesson; below 0 they choose otherwise."""
        named = self.actions[:, None] == np.arange(len(ACTIONS))
        lead: Floats = scores[named] - np.where(named, -np.inf, scores).max(axis=1)
        return np.where(self.shown, lead, -lead)

    def problem(self, balance: float) -> tuple[Floats, Floats]:
        """Return the targets and their weights, each [N, OUTPUTS]."""
        named = self.actions[:, None] == np.arange(len(ACTIONS))
        taught = np.bincount(self.actions, self.credit * self.shown, len(ACTIONS))
        rarity = taught.sum() / max(np.count_nonzero(taught), 1) / np.maximum(taught, 1)
        weight = self.credit * np.where(self.shown, rarity[self.actions] ** balance, 1)
        targets = np.column_stack([named & self.shown[:, None], self.steering])
        about = named | self.shown[:, None]
        weights = np.column_stack([weight[:, None] * about, self.credit * self.shown])
        return targets.astype(np.float32), weights.astype(np.float32)


def mirror_labels(labels: Labels, picks: Ints, colours: Floats, scores: Floats) -> Labels:
    """Label the mirror images of some lessons, given their colours and a first fit's scores.

    A teacher who always turns left at the tape is not symmetric, and the first fit shows it. Images
    are judged together with those of like colours and the same label, since one on its own may be
    just the turn that was never taught.
    """
    own = Labels._make(np.take(part, picks) for part in labels)
    twins = own._replace(actions=_MIRROR[own.actions], steering=-own.steering)
    same_label = (own.actions[:, None] == own.actions) & (own.shown[:, None] == own.shown)
    alike = same_label * np.exp(-squared_distances(colours, colours) / LIKE_COLOURS)
    margins = twins.margins(scores)
    margins = 0.2 * margins + 0.8 * alike @ margins / alike.sum(axis=1)
    plausible = np.interp(margins, (IMPLAUSIBLE, PLAUSIBLE), (0, 1))
    ever_taught = np.isin(twins.actions, labels.actions[labels.shown])
    return twins._replace(credit=own.credit * plausible * ever_taught)
