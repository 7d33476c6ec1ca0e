"""From lessons to a network, in two fits.

The first fit holds stretches of lessons back, to learn which lessons and which mirror images the
others contradict. The second trusts those less.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoflock.learn import scoring
from evoflock.learn.actions import ACTIONS, Action
from evoflock.learn.arrays import Flags, Floats, Ints
from evoflock.learn.default.brain import STEERING
from evoflock.learn.default.ridge import BLOCK, Sliced, ridge
from evoflock.learn.default.settings import Settings
from evoflock.learn.default.vision import CELLS, CHANNEL_SENSES, FEATURES, mirrored
from evoflock.learn.lessons import Kind, Lesson
from evoflock.learn.products import product

FOLDS = 6
MOST_MIRRORED = 120  # the mirror helps when lessons are few; many lessons speak for themselves
QUIET = 0.5  # variance that is added, so that lessons which look alike do not magnify noise
DISTRUST_FROM, DISTRUST_OVER = 0.3, 0.4  # how far the taught action's score may trail the best
MIRROR_OVER = 0.3
MIRROR = np.array([{"left": Action.RIGHT, "right": Action.LEFT}.get(a, a).column for a in ACTIONS])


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


class Network(NamedTuple):
    weights: Floats  # [FEATURES, OUTPUTS]
    biases: Floats
    agreement: float  # balanced accuracy on lessons that were held back
    doubted: Flags  # [N]


def fit(
    lessons: Sequence[Lesson], features: Sequence[Floats], settings: Settings
) -> Sliced[Network]:
    """Fit a network to the lessons, given each one's features."""
    labelled, blocks = [], []
    for start in range(0, len(lessons), BLOCK):
        labelled.append(Labels.of(lessons[start : start + BLOCK]))
        blocks.append(np.stack(features[start : start + BLOCK]))
        yield
    labels = Labels(*map(np.concatenate, zip(*labelled, strict=True)))
    scaling = yield from _scaling(blocks, settings)
    for index, block in enumerate(blocks):
        blocks[index] = scaling.rows(block)
        yield
    penalty = settings.penalty * max(len(lessons) / 100, 1) ** 0.5

    held_back, consensus = yield from _cross_validate(blocks, labels, penalty, settings)
    distrust = np.clip((-labels.margins(held_back) - DISTRUST_FROM) / DISTRUST_OVER, 0, 1)
    distrust[labels.certain] = 0
    trusted = labels._replace(credit=labels.credit * (1 - (1 - settings.least_trust) * distrust))

    picks = np.linspace(0, len(lessons) - 1, min(len(lessons), MOST_MIRRORED)).astype(np.intp)
    everything = [trusted]
    for part in np.array_split(picks, -(-len(picks) // BLOCK)):
        blocks.append(scaling.rows(mirrored(np.stack([features[index] for index in part]))))
        everything.append(_twins(trusted, part, product(blocks[-1], consensus), settings))
        yield
    problem = Labels(*map(np.concatenate, zip(*everything, strict=True))).problem(settings.balance)
    solution = yield from ridge(blocks, *problem, penalty, settings.steps)

    counts = scoring.confusion(labels.actions[labels.shown], held_back[labels.shown].argmax(axis=1))
    agreement = scoring.balanced_accuracy(counts) if counts.any() else 0.0
    # The only lesson of its action cannot be checked against the others.
    doubted = (distrust > 0.25) & (np.bincount(labels.actions)[labels.actions] > 2)
    return Network(*scaling.unscaled(solution), agreement, doubted)


class _Scaling(NamedTuple):
    """Centres features, gives them a variance of 1 in all, and adds a constant for the bias."""

    mean: Floats
    scale: Floats

    def rows(self, features: Floats) -> Floats:
        ones = np.ones((len(features), 1), np.float32)
        return np.concatenate([(features - self.mean) * self.scale, ones], axis=1)

    def unscaled(self, solution: Floats) -> tuple[Floats, Floats]:
        """Return weights and biases that do the same to plain features."""
        weights = solution[:FEATURES] * self.scale[:, None]
        return weights, solution[FEATURES] - self.mean @ weights


def _scaling(blocks: Sequence[Floats], settings: Settings) -> Sliced[_Scaling]:
    used = np.repeat([sense.name not in settings.blind_to for sense in CHANNEL_SENSES], CELLS)
    sums, squares, count = np.zeros(FEATURES), np.zeros(FEATURES), sum(map(len, blocks))
    for block in blocks:
        sums += block.sum(axis=0)
        squares += np.einsum("nd,nd->d", block, block)
        yield
    variance = (squares / count - (sums / count) ** 2)[used].sum()
    scale = used / np.sqrt(variance + QUIET)
    return _Scaling((sums / count).astype(np.float32), scale.astype(np.float32))


def _cross_validate(
    blocks: Sequence[Floats], labels: Labels, penalty: float, settings: Settings
) -> Sliced[tuple[Floats, Floats]]:
    """Return each lesson's scores by a fit that never saw it, and the mean of those fits."""
    count = len(labels.actions)
    # Neighbouring frames of a long drive are near copies, so whole stretches are held back.
    folds = np.arange(count) // min(max(count // 60, 1), 40) % FOLDS
    targets, weights = (part[:, :STEERING] for part in labels.problem(settings.balance))
    kept = np.repeat(folds[:, None] != np.arange(FOLDS), STEERING, axis=1)
    targets, weights = np.tile(targets, FOLDS), np.tile(weights, FOLDS) * kept
    solution = yield from ridge(blocks, targets, weights, penalty, settings.steps // 2 + 1)
    scores = []
    for block in blocks:
        scores.append(product(block, solution).reshape(-1, FOLDS, STEERING))
        yield
    held_back = np.concatenate(scores)[np.arange(count), folds]
    return held_back, solution.reshape(-1, FOLDS, STEERING).mean(axis=1)


def _twins(labels: Labels, picks: Ints, scores: Floats, settings: Settings) -> Labels:
    """Label the mirror images of some lessons, given what the first fit scores them.

    A teacher who always turns left at the tape is not symmetric, and the first fit shows it.
    """
    own = Labels._make(np.take(part, picks) for part in labels)
    twins = own._replace(actions=MIRROR[own.actions], steering=-own.steering)
    plausible = np.clip(1 + twins.margins(scores) / MIRROR_OVER, 0, 1)
    ever_taught = np.isin(twins.actions, labels.actions[labels.shown])
    return twins._replace(credit=own.credit * plausible * ever_taught * settings.mirroring)
