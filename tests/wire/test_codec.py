import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoflock.errors import InputError
from evoflock.learn.arrays import Floats
from evoflock.wire.codec import Format, VersionError


class Sample(msgspec.Struct):
    name: str
    weights: Floats


SAMPLE = Format("sample", 2, Sample, 1000)
VALUE = Sample("é", np.arange(6, dtype=np.float32).reshape(2, 3))
PACKED = SAMPLE.pack(VALUE)


def test_a_value_comes_back_whole():
    back = SAMPLE.unpack(PACKED)
    assert (back.name, back.weights.tolist()) == ("é", [[0, 1, 2], [3, 4, 5]])


def test_a_cut_at_any_byte_is_refused():
    for length in range(len(PACKED)):
        with pytest.raises(InputError, match=r"cut short|not an Evoflock"):
            SAMPLE.unpack(PACKED[:length])


@given(st.integers(0, len(PACKED) - 1), st.integers(1, 255))
def test_any_changed_byte_is_refused(place, change):
    damaged = bytearray(PACKED)
    damaged[place] ^= change
    with pytest.raises(InputError):
        SAMPLE.unpack(bytes(damaged))


def test_a_newer_version_says_to_upgrade():
    with pytest.raises(VersionError, match=r"version 3.*Upgrade"):
        SAMPLE.unpack(Format("sample", 3, Sample, 1000).pack(VALUE))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (Format("map", 2, Sample, 1000).pack(VALUE), "is a map"),
        (SAMPLE.pack(Sample("x" * 1000, VALUE.weights)), "larger"),
        (SAMPLE.pack(Sample("", np.float32([np.nan]))), "NaN"),
        (SAMPLE.pack({"name": "", "weights": [[7], b"1234"]}), "not a valid"),
        (SAMPLE.pack({"name": "", "weights": [[2**62, 4], b""]}), "not a valid"),
    ],
    ids=["kind", "size", "nan", "shape", "huge shape"],
)
def test_the_cause_of_a_refusal_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        SAMPLE.unpack(data)
