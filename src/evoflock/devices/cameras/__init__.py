"""Real cameras behind one interface: a device number, `pi`, a stream's URL or a video file."""

import re
from functools import partial
from pathlib import Path

from evoflock.devices.cameras.camera import Camera, Picture
from evoflock.errors import InputError

__all__ = ["Camera", "Picture", "open_camera"]


def open_camera(spec: str) -> Camera:
    """Return a camera whose first picture has come, or raise InputError with the remedy."""
    spec = spec.strip()
    if match := re.fullmatch("pi(?::([0-9]))?", spec, re.IGNORECASE):
        from evoflock.devices.cameras import pi

        return Camera(partial(pi.pictures, int(match[1] or 0)))
    numbered, streamed = re.fullmatch("[0-9]{1,3}", spec), "://" in spec
    if not (numbered or streamed or Path(spec).is_file() or Path(spec).is_char_device()):
        raise InputError(
            f"There is no camera or video file '{spec}'. Give a device number, `pi`, a stream's "
            "URL or a file. `evoflock doctor` lists the cameras."
        )
    from evoflock.devices.cameras import opencv

    if streamed:
        return Camera(partial(opencv.stream, spec))
    if numbered or Path(spec).is_char_device():
        return Camera(partial(opencv.device, int(spec) if numbered else spec))
    return Camera(partial(opencv.video, Path(spec)))
