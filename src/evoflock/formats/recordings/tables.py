"""Rows of numbers in a log, as programs write them and as spreadsheets save them again."""

import csv
import re

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_MAX_LINE, _MAX_DIGITS = 4096, 40


def cells(line: str) -> list[str]:
    """Split a line into its cells, with decimal points for commas, and drop the empty ones."""
    delimiter = next((mark for mark in ";\t" if mark in line), ",")
    row = next(csv.reader([line[:_MAX_LINE]], delimiter=delimiter, skipinitialspace=True))
    return [text.replace(",", ".") for cell in row if (text := cell.strip())]


def is_number(cell: str) -> bool:
    return len(cell) <= _MAX_DIGITS and bool(_NUMBER.fullmatch(cell))
