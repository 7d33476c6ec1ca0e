"""A lesson or an amendment as bytes, as a home or a phone stores it."""

from evoflock.robot.ledger import Record
from evoflock.wire.codec import Format

RECORD: Format[Record] = Format("stored record", 1, Record, 100_000)
