"""Which lessons leave a mark in a brain, and what each mark insists on."""

from collections.abc import Sequence

import msgspec
import numpy as np

from evoflock.learn.actions import Action
from evoflock.learn.arrays import Floats
from evoflock.learn.default.brain import (
    MAX_MARKS,
    OUTPUTS,
    STEERING,
    Expert,
    Marks,
    squared_distances,
)
from evoflock.learn.default.ridge import BLOCK, Sliced
from evoflock.learn.default.vision import FEATURES, GIST_TOLERANCES, Sight
from evoflock.learn.lessons import Kind, Lesson

PIN_STRENGTH = 3.0  # outweighs any score that a network gives
MOST_CORRECTIONS = MAX_MARKS // 4
GIST_SPREADS = 2.0  # the tolerance grows by this many standard deviations of the lessons' gists
TWIN_VIEW = 0.8  # sketches this near differ by little more than noise

Marked = Sequence[tuple[Lesson, Sight]]


def mark(lessons: Sequence[Lesson], sights: Sequence[Sight]) -> Sliced[Marks]:
    """Mark the latest corrections, which stay pinned, and an even spread of the other lessons."""
    corrections = [n for n, lesson in enumerate(lessons) if lesson.kind is Kind.CORRECTION]
    pinned = set(corrections[-MOST_CORRECTIONS:])
    spread = np.linspace(0, len(lessons) - 1, min(len(lessons), MAX_MARKS - len(pinned)))
    chosen = sorted(pinned | set(spread.round().astype(int).tolist()))
    yield
    marks = _marks([(lessons[n], sights[n]) for n in chosen], [n in pinned for n in chosen])
    yield
    # Where a correction and another lesson show one view, the later one holds.
    is_pin, outdated = np.abs(marks.pins).max(axis=1) > 0, np.zeros(len(chosen), bool)
    for start in range(0, len(chosen) if pinned else 0, BLOCK):
        part = slice(start, start + BLOCK)
        twins = squared_distances(marks.sketches[part], marks.sketches) < TWIN_VIEW**2
        outdated[part] = np.triu(twins & (is_pin[part, None] | is_pin), start + 1).any(axis=1)
        yield
    return Marks(*(part[~outdated] for part in msgspec.structs.astuple(marks)))


def tolerances(marks: Marks) -> Floats:
    widened: Floats = np.hypot(GIST_TOLERANCES, GIST_SPREADS * marks.gists.std(axis=0))
    return widened


def patched(expert: Expert | None, lesson: Lesson, sight: Sight) -> Expert:
    """Return the expert with one more lesson pinned, which it obeys at once in that view."""
    new = _marks([(lesson, sight)], [True])
    if expert is None:
        hesitant = 0.1 * (np.arange(OUTPUTS) == Action.STOP.column).astype(np.float32)
        return Expert(np.zeros((FEATURES, OUTPUTS), np.float32), hesitant, GIST_TOLERANCES, new)
    kept = squared_distances(new.sketches, expert.marks.sketches)[0] >= TWIN_VIEW**2
    parts = zip(msgspec.structs.astuple(expert.marks), msgspec.structs.astuple(new), strict=True)
    marks = Marks(*(np.concatenate([old[kept], one])[-2 * MAX_MARKS :] for old, one in parts))
    return msgspec.structs.replace(expert, marks=marks)


def _marks(marked: Marked, pinned: Sequence[bool]) -> Marks:
    pins = np.zeros((len(marked), OUTPUTS), np.float32)
    for row in np.flatnonzero(pinned).tolist():
        lesson = marked[row][0]
        strength = PIN_STRENGTH * lesson.credit
        pins[row, lesson.action.column] = strength if lesson.shows_action else -strength
        pins[row, STEERING] = lesson.steering
    return Marks(
        np.array([sight.sketch for _, sight in marked]),
        np.array([sight.gist for _, sight in marked]),
        np.array([sight.colours for _, sight in marked]),
        pins,
    )
