"""What the writers of recordings share."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from evoflock.errors import InputError
from evoflock.learn.lessons import Lesson


def exportable(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Return the lessons that show a right action and still have their picture."""
    kept = [lesson for lesson in lessons if lesson.shows_action and lesson.pixels]
    if not kept:
        raise InputError("There is nothing to export: no lesson shows an action to take.")
    return kept


@contextmanager
def fresh_folder(folder: Path) -> Iterator[None]:
    """Make sure of an empty folder, and empty it again if writing into it fails."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Name a new or empty folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield
        except BaseException:
            for written in folder.iterdir():
                shutil.rmtree(written) if written.is_dir() else written.unlink()
            raise
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}.") from error
