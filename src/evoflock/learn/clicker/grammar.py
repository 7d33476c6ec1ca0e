"""From clicks to rules, and to the chance of each action after each rule."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from evoflock.learn.actions import ACTIONS
from evoflock.learn.arrays import Floats
from evoflock.learn.clicker.brain import Rule, endings
from evoflock.learn.lessons import Lesson

MAX_RULES = 400
GOOD, BAD = 0, 1
POINTS = 1000  # a whole click; credit is counted in integers so that a deletion leaves no trace
Clicks = NDArray[np.int64]  # [2, 5]: good and bad, for each action


class Tally:
    """The clicks on each action, by the state and by each run of actions that led up to it."""

    def __init__(self, longest_run: int) -> None:
        self._longest_run = longest_run
        self._clicks: dict[Rule, Clicks] = {}
        self._states: set[int] = set()

    def count(self, state: int, lesson: Lesson, times: int) -> None:
        """Count a click, or with `times` of −1 take it back."""
        self._states.add(state)
        for run in endings(lesson.preceding)[-self._longest_run - 1 :]:
            clicks = self._clicks.setdefault(Rule(state, run), np.zeros((2, 5), np.int64))
            verdict = GOOD if lesson.shows_action else BAD
            clicks[verdict, lesson.action.column] += times * round(lesson.credit * POINTS)

    def rules(self, rewards_needed: float) -> list[Rule]:
        """Grow the rules, shortest first: a rule and an action often rewarded after it make one."""
        rules: list[Rule] = []
        candidates = deque(Rule(state, ()) for state in sorted(self._states))
        while candidates and len(rules) < MAX_RULES:
            rule = candidates.popleft()
            clicks = self._clicks.get(rule)
            if clicks is not None and clicks.any():
                rules.append(rule)
                rewarded = np.flatnonzero(clicks[GOOD] >= rewards_needed * POINTS)
                candidates.extend(Rule(rule.state, (*rule.run, ACTIONS[a])) for a in rewarded)
        return rules

    def chances(self, rules: list[Rule], sharpness: float) -> tuple[Floats, float]:
        """Return [rules, 5], from the odds of a good click, and how well they fit the good clicks.

        A rule learns from the clicks given while it was the longest one begun. Where it has few,
        it leans on the next shorter rule that ends the same way.
        """
        places = {rule: place for place, rule in enumerate(rules)}
        every = np.array([self._clicks[rule] for rule in rules]) / POINTS
        own = every.copy()
        leanings = np.full((len(rules), len(ACTIONS)), 0.5)
        for place, rule in enumerate(rules):
            ends = (Rule(rule.state, run) for run in endings(rule.run)[1:])
            if (shorter := next((places[e] for e in ends if e in places), None)) is not None:
                own[shorter] -= every[place]
                leanings[place] = _approval(every[shorter], leanings[shorter])
        approval = _approval(own.clip(0), _approval(every, leanings)).clip(1e-4, 1 - 1e-4)
        weights = (approval / (1 - approval)) ** sharpness
        chances: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        return chances, _agreement(own[:, GOOD], chances)


def _agreement(rewards: NDArray[np.float64], chances: Floats) -> float:
    """Return the balanced accuracy of the likeliest actions, on the good clicks [rules, 5]."""
    chosen = np.eye(len(ACTIONS))[chances.argmax(axis=1)]
    hits, totals = (rewards * chosen).sum(axis=0), rewards.sum(axis=0)
    rewarded = totals > 0.5 / POINTS
    return float((hits[rewarded] / totals[rewarded]).mean().clip(0, 1)) if rewarded.any() else 0.0


def _approval(clicks: NDArray[np.float64], leaning: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the share of clicks that were good, with a leaning that counts as one more click."""
    shares: NDArray[np.float64] = (clicks[..., GOOD, :] + leaning) / (clicks.sum(axis=-2) + 1)
    return shares
