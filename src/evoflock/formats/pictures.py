"""Picture files to frames, and frames to PNG."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from evoflock.errors import InputError
from evoflock.formats.files import read_at_most
from evoflock.learn.arrays import Bytes
from evoflock.learn.frames import HEIGHT, WIDTH, Frame, squeeze

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp")
MAX_PIXELS = 80_000_000
MAX_BYTES = 128 * 2**20
_SMALL_BYTES = 100_000
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP")
_ORIENTATION, _ON_ITS_SIDE = 0x0112, (5, 6, 7, 8)  # the EXIF tag, and its quarter turns


def read_picture(path: Path) -> Frame:
    return decode_picture(read_at_most(path, MAX_BYTES), str(path))


def decode_picture(data: bytes, name: str = "This") -> Frame:
    """Return the frame of a picture, upright, or raise InputError with a sentence about `name`."""
    return squeeze(decode_small(data, name))


def decode_small(data: bytes, name: str = "This") -> Bytes:
    """Do all of `decode_picture` but, for a small picture, the squeezing."""
    with _opened(data, name) as picture:
        orientation = picture.getexif().get(_ORIENTATION) if "exif" in picture.info else None
        # A JPEG decodes straight to a half, a quarter or an eighth of its size.
        picture.draft("RGB", (HEIGHT, WIDTH) if orientation in _ON_ITS_SIDE else (WIDTH, HEIGHT))
        if orientation:
            ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode == "I;16":  # `convert` would clip these levels, not scale them
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        pixels = np.asarray(picture if picture.mode == "RGB" else picture.convert("RGBA"))
    return pixels if pixels.size <= _SMALL_BYTES else squeeze(pixels)


def picture_width(data: bytes) -> int:
    with _opened(data, "This") as picture:
        return picture.width


def encode_png(frame: Frame) -> bytes:
    file = io.BytesIO()
    Image.fromarray(frame).save(file, "PNG", compress_level=1)
    return file.getvalue()


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[Image.Image]:
    try:
        picture = Image.open(io.BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        yield picture
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"{name} is too large: the limit is {MAX_PIXELS:,} pixels.") from error
    except Exception as error:  # Pillow's decoders raise errors of many kinds on damaged files
        raise InputError(f"{name} is damaged, or not a JPEG, PNG, BMP or WebP picture.") from error
