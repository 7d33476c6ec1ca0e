"""What tasks in a room with a bare floor have in common."""

from collections.abc import Iterator

from numpy.random import Generator

from evoflock.sim import places
from evoflock.sim.arena import Arena
from evoflock.trials.task import Task

PLACEMENTS, TEST_ARENAS = 40, 4


class BareRoomTask(Task):
    def training_arena(self) -> Arena:
        rng = self.random("training")
        return self.arena(places.room(rng, (3.5, 3.2), self.flooring), rng)

    def other_arenas(self, rng: Generator) -> Iterator[Arena]:
        """Yield one for each placement, in a few rooms."""
        for _ in range(TEST_ARENAS):
            size = rng.uniform(3.2, 3.6), rng.uniform(3.2, 3.6)
            scene = places.on_another_day(places.room(rng, size, self.flooring), rng)
            for _ in range(PLACEMENTS // TEST_ARENAS):
                yield self.arena(scene, rng)
