"""The one error that means "the input is at fault", and the common ways to raise it."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause and is shown to the user as it is."""


def unknown(what: str, given: object, valid: Iterable[str]) -> InputError:
    """Return the error for a name that is not one of the valid ones."""
    names = list(valid)
    near = difflib.get_close_matches(str(given).lower(), names, n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    return InputError(f"Unknown {what} '{given}'.{hint} Choose from: {', '.join(names)}.")


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into a message that names the missing extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra, for the module '{error.name}'. In Evoflock's "
            f"folder, run: pip install '.[{extra}]' (or add --extra {extra} to uv run)."
        ) from error
