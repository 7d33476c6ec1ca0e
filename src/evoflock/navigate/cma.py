"""CMA-ES, with the equation numbers of Hansen's "The CMA Evolution Strategy: A Tutorial".

The `cmaes` package does a matrix product for each sample and a decomposition in each generation,
which at 200 genes takes longer than the simulation. The tests hold this one to its results.
"""

import math

import numpy as np

from evoflock.navigate.strategies import Doubles


class Cma:
    def __init__(
        self, mean: Doubles, step: float, population: int, random: np.random.Generator
    ) -> None:
        self.mean, self.step, self._random = mean.copy(), step, random
        n = len(mean)
        raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))  # (49)
        good, bad = raw[: population // 2], raw[population // 2 :]
        self._mu = mu = good.sum() ** 2 / (good**2).sum()
        self._c_step = (mu + 2) / (n + mu + 5)  # (55)
        self._damping = 1 + 2 * max(0, math.sqrt((mu - 1) / (n + 1)) - 1) + self._c_step
        self._c_path = (4 + mu / n) / (n + 4 + 2 * mu / n)  # (56)
        self._c_1 = c_1 = 2 / ((n + 1.3) ** 2 + mu)  # (57)
        self._c_mu = c_mu = min(1 - c_1, 2 * (mu - 2 + 1 / mu) / ((n + 2) ** 2 + mu))  # (58)
        mu_bad = bad.sum() ** 2 / (bad**2).sum()
        share = min(1 + c_1 / c_mu, 1 + 2 * mu_bad / (mu + 2), (1 - c_1 - c_mu) / (n * c_mu))
        self._weights = np.concatenate([good / good.sum(), share * bad / -bad.sum()])  # (50-53)
        self._usual_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        self._refresh_every = max(1, int(0.5 / (n * (c_1 + c_mu)) + 0.02 / (c_1 + c_mu)))
        self._step_path, self._path = np.zeros(n), np.zeros(n)
        self._covariance, self._root = np.eye(n), np.eye(n)
        self._z = self._y = np.empty((population, n))
        self._generation = 0

    def ask(self) -> Doubles:
        self._z = self._random.standard_normal(self._z.shape)  # (38)
        self._y = self._z @ self._root  # (39), with the symmetric root of the covariance
        return self.mean + self.step * self._y  # (40)

    def tell(self, fitness: Doubles) -> None:
        self._generation += 1
        order, n = np.argsort(fitness, kind="stable"), len(self.mean)
        y, z, weights = self._y[order], self._z[order], self._weights
        good = np.maximum(weights, 0)
        shift = good @ y  # (41)
        self.mean = self.mean + self.step * shift  # (42)

        c = self._c_step
        self._step_path = (1 - c) * self._step_path + math.sqrt(c * (2 - c) * self._mu) * (good @ z)
        length = float(np.linalg.norm(self._step_path)) / self._usual_length
        self.step *= math.exp(c / self._damping * (length - 1))  # (43, 44)
        steady = length / math.sqrt(1 - (1 - c) ** (2 * (self._generation + 1))) < 1.4 + 2 / (n + 1)

        c = self._c_path
        self._path = (1 - c) * self._path + steady * math.sqrt(
            c * (2 - c) * self._mu
        ) * shift  # (45)
        scaled = np.where(weights >= 0, weights, weights * n / (z * z).sum(axis=1))  # (46)
        kept = 1 + self._c_1 * ((not steady) * c * (2 - c) - 1) - self._c_mu * weights.sum()
        news = np.vstack([self._path, y])
        self._covariance *= kept  # (47)
        self._covariance += (news.T * np.append(self._c_1, self._c_mu * scaled)) @ news
        if self._generation % self._refresh_every == 0:
            variances, axes = np.linalg.eigh(self._covariance)
            self._root = (axes * np.sqrt(np.maximum(variances, 1e-20))) @ axes.T
