"""The messages between a console's page and whatever hosts its robot: a computer, or a phone."""

from typing import Any, Literal

import msgspec

from evoflock.protocols.listing import Listed, ListedPhone
from evoflock.robot.service import requests
from evoflock.robot.service.status import Status

Wheel = Literal["yours", "free", "taken"]


class Live(msgspec.Struct, tag="live", kw_only=True, omit_defaults=True):
    owner: bool
    clock: float  # to be sent back as `heard`
    starting: str | None = None
    robots: list[Listed] | None = None  # only when it has changed
    phones: list[ListedPhone] | None = None  # likewise
    robot: str | None = None  # the name of the one that it shows, even while that is away
    id: str | None = None
    wheel: Wheel | None = None
    status: Status | None = None  # None while its robot is away
    jpeg: bytes = b""
    frame: bytes = b""  # where there is no sharper picture
    arena: Any = None
    classroom: Any = None
    trouble: str = ""
    warnings: list[str] = []


class Drawn(msgspec.Struct, tag="drawn"):
    """A visible page has shown a message. Only this counts as attending."""

    filmed: bool = False  # whether it shows a video of the camera, and so needs no frames


class Watch(msgspec.Struct, tag="watch"):
    robot: str = ""
    id: str = ""  # which decides, if both are given


class TakeWheel(msgspec.Struct, tag="take"):
    pass


class ShowHow(msgspec.Struct, tag="show"):
    """Let the scripted teacher drive, for as long as this viewer watches."""


class SetAllModes(msgspec.Struct, tag="all"):
    request: requests.SetMode


Control = requests.Drive | requests.Release | requests.SetMode | requests.Click
Told = Control | requests.Stop | Drawn | Watch | TakeWheel | ShowHow | SetAllModes


def decode(text: str | bytes, kinds: Any = Told) -> tuple[Any, float | None]:
    """Return a viewer's message, and the `clock` that it had heard. Raises ValueError."""
    fields = msgspec.json.decode(text, type=dict[str, Any])
    heard = msgspec.convert(fields.pop("heard", None), float | None)
    return msgspec.convert(fields, kinds), heard
