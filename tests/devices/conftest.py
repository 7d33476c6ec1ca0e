from contextlib import ExitStack, closing

import pytest

from tests.devices.boards import Arduino, build_arduino


@pytest.fixture
def closed_after():
    """Call it with anything that has a `close`."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def port(tmp_path):
    return tmp_path / "ttyUSB0"


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    return build_arduino(tmp_path_factory.mktemp("firmware"))


@pytest.fixture
def arduino(firmware, port, closed_after):
    return closed_after(Arduino(firmware, port))
