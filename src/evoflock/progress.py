"""How a long operation says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much of it is done, and the total."""


def silent(what: str, done: float, total: float) -> None:
    """Report nothing."""
