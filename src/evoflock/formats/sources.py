"""A source of lessons: a recording, or a robot's home."""

from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType

from evoflock.errors import InputError
from evoflock.formats.home import is_home, read_home
from evoflock.formats.recordings import Recording, read_recording
from evoflock.learn.actions import Action
from evoflock.progress import Progress, silent


def read_source(
    path: Path,
    *,
    part: tuple[float, float] = (0, 1),
    mapping: Mapping[str, Action] = MappingProxyType({}),
    stops: bool = False,
    progress: Progress = silent,
) -> Recording:
    """Read either kind. The options are those of `read_recording`."""
    if not is_home(path):
        return read_recording(path, part=part, mapping=mapping, stops=stops, progress=progress)
    if not 0 <= part[0] < part[1] <= 1:
        raise InputError("A slice A:B needs 0 <= A < B <= 1.")
    lessons = read_home(path)
    start, end = (int(fraction * len(lessons)) for fraction in part)
    return Recording("Evoflock home", lessons[start:end], {})
