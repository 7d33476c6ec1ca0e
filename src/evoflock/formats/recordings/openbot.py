"""OpenBot's recordings, from the Android app or from Python: `sensor_data/` and `images/`."""

from bisect import bisect_right
from decimal import Decimal

from evoflock.formats.recordings.log import DAMAGED_RECORD, Entry, Log, action_under_way, clamped
from evoflock.formats.recordings.source import Folder
from evoflock.formats.recordings.tables import cells, is_number

NAME = "OpenBot recording"
_TOLERANCE_NS = 1000  # a control stamped this soon after a frame still belongs to it
_PICTURES = ("{}_preview.jpeg", "{}_crop.jpeg", "{}.jpeg")  # the uncropped view first
_APP_FULL_SCALE = 255
_YEAR_2001_NS = 10**18  # the app's clock counts from boot, and never gets this far


def holds(folder: Folder) -> bool:
    return "rgbframes.txt" in folder.files


def read(folder: Folder, log: Log) -> None:
    controls = sorted(_rows(folder.text("ctrllog.txt"), 3, log), key=lambda row: row[0])
    stamps = [row[0] for row in controls]
    whole_numbers = all(side == int(side) for row in controls for side in row[1:])
    from_app = whole_numbers and any(abs(side) > 1 for row in controls for side in row[1:])
    scale = _APP_FULL_SCALE if from_app else 1
    pictures, entries = folder.parent().child("images"), []
    for stamp, number in _rows(folder.text("rgbframes.txt"), 2, log):
        if not (place := bisect_right(stamps, stamp + _TOLERANCE_NS)):
            log.skip("no control recorded yet")
            continue
        left, right = (float(side) / scale for side in controls[place - 1][1:])
        # How sharply the path bends, at any speed: ±1 once one side stands or reverses.
        motion = clamped((left + right) / 2, (left - right) / (abs(left) + abs(right) or 1))
        pivot = action_under_way(motion.steering) if left * right < 0 else None
        files = (pictures.locate(name.format(int(number))) for name in _PICTURES)
        time = float(stamp) / 1e9 if stamp > _YEAR_2001_NS else 0.0
        entries.append(Entry(next(filter(None, files), None), pivot, motion, time))
    log.add(entries)


def _rows(text: str, columns: int, log: Log) -> list[list[Decimal]]:
    """Return the rows exactly: a float cannot hold nanoseconds since 1970."""
    rows = []
    for row in filter(None, map(cells, text.splitlines())):
        if len(row) == columns and all(map(is_number, row)):
            rows.append([Decimal(cell) for cell in row])
        elif (rows or is_number(row[0])) and not row[0].lower().startswith("timestamp"):
            log.skip(DAMAGED_RECORD)
    return rows
