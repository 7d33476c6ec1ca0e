"""Camera brain files."""

from pathlib import Path

from evoflock.formats.files import Location, read_at_most, write_atomically
from evoflock.learn.brain import Brain
from evoflock.wire.brains import CAMERA_BRAIN, pack_brain, unpack_brain


def save_brain(brain: Brain, path: Path) -> None:
    write_atomically(path, pack_brain(brain))


def load_brain(path: Location) -> Brain:
    return unpack_brain(read_at_most(Path(path), CAMERA_BRAIN.max_bytes), str(path))
