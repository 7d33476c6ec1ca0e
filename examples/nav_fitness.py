"""Evolve with a fitness of your own: a robot that reaches its goal and gives everything a berth."""

import numpy as np

from evoflock.api import nav

BERTH = 0.015  # metres


def wary(runs):
    """Return a number for each run, lower for better. Each measure is (controllers, courses)."""
    too_near = np.maximum(1 - runs.tightest / BERTH, 0)
    return 2.0 * ~runs.clean + runs.closest + too_near


def main(**budget):
    nav.evolve("rooms", "wary.brain", fitness=wary, **budget)
    return nav.test("wary.brain", "rooms", png="wary.png")


if __name__ == "__main__":
    print(main(seconds=30))
