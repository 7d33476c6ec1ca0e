"""The record that both kinds of DonkeyCar tub hold."""

from typing import TypeVar

import msgspec

from evoflock.formats.recordings.log import AUTOPILOT, Entry, Log, clamped
from evoflock.formats.recordings.source import Folder
from evoflock.learn.actions import Action
from evoflock.learn.lessons import DEFAULT_SKILL, check_name

T = TypeVar("T")


class Record(msgspec.Struct, kw_only=True):
    index: int | None = msgspec.field(default=None, name="_index")
    session: str | None = msgspec.field(default=None, name="_session_id")
    unix_ms: float | None = msgspec.field(default=None, name="_timestamp_ms")
    picture: str | None = msgspec.field(default=None, name="cam/image_array")
    angle: float | None = msgspec.field(default=None, name="user/angle")
    throttle: float | None = msgspec.field(default=None, name="user/throttle")
    mode: str | None = msgspec.field(default=None, name="user/mode")
    milliseconds: float | None = None  # in a legacy tub, since its start
    # What Evoflock's own exports add, so that they read back as they were taught:
    action: Action | None = msgspec.field(default=None, name="evoflock/action")
    analogue: bool = msgspec.field(default=True, name="evoflock/analogue")
    skill: str = msgspec.field(default=DEFAULT_SKILL, name="evoflock/skill")

    def __post_init__(self) -> None:
        check_name("skill", self.skill)

    def entries(self, pictures: Folder, time: float, log: Log) -> list[Entry]:
        """Return its entry, or none after counting the reason."""
        if self.mode not in (None, "user"):
            log.skip(AUTOPILOT)
        elif self.angle is None or self.throttle is None:
            log.skip("no steering or throttle recorded")
        else:
            motion = (
                None if self.action and not self.analogue else clamped(self.throttle, self.angle)
            )
            file = pictures.locate(self.picture or "")
            return [Entry(file, self.action, motion, time, self.skill)]
        return []


def parse(text: str, shape: type[T]) -> T | None:
    """Return JSON as that type, or None if it is damaged."""
    try:
        return msgspec.json.decode(text, type=shape)
    except (ValueError, RecursionError):
        return None
