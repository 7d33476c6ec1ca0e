"""Geometry, bodies, sensors and the camera, as Numba kernels."""
