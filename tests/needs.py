"""What some tests need from the machine. They skip without it, except under CI."""

import os
import shutil
from pathlib import Path

import pytest


def lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide this: {reason}")
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or lacking(f"{name} is not on PATH")


def outside_data():
    folder = os.environ.get("EVOFLOCK_DATA")
    if not folder or not Path(folder).is_dir():
        lacking("EVOFLOCK_DATA does not name a folder of real recordings and maps")
    return Path(folder).resolve()
