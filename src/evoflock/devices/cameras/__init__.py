"""Real cameras behind one interface: a device number, `pi`, a stream's URL or a video file."""

import re
import sys
from functools import partial
from pathlib import Path

from evoflock.devices.cameras import pi
from evoflock.devices.cameras.camera import Camera, Picture
from evoflock.errors import InputError

__all__ = ["Camera", "Picture", "list_cameras", "open_camera"]


def list_cameras() -> dict[str, str]:
    """Return a description of each camera, by the SOURCE that opens it."""
    if sys.platform != "linux":
        from evoflock.devices.cameras import opencv

        return opencv.list_cameras()
    # Most of a Raspberry Pi's /dev/video devices are codecs, but only cameras have an id.
    links = sorted(Path("/dev/v4l/by-id").glob("*-video-index0"))
    return pi.list_cameras() | {
        link.resolve().name.removeprefix("video"): link.name.removesuffix("-video-index0")
        for link in links
    }


def open_camera(spec: str) -> Camera:
    """Return a camera whose first picture has come, or raise InputError with the remedy."""
    spec = spec.strip()
    if match := re.fullmatch("pi(?::([0-9]))?", spec, re.IGNORECASE):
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
