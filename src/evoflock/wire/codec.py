"""The envelope of every stored file and message: its kind, format version and checksum.

Bytes: `EVOFLOCK`, then a MessagePack array of kind, version, CRC-32 and the MessagePack body.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from evoflock.errors import InputError

MAGIC = b"EVOFLOCK"
T = TypeVar("T")


class VersionError(InputError):
    """The bytes are sound, but of another format version."""


class _Envelope(msgspec.Struct, array_like=True):
    kind: str
    version: int
    checksum: int
    body: bytes


@dataclass(frozen=True)
class Format(Generic[T]):
    """Packs and unpacks one kind of value. Arrays in it are float32, and finite."""

    kind: str  # reads well after "a": "camera brain"
    version: int
    schema: Any  # the msgspec type of T
    max_bytes: int

    def pack(self, value: T) -> bytes:
        body = msgspec.msgpack.encode(value, enc_hook=_pack_array)
        envelope = _Envelope(self.kind, self.version, zlib.crc32(body), body)
        return MAGIC + msgspec.msgpack.encode(envelope)

    def unpack(self, data: bytes, name: str = "This") -> T:
        """Return the value, or raise InputError with a sentence about `name`."""
        if len(data) > self.max_bytes:
            raise InputError(
                f"{name} is larger than a {self.kind} may be, {self.max_bytes:,} bytes."
            )
        envelope = _open(data, name, self.kind)
        if envelope.kind != self.kind:
            raise InputError(f"{name} is a {envelope.kind[:40]}, where a {self.kind} is needed.")
        if envelope.version != self.version:
            raise VersionError(
                f"{name} is a {self.kind} of format version {envelope.version}, and this Evoflock "
                f"reads version {self.version}. Upgrade Evoflock to use a newer one."
            )
        if zlib.crc32(envelope.body) != envelope.checksum:
            raise InputError(f"{name} is damaged: its checksum is wrong.")
        try:
            return self._decoder.decode(envelope.body)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{name} is not a valid {self.kind}: {error}.") from error

    @cached_property
    def _decoder(self) -> "msgspec.msgpack.Decoder[T]":
        return msgspec.msgpack.Decoder(self.schema, dec_hook=_unpack_array)


def kind_of(data: bytes, name: str, expected: str) -> str:
    """Return the kind of value in the bytes, for a reader that accepts several."""
    return _open(data, name, expected).kind


def _open(data: bytes, name: str, expected: str) -> _Envelope:
    if not data.startswith(MAGIC):
        raise InputError(f"{name} is not an Evoflock {expected}.")
    try:
        return msgspec.msgpack.decode(memoryview(data)[len(MAGIC) :], type=_Envelope)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is cut short or damaged.") from error


def _pack_array(array: NDArray[np.float32]) -> tuple[tuple[int, ...], bytes]:
    return array.shape, array.astype("<f4", casting="equiv").tobytes()


def _unpack_array(_: type, packed: object) -> NDArray[np.float32]:
    shape, data = msgspec.convert(packed, tuple[list[int], bytes], builtin_types=[bytes])
    array = np.frombuffer(data, "<f4").reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("an array holds NaN or infinity")
    return array
