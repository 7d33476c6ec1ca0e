"""What a refit is made from, and the cache that spares it seeing a view twice."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from evoflock.learn.arrays import Floats, Ints
from evoflock.learn.default import made_up
from evoflock.learn.default.marks import glimpses_of
from evoflock.learn.default.rows import BLOCK, Sliced, pause
from evoflock.learn.default.views import VIEWS_A_BLOCK, Levels, as_levels
from evoflock.learn.default.vision import FEATURES, Sight, see
from evoflock.learn.frames import Frames
from evoflock.learn.lessons import FramesOf, Lesson

FRAMES_A_SLICE = max(BLOCK // 64, 1)  # more would spill out of the cache
FRAMES_A_READ = 8 * FRAMES_A_SLICE
MOSTLY = 0.95
TURNED_OVER = 16  # frames that show what a strange view is like


class Material(NamedTuple):
    lessons: Sequence[Lesson]  # in taught order
    glimpses: Floats  # of each, for its mark
    rolls: bool  # the teacher hardly ever stopped, backed or turned on the spot
    views: list[Levels]  # in blocks: the lessons' own, then those that were made up
    sources: Ints  # the place of each made-up view's lesson
    drifts: Floats  # and how far off course it is
    upside_down: Floats  # the features of a few lessons' frames, turned over


class SightCache:
    """Holds only what the last refit used, and the lessons that came since."""

    def __init__(self) -> None:
        self._glimpses: dict[str, Floats] = {}  # by lesson
        self._views: dict[Hashable, Levels] = {}  # by lesson, or by what a made-up one depends on
        self._vacant: dict[Hashable, Levels] = {}  # rows of blocks, for views still to be seen

    def look_at(self, lessons: Sequence[Lesson], frames: Frames) -> Sight:
        sight, ids = see(frames), [lesson.id for lesson in lessons]
        self._glimpses.update(zip(ids, glimpses_of(sight), strict=True))
        self._keep(ids, sight)
        return sight

    def unseen(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        return [lesson for lesson in lessons if lesson.id not in self._glimpses]

    def gather(
        self, lessons: Sequence[Lesson], frames_of: FramesOf, wanted: int
    ) -> Sliced[Material]:
        """See the lessons, and about so many views that are made up of them."""
        ids = [lesson.id for lesson in lessons]
        rolls = sum(lesson.command.throttle > 0 for lesson in lessons) > MOSTLY * len(lessons)
        variants, sources = made_up.variants(lessons, wanted)
        # A relabelled lesson keeps its id, and may need other views.
        by_key = {
            (view.lesson.id, view.lesson.command, view.number, rolls): view for view in variants
        }
        keys = [*ids, *by_key]
        self._glimpses = {key: self._glimpses[key] for key in ids if key in self._glimpses}
        self._views = {key: self._views[key] for key in keys if key in self._views}
        blocks = yield from self._in_blocks(keys)
        unseen = self.unseen(lessons)
        for part, frames in _in_slices(unseen, frames_of):
            yield
            self.look_at(unseen[part], frames)
        new = [key for key in by_key if key not in self._views]
        for part, frames in _in_slices([by_key[key].lesson for key in new], frames_of):
            yield
            views = made_up.render([by_key[key] for key in new[part]], frames, always_rolling=rolls)
            self._keep(new[part], see(views))
        turned = []
        for _, frames in _in_slices(lessons[:: -(-len(lessons) // TURNED_OVER)], frames_of):
            yield
            turned.append(see(frames[:, ::-1]).features)
        return Material(
            lessons,
            np.array([self._glimpses[key] for key in ids]),
            rolls,
            blocks,
            sources,
            made_up.drift(variants),
            np.concatenate(turned),
        )

    def _in_blocks(self, keys: Sequence[Hashable]) -> Sliced[list[Levels]]:
        """Give each view a row, as its only copy. A browser never gives freed memory back."""
        blocks, self._vacant = [], {}
        for start in range(0, len(keys), VIEWS_A_BLOCK):
            some = keys[start : start + VIEWS_A_BLOCK]
            blocks.append(np.empty((len(some), FEATURES), np.int16))
            for key, row in zip(some, blocks[-1], strict=True):
                if key in self._views:
                    row[:], self._views[key] = self._views[key], row
                else:
                    self._vacant[key] = row
            yield from pause(start, VIEWS_A_BLOCK, 2 * BLOCK)
        return blocks

    def _keep(self, keys: Sequence[Hashable], sight: Sight) -> None:
        for key, view in zip(keys, as_levels(sight.features), strict=True):
            self._views[key] = self._vacant.pop(key, view)
            self._views[key][:] = view


def _in_slices(lessons: Sequence[Lesson], frames_of: FramesOf) -> Iterator[tuple[slice, Frames]]:
    """Yield a few lessons' places and frames at a time. They are read in larger batches."""
    for start in range(0, len(lessons), FRAMES_A_SLICE):
        if (within := start % FRAMES_A_READ) == 0:
            frames = frames_of(lessons[start : start + FRAMES_A_READ])
        yield slice(start, start + FRAMES_A_SLICE), frames[within : within + FRAMES_A_SLICE]
