"""A copy of a phone's stored records in one file, so that they need not be in memory.

IndexedDB holds the originals, but it answers only later, and a ledger cannot wait. It also holds
the pages of this file's index. A record that no page lists is copied again at the next start, so
the file can be lost or spoiled at no cost but time.
"""

import struct
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from evoflock.errors import InputError, StorageError
from evoflock.learn.summaries import SUMMARY, ids_of
from evoflock.robot.journal import Archive
from evoflock.robot.records import Record, summary_of
from evoflock.wire.codec import Format
from evoflock.wire.records import RECORD

ROWS_A_PAGE = 128
_ROW = struct.Struct(f"<{SUMMARY.itemsize}sIQI")
_ROWS = np.dtype([("summary", SUMMARY), ("number", "<u4"), ("start", "<u8"), ("size", "<u4")])
_PAGE_BYTES = ROWS_A_PAGE * _ROW.size
_PAGE: Format[bytes] = Format("page of an index", 1, bytes, 2 * _PAGE_BYTES)
SPOILED = "The phone's spare copy of its lessons cannot be read. None is lost."


class MirrorFile(Protocol):
    """None of these raises. `read` and `write` return how many bytes they moved."""

    def size(self) -> int: ...
    def read(self, buffer: bytearray, at: int) -> int: ...
    def write(self, data: bytes, at: int) -> int: ...
    def truncate(self, size: int) -> object: ...
    def flush(self) -> object: ...


class _Row(NamedTuple):
    summary: bytes
    number: int  # in the original's key
    start: int
    size: int


class Mirror:
    """It goes on from the `pages` that were stored. What the file cannot take stays in memory."""

    def __init__(self, file: MirrorFile | None, pages: Mapping[int, bytes]) -> None:
        self._file = file
        self._rows = _sound_rows(pages, file.size() if file else 0)
        self._places = {key: place for place, key in enumerate(ids_of(self._table()["summary"]))}
        self._in_memory: dict[int, bytes] = {}  # by place
        self._end = _end_of(self._rows)
        self._has_erased = False  # since the last flush
        self.is_spoiled = False
        self.outdated = {page for page in pages if page * ROWS_A_PAGE >= len(self)}  # as stored
        if file:
            file.truncate(self._end)

    def __len__(self) -> int:
        return len(self._places)

    @property
    def next_number(self) -> int:
        return self._row(len(self) - 1).number + 1 if self._places else 0

    def number_of(self, record: str) -> int | None:
        return self._row(self._places[record]).number if record in self._places else None

    def archive(self) -> Archive:
        return Archive(self._table()["summary"].copy(), self._read)

    def put(self, number: int, record: Record, data: bytes) -> None:
        """Take a record that has been stored as `data`: the next, or one that lost its picture."""
        place = self._places.setdefault(record.id, len(self))
        if is_new := place * _ROW.size == len(self._rows):
            start, room = self._end, len(data)
            self._end += room
        else:
            _, _, start, room = self._row(place)
        row = _ROW.pack(summary_of(record), number, start, len(data))
        self._rows[place * _ROW.size : (place + 1) * _ROW.size] = row
        self._in_memory.pop(place, None)
        if not self._file or self._file.write(data.ljust(room, b"\0"), start) != room:
            self._in_memory[place] = data
        self._has_erased |= not is_new
        if not is_new or len(self) % ROWS_A_PAGE == 0:
            self.outdated.add(place // ROWS_A_PAGE)

    def pages(self, erasing: Collection[str]) -> dict[int, bytes | None]:
        """Return the pages to store, or None to delete, along with the erasure of those lessons.

        Their pages go, so that a picture cannot outlive a crash that follows the erasure.
        """
        if self._file and self._has_erased:  # nothing else is worth a wait for the disk
            self._file.flush()
            self._has_erased = False
        going = {self._places[key] // ROWS_A_PAGE for key in erasing}
        return {page: None if page in going else self._page(page) for page in self.outdated | going}

    def _page(self, page: int) -> bytes | None:
        places = range(page * ROWS_A_PAGE, (page + 1) * ROWS_A_PAGE)
        if places.stop > len(self) or not self._in_memory.keys().isdisjoint(places):
            return None
        return _PAGE.pack(bytes(self._rows[page * _PAGE_BYTES : (page + 1) * _PAGE_BYTES]))

    def _read(self, ids: Sequence[str]) -> list[Record]:
        return [self._record(key) for key in ids]

    def _record(self, key: str) -> Record:
        if data := self._in_memory.get(place := self._places[key]):
            return RECORD.unpack(data)
        if self._file:
            row = self._row(place)
            self._file.read(buffer := bytearray(row.size), row.start)
            with suppress(InputError):
                if (record := RECORD.unpack(bytes(buffer))).id == key:
                    return record
            self._file.truncate(0)  # too short for its index, so the next start copies all anew
            self._file, self.is_spoiled = None, True
        raise StorageError(SPOILED)

    def _row(self, place: int) -> _Row:
        return _Row(*_ROW.unpack_from(self._rows, place * _ROW.size))

    def _table(self) -> NDArray[np.void]:
        return np.frombuffer(self._rows, _ROWS)


def _sound_rows(pages: Mapping[int, bytes], file_size: int) -> bytearray:
    """Return the rows up to the first page that is missing or damaged.

    Return none if the file is too short for them, or if erasures have left it half empty.
    """
    rows = bytearray()
    with suppress(KeyError, InputError):
        for page in range(len(pages)):
            rows += _PAGE.unpack(pages[page])
    used = int(np.frombuffer(rows, _ROWS)["size"].sum(dtype=np.uint64))
    return rows if _end_of(rows) <= min(file_size, 2 * used) else bytearray()


def _end_of(rows: bytearray) -> int:
    if not rows:
        return 0
    last = _Row(*_ROW.unpack(rows[-_ROW.size :]))
    return last.start + last.size
