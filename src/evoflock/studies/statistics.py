"""Means with bootstrap intervals over seeds."""

from collections import defaultdict
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoflock.studies.folder import Finished

RESAMPLES = 4000
ENDS = (2.5, 97.5)  # percentiles

Doubles = NDArray[np.float64]


class Estimate(NamedTuple):
    """A mean and its 95% interval. Of one value, `low` and `high` are that value."""

    mean: float
    low: float
    high: float
    size: int  # of the sample

    def __str__(self) -> str:
        digits = ",.0f" if abs(self.mean) >= 100 else ".2f"
        mean, low, high = (f"{value:z{digits}}".replace("-", "−") for value in self[:3])
        return mean if self.size == 1 else f"{mean} ({low} to {high})"


def by_seed(finished: Finished, measure: str) -> dict[int, float]:
    """Return each seed's mean. Runs with one seed share their arenas, so they count as one."""
    values = defaultdict(list)
    for run, outcome in finished:
        if measure in outcome.measures:
            values[run.seed].append(outcome.measures[measure])
    return {seed: fmean(own) for seed, own in values.items()}


def estimate(values: ArrayLike) -> Estimate:
    samples = np.asarray(values, float)
    mean, low, high = map(float, band(samples))
    return Estimate(mean, low, high, len(samples))


def estimate_of(finished: Finished, measure: str) -> Estimate | None:
    values = list(by_seed(finished, measure).values())
    return estimate(values) if values else None


def band(samples: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    """Return the mean along the first axis, and both ends of its interval."""
    low, high = np.percentile(_weights(len(samples)) @ samples, ENDS, axis=0)
    return samples.mean(axis=0), low, high


def curves_by_seed(finished: Finished, name: str) -> Doubles:
    """Return [seeds, generations], as far as the shortest run went."""
    curves = [(run.seed, one.curves[name]) for run, one in finished if name in one.curves]
    length = min((len(curve) for _, curve in curves), default=0)
    grouped = defaultdict(list)
    for seed, curve in curves:
        grouped[seed].append(curve[:length])
    return np.array([np.mean(own, axis=0) for own in grouped.values()])


def explained_share(x: ArrayLike, y: ArrayLike) -> Estimate:
    """Return the squared correlation of pairs, which is 0 where either never varies."""
    first, second = (np.subtract(values, np.mean(np.asarray(values))) for values in (x, y))
    count = len(first)
    weights = np.vstack((np.full(count, 1 / count), _weights(count)))

    def covariance(a: Doubles, b: Doubles) -> Doubles:
        return np.asarray(weights @ (a * b) - (weights @ a) * (weights @ b))

    spread = covariance(first, first) * covariance(second, second)
    shares = np.where(spread > 1e-15, covariance(first, second) ** 2 / spread.clip(1e-15), 0)
    low, high = np.percentile(shares[1:], ENDS).tolist()
    return Estimate(float(shares[0]), low, high, count)


@lru_cache(maxsize=8)
def _weights(count: int) -> Doubles:
    """Return [RESAMPLES, count]: each row is one draw with replacement, as shares."""
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count
