"""DonkeyCar's legacy tub: one folder with a `record_N.json` and a picture for each frame."""

import re

import msgspec

from evoflock.formats.recordings.donkey import Record, parse
from evoflock.formats.recordings.log import DAMAGED_RECORD, DELETED, Log
from evoflock.formats.recordings.source import Folder

NAME = "DonkeyCar legacy tub"
_RECORD = re.compile(r"record_([0-9]{1,18})\.json")


class _Meta(msgspec.Struct):
    start: float  # Unix seconds


def holds(folder: Folder) -> bool:
    return any(map(_RECORD.fullmatch, folder.files))


def read(folder: Folder, log: Log) -> None:
    meta = parse(folder.text("meta.json"), _Meta)
    excluded = parse(folder.text("exclude.json"), set[int]) or set()
    matches = filter(None, map(_RECORD.fullmatch, folder.files))
    entries = []
    for number, name in sorted((int(match[1]), match[0]) for match in matches):
        if number in excluded:
            log.skip(DELETED)
        elif record := parse(folder.text(name), Record):
            time = meta.start + (record.milliseconds or 0) / 1000 if meta else 0.0
            entries += record.entries(folder, time, log)
        else:
            log.skip(DAMAGED_RECORD)
    log.add(entries)
