"""What a robot stores, as the keys and bytes that a browser's IndexedDB holds."""

from functools import cached_property

import msgspec
import numpy as np

from evoflock.hosts.phone.mirror import Mirror, MirrorFile
from evoflock.learn.lessons import Lesson
from evoflock.protocols.phone_link import Tuning
from evoflock.robot.records import Record
from evoflock.robot.service.stored_state import Saved
from evoflock.wire.records import RECORD

Writes = list[tuple[str, bytes | None]]  # None deletes the key


class BrowserStore:
    """With no `file` for its mirror, it keeps all records in memory."""

    def __init__(self, file: MirrorFile | None = None) -> None:
        self.identity = np.random.default_rng().bytes(8).hex()
        self.tuning: Tuning | None = None  # from a host that has just brought this phone back
        self._file = file
        self._blobs: dict[str, bytes | None] = {}
        self._pages: dict[int, bytes] = {}
        self._writing: dict[str, tuple[int, Record, bytes]] = {}  # by id

    @cached_property
    def mirror(self) -> Mirror:
        pages, self._pages = self._pages, {}
        return Mirror(self._file, pages)

    def put_back(self, key: str, value: bytes) -> None:
        """Take what an earlier run stored. Records come after the index, and in order."""
        kind, _, name = key.partition("/")
        if kind == "identity":
            self.identity = value.decode()
        elif kind == "tuning":
            self.tuning = msgspec.json.decode(value, type=Tuning)
        elif kind == "index":
            self._pages[int(name)] = value
        elif kind != "record":
            self._blobs[name] = value
        elif int(name) >= self.mirror.next_number:
            self.mirror.put(int(name), RECORD.unpack(value, "A lesson on this phone"), value)

    def first_needed(self) -> str:
        """Return the key from which records must be put back. The mirror has those before it."""
        return _record_key(self.mirror.next_number)

    def hand_over(self) -> Saved:
        """Return all that was put back, and keep no hold on the blobs."""
        blobs, self._blobs = self._blobs, {}
        return Saved(blobs=blobs, archive=self.mirror.archive())

    def writes(self, changes: Saved) -> Writes:
        """Return what to write in one transaction. Call `written` if that succeeds."""
        mirror, erasing = self.mirror, []
        numbers: dict[str, int] = {}  # of the new records
        self._writing = {}
        for record in changes.records:
            if (number := mirror.number_of(record.id)) is None:
                number = numbers.setdefault(record.id, mirror.next_number + len(numbers))
            elif isinstance(record, Lesson) and not record.pixels:
                erasing.append(record.id)
            else:
                continue
            self._writing[record.id] = number, record, RECORD.pack(record)
        return [
            ("identity", self.identity.encode()),
            *([("tuning", None)] if self.tuning else []),
            *((_record_key(number), data) for number, _, data in self._writing.values()),
            *((f"index/{page}", data) for page, data in mirror.pages(erasing).items()),
            *((f"blob/{name}", data) for name, data in changes.blobs.items()),
        ]

    def written(self) -> None:
        self.mirror.outdated.clear()
        writing, self._writing = self._writing, {}
        for stored in writing.values():
            self.mirror.put(*stored)


def _record_key(number: int) -> str:
    return f"record/{number:010}"
