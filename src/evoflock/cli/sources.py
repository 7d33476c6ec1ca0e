"""The options of every command that reads a SOURCE."""

from typing import Annotated

import typer

from evoflock.errors import InputError

SOURCE_HELP = "A recording, as a folder or a zip, or a robot's home."
Slice = Annotated[
    str, typer.Option("--slice", metavar="A:B", help="That fraction of each source, as in 0:0.7.")
]
Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="CLASS=ACTION", help="The action that a class folder means."),
]
Stops = Annotated[
    bool, typer.Option("--stops", help="Standing and reversing in an analogue log are lessons too.")
]


def parse_slice(text: str) -> tuple[float, float]:
    try:
        start, end = text.split(":")
        return float(start or 0), float(end or 1)
    except ValueError:
        raise InputError(f"--slice takes two fractions, as in 0:0.7, not '{text}'.") from None


def parse_map(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--map takes CLASS=ACTION, as in blocked=left, not '{pair}'.")
    return dict(pair.rpartition("=")[::2] for pair in pairs or ())
