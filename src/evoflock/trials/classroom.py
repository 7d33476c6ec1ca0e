"""Pupils that learn side by side, and share what they may over a perfect network."""

from collections.abc import Sequence

from evoflock.robot.sharing import Flock, Share
from evoflock.trials.pupil import Pupil


class Classroom:
    def __init__(self, pupils: Sequence[Pupil], share: Share, seed: int) -> None:
        self._pupils, self._share = pupils, share
        sharing = share is not Share.NONE and len(pupils) > 1
        self._flock = Flock([pupil.robot for pupil in pupils], share, seed) if sharing else None

    def think(self, slices: int) -> None:
        """Give each up to so many slices of learning."""
        for _ in range(slices):
            if not self._one_slice_each():
                return

    def finish(self) -> None:
        """Share, and do all the learning that the lessons so far allow."""
        if self._share is Share.GENOMES:
            while self._one_slice_each():
                pass
        elif self._share is Share.SKILLS:
            self._settle()
        if self._flock:
            self._flock.exchange()
        self._settle()

    def _one_slice_each(self) -> bool:
        generations = self._generations()
        worked = [pupil.think() for pupil in self._pupils]
        if self._flock and self._share is Share.GENOMES and self._generations() != generations:
            self._flock.exchange()
        return any(worked)

    def _generations(self) -> int:
        return sum(pupil.robot.training.learner.generations for pupil in self._pupils)

    def _settle(self) -> None:
        for pupil in self._pupils:
            pupil.robot.training.settle()
