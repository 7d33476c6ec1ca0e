"""Recordings that other kits made, read as lessons; and lessons written as such recordings."""

from evoflock.formats.recordings.class_folders import write_class_folders
from evoflock.formats.recordings.reading import Recording, read_recording
from evoflock.formats.recordings.tub import write_tub

__all__ = ["Recording", "read_recording", "write_class_folders", "write_tub"]
