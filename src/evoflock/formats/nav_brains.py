"""Navigation brain files."""

from pathlib import Path

from evoflock.formats.files import read_at_most, write_atomically
from evoflock.navigate.brain import NavBrain
from evoflock.wire.codec import Format

# A brain takes a few kB. The limit is high so that a camera brain is refused by its kind.
NAV_BRAIN = Format[NavBrain]("navigation brain", 1, NavBrain, max_bytes=64_000_000)


def save_nav_brain(brain: NavBrain, path: Path) -> None:
    write_atomically(path, NAV_BRAIN.pack(brain))


def load_nav_brain(path: Path) -> NavBrain:
    return NAV_BRAIN.unpack(read_at_most(path, NAV_BRAIN.max_bytes), str(path))
