"""A phone's store and its mirror, through crashes, full disks and lost files."""

import io
import math
import random

import pytest

from evoflock.errors import StorageError
from evoflock.hosts.phone.browser_store import BrowserStore
from evoflock.hosts.phone.mirror import ROWS_A_PAGE
from evoflock.learn.lessons import blank
from evoflock.learn.summaries import ids_of
from evoflock.robot.service.stored_state import Saved
from evoflock.wire.records import RECORD
from tests.scenes import chase_lessons

LESSONS = chase_lessons(4 * ROWS_A_PAGE + 9)


class File:
    """As a browser's FileSystemSyncAccessHandle, which writes what its quota allows."""

    def __init__(self):
        self.bytes, self.quota = io.BytesIO(), math.inf
        self.truncate = self.bytes.truncate

    def size(self):
        return self.bytes.seek(0, io.SEEK_END)

    def read(self, buffer, at):
        self.bytes.seek(at)
        return self.bytes.readinto(buffer)

    def write(self, data, at):
        room = min(len(data), max(self.quota, self.size()) - at)
        self.bytes.seek(at)
        return self.bytes.write(data[: max(room, 0)])

    def flush(self):
        pass


class Browser:
    def __init__(self, database=()):
        self.database, self.file = dict(database), File()
        self.start()

    def start(self, *, with_file=True):
        """Return how many records had to be read from the database."""
        self.store = store = BrowserStore(self.file if with_file else None)
        records = sorted(key for key in self.database if key.startswith("record/"))
        for key in self.database.keys() - records:
            store.put_back(key, self.database[key])
        first = store.first_needed()
        for key in (needed := [key for key in records if key >= first]):
            store.put_back(key, self.database[key])
        self.archive = store.hand_over().archive
        return len(needed)

    def write(self, records=(), *, crash=False):
        self.database |= dict(self.store.writes(Saved(list(records))))
        self.database = {key: data for key, data in self.database.items() if data is not None}
        if not crash:
            self.store.written()

    def taught(self, lessons):
        self.write(lessons)
        self.write()  # the index follows
        return self

    @property
    def records(self):
        """All that it had at its start."""
        return self.archive.read(ids_of(self.archive.summaries))


def test_a_start_reads_only_the_records_after_the_last_full_page():
    browser = Browser().taught(LESSONS)
    assert (browser.start(), browser.records) == (9, LESSONS)
    browser.write([blank(LESSONS[3])])
    browser.write()
    assert (browser.start(), browser.records[3]) == (9, blank(LESSONS[3]))


def test_a_store_with_no_mirror_and_gaps_in_its_keys_gains_one():
    stored = {f"record/{3 * n:010}": RECORD.pack(one) for n, one in enumerate(LESSONS[:-1])}
    browser = Browser(stored).taught(LESSONS[-1:])
    assert (browser.start(), browser.records) == (9, LESSONS)
    assert browser.database.items() > stored.items()


def test_a_lesson_that_is_stored_already_is_not_written_again():
    writes = Browser().taught(LESSONS[:2]).store.writes(Saved([*LESSONS[:3], LESSONS[2]]))
    assert [key for key, _ in writes] == ["identity", "record/0000000002"]


def test_a_write_that_failed_keeps_no_place_for_its_lessons():
    browser = Browser()
    browser.store.writes(Saved([LESSONS[1]]))
    browser.taught(LESSONS[:2]).start()
    assert browser.records == LESSONS[:2]


def test_erasing_most_lessons_gives_their_room_back_at_the_next_start():
    browser = Browser().taught(LESSONS).taught(map(blank, LESSONS[5:]))
    before = browser.file.size()
    browser.start()
    assert browser.file.size() < before / 10
    assert browser.records == [*LESSONS[:5], *map(blank, LESSONS[5:])]


@pytest.mark.parametrize(
    "other", [bytes(13_000), RECORD.pack(LESSONS[1])], ids=["zeros", "another"]
)
def test_a_damaged_mirror_gives_no_wrong_lesson_and_is_made_again(other):
    browser = Browser().taught(LESSONS)
    browser.file.write(other, 0)
    browser.start()
    with pytest.raises(StorageError, match="None is lost"):
        browser.archive.read([LESSONS[0].id])
    assert (browser.start(), browser.records) == (len(LESSONS), LESSONS)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_befalls_it_no_lesson_is_lost_and_no_erased_picture_outlives_a_start(seed):
    rng, browser, held = random.Random(seed), Browser(), []
    for _ in range(25):
        new = LESSONS[len(held) :][: rng.choice([0, 1, 30, 150])]
        erased = rng.sample(range(len(held)), min(len(held), rng.choice([0, 0, 1, 40])))
        changes = [*new, *(blank(held[place]) for place in erased)]
        event = rng.choice(["refused", "crash", "start", "no file", "lost", "full", "page", "", ""])
        if event == "refused":
            browser.store.writes(Saved(changes))
            continue
        browser.write(changes, crash=event == "crash")
        held = [blank(one) if place in erased else one for place, one in enumerate(held)] + new
        if event == "lost":
            browser.file.truncate(rng.randint(0, browser.file.size()))
        elif event == "full":
            browser.file.quota = rng.choice([0, browser.file.size() + 20_000, math.inf])
        elif event == "page" and (key := f"index/{rng.randrange(4)}") in browser.database:
            browser.database[key] = browser.database[key][:-1] + b"?"
        if event not in ("", "full"):
            browser.start(with_file=event != "no file")
            assert browser.records == held
            assert browser.archive.summaries["pictured"].tolist() == [bool(x.pixels) for x in held]
        assert browser.archive.read([one.id for one in held]) == held

    browser.start()
    mirrored = browser.file.bytes.getvalue()
    gone = [whole for whole, one in zip(LESSONS, held, strict=False) if not one.pixels]
    assert not any(one.pixels[:200] in mirrored for one in gone)
