"""A navigation brain: a controller's weights, with the body and the task that they are for."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from evoflock.learn.arrays import require_shape
from evoflock.sim import lookout, network
from evoflock.sim.bodies import Body
from evoflock.sim.simulation import Controllers, Course, Runs, simulate

MAX_HIDDEN = 32
MAX_WEIGHT = 1e12  # the paper's step sizes have no bound; sums of these stay finite in float32
TaskName = Literal["reach", "circle", "hide"]


class NavBrain(msgspec.Struct, frozen=True, eq=False):
    recipe: Annotated[str, msgspec.Meta(max_length=60)]
    task: TaskName
    body: Body
    weights: np.ndarray  # float32, as `sim.network` lays them out
    lookout: np.ndarray  # as `sim.lookout` does, or empty

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or self.hidden not in range(0, MAX_HIDDEN + 1, 2):
            raise ValueError(f"weights must be for up to {MAX_HIDDEN} hidden units, in pairs")
        shape = network.weights_shape(self.body.sensor_count, self.hidden)
        require_shape("weights", self.weights, *shape)
        looks_out = self.body.laser and self.lookout.size
        require_shape("lookout", self.lookout, lookout.WEIGHTS if looks_out else 0)
        if abs(np.append(self.weights, self.lookout)).max() > MAX_WEIGHT:
            raise ValueError(f"no weight may be larger than {MAX_WEIGHT:g}")

    @property
    def hidden(self) -> int:
        return len(self.weights) - 2

    def run(self, courses: Sequence[Course], *, record: bool = False) -> Runs:
        alone = Controllers(self.weights[None], self.lookout[None])
        return simulate(self.body, alone, courses, record=record)
