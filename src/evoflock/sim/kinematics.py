"""How wheels move a pose: metres, seconds, and radians anticlockwise from +x.

Kernels call these with floats or with SIMD lanes; from Python, each one's `py_func` needs no
compiling.
"""

import math

from evoflock.sim.compiled import inlined


@inlined
def differential_drive(left: float, right: float, wheel_base: float) -> tuple[float, float]:
    """Return the speed and the turn rate (left is positive) that two wheel speeds give."""
    return (left + right) * 0.5, (right - left) / wheel_base


@inlined
def car_turn_rate(speed: float, steering_angle: float, axle_distance: float) -> float:
    """Return the turn rate of a car whose front wheels point `steering_angle` to the left."""
    return speed * math.tan(steering_angle) / axle_distance


@inlined
def advance(
    x: float, y: float, heading: float, speed: float, turn_rate: float, seconds: float
) -> tuple[float, float, float]:
    """Return the pose after a short move, made along the heading that it has halfway."""
    distance, turn = speed * seconds, turn_rate * seconds
    halfway = heading + turn * 0.5
    return x + distance * math.cos(halfway), y + distance * math.sin(halfway), heading + turn
