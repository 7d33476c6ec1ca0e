"""Picture files to frames, and frames to PNG."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from evoflock.errors import InputError
from evoflock.learn.frames import HEIGHT, WIDTH, Frame, squeeze

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
MAX_PIXELS = 80_000_000
MAX_BYTES = 128 * 2**20
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP")
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)  # the EXIF tag, and its quarter turns


def read_picture(path: Path) -> Frame:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_picture(data, str(path))


def decode_picture(data: bytes, name: str = "This") -> Frame:
    """Return the frame of a picture, upright, or raise InputError with a sentence about `name`."""
    with _opened(data, name) as picture:
        orientation = picture.getexif().get(_ORIENTATION) if "exif" in picture.info else None
        # A JPEG decodes straight to a half, a quarter or an eighth of its size.
        picture.draft("RGB", (HEIGHT, WIDTH) if orientation in _ON_ITS_SIDE else (WIDTH, HEIGHT))
        if orientation:
            ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode == "I;16":  # `convert` would clip these levels, not scale them
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        return squeeze(np.asarray(picture if picture.mode == "RGB" else picture.convert("RGBA")))


def picture_width(data: bytes) -> int:
    with _opened(data, "This") as picture:
        return picture.width


def encode_png(frame: Frame) -> bytes:
    file = io.BytesIO()
    Image.fromarray(frame).save(file, "PNG", compress_level=1)
    return file.getvalue()


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[Image.Image]:
    too_large = InputError(
        f"{name} is too large: a picture may have {MAX_PIXELS:,} pixels and {MAX_BYTES:,} bytes."
    )
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        if len(data) <= MAX_BYTES and picture.width * picture.height <= MAX_PIXELS:
            yield picture
            return
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files
        raise InputError(f"{name} is damaged, or not a JPEG, PNG, BMP or WebP picture.") from error
    raise too_large
