"""The `default` recipe."""

from collections.abc import Collection, Sequence

import numpy as np

from evoflock.learn.actions import Action
from evoflock.learn.arrays import Floats
from evoflock.learn.brain import Brain, Verdicts, softmax
from evoflock.learn.frames import Frames
from evoflock.learn.learner import Learner, Recipe
from evoflock.learn.lessons import Kind, Lesson, frames_of, in_taught_order


def _inputs(frames: Frames) -> Floats:
    cells = frames.astype(np.float32).reshape(-1, 5, 10, 8, 10, 3).mean(axis=(2, 4))
    colour = (cells - cells.mean(axis=3, keepdims=True)).reshape(-1, 40, 3) / 255
    colour = (colour - np.median(colour, axis=1, keepdims=True)).reshape(-1, 120)
    inputs: Floats = np.sign(colour) * np.sqrt(np.abs(colour))
    return np.concatenate([inputs, inputs[:, :1] * 0 + 1], axis=1)


class DefaultBrain(Brain, frozen=True, kw_only=True, eq=False, tag="default"):
    weights: Floats

    def weigh(self, frames: Frames, preceding: Sequence[Action] = ()) -> Verdicts:
        chances = softmax(8 * _inputs(frames) @ self.weights)
        ones = chances[:, 0] * 0 + 1
        return Verdicts(chances, chances[:, 2] - chances[:, 1], ones, ones)


class DefaultLearner(Learner):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._lessons: dict[str, Lesson] = {}
        self._pending = False

    def teach(self, added: Sequence[Lesson], dropped: Collection[str] = ()) -> None:
        for lesson in dropped:
            self._lessons.pop(lesson, None)
        self._lessons |= {lesson.id: lesson for lesson in added if lesson.kind is not Kind.SAMPLE}
        self._pending = True

    def work(self) -> bool:
        if not self._pending:
            return False
        self._pending, self.brain = False, None
        if lessons := in_taught_order(self._lessons.values()):
            inputs = _inputs(frames_of(lessons))
            wanted = np.eye(5)[[lesson.action.column for lesson in lessons]]
            wanted *= np.array([1 if lesson.shows_action else -0.3 for lesson in lessons])[:, None]
            weights = np.linalg.solve(inputs.T @ inputs + 0.3 * np.eye(121), inputs.T @ wanted)
            self.brain = DefaultBrain(recipe="default", weights=weights.astype(np.float32))
            self.generations += 1
        return True


class DefaultRecipe(Recipe, frozen=True, kw_only=True):
    name: str = "default"

    def learner(self, seed: int) -> Learner:
        return DefaultLearner(seed)
