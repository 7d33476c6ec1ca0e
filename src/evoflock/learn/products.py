"""Matrix products that stay fast in a phone's browser, whose NumPy has no BLAS."""

import sys

import numpy as np

from evoflock.learn.arrays import Floats


def product(left: Floats, right: Floats) -> Floats:
    """Return `left @ right`, for matrices or stacks of them."""
    if sys.platform == "emscripten":  # there, einsum's loops are three times as fast as matmul's
        return np.einsum("...ij,...jk->...ik", left, right)
    return left @ right
