import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoflock.errors import InputError
from evoflock.learn.frames import squeeze


@given(st.integers(1, 130), st.integers(1, 130), st.sampled_from([3, 4]))
def test_a_frame_is_the_area_average_of_the_picture(height, width, channels):
    picture = np.random.default_rng(height).integers(0, 256, (height, width, channels), np.uint8)
    rows = picture[..., :3].repeat(50, axis=0).reshape(50, height, width, 3).mean(axis=1)
    exact = rows.repeat(80, axis=1).reshape(50, 80, width, 3).mean(axis=2)
    assert np.abs(squeeze(picture) - exact).max() <= 0.57


def test_a_large_white_picture_does_not_overflow():
    assert (squeeze(np.full((3000, 4000, 3), 255, np.uint8)) == 255).all()


@pytest.mark.parametrize(
    "picture", [np.zeros((5, 5), np.uint8), np.zeros((5, 5, 3)), np.zeros((0, 5, 3), np.uint8)]
)
def test_what_is_not_a_picture_is_refused(picture):
    with pytest.raises(InputError, match="RGB bytes"):
        squeeze(picture)
