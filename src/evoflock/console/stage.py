"""Where a host's robots have their bodies."""

from collections.abc import Sequence

from evoflock.devices.cameras import Camera, Picture
from evoflock.devices.motors import Motors
from evoflock.learn.arrays import Bytes
from evoflock.robot.chassis import Chassis
from evoflock.robot.desk import Desk
from evoflock.robot.requests import Request


class Stage:
    """This one has no bodies, as on a host for phones. Only the control thread uses a stage."""

    bodies = 0
    chassis = Chassis.TANK

    def sense(self, desks: Sequence[Desk], now: float) -> None:
        """Give each robot its newest frame."""

    def act(self, robot: int, desk: Desk, now: float) -> None:
        """Tick a robot, and move its body."""

    def picture(self, robot: int, desk: Desk) -> Bytes | None:
        """Return a sharper view than the robot's own frame, for people."""
        return None

    def overhear(self, robot: int, request: Request) -> None:
        """Note what a person has asked of a robot."""


class Hardware(Stage):
    """A real camera, and real motors if there are any."""

    bodies = 1

    def __init__(self, camera: Camera, motors: Motors | None) -> None:
        self._camera, self._motors = camera, motors
        self._seen: Picture | None = None
        self.chassis = motors.chassis if motors else Chassis.TANK

    def sense(self, desks: Sequence[Desk], now: float) -> None:
        picture = self._camera.newest()
        if picture is not self._seen:
            self._seen = picture
            desks[0].see(picture.pixels, picture.time)
        desks[0].trouble = self._camera.trouble

    def act(self, robot: int, desk: Desk, now: float) -> None:
        if self._motors:
            desk.feel(self._motors.status)
        desk.tick(now)
        if self._motors:
            self._motors.drive(desk.power(now))

    def picture(self, robot: int, desk: Desk) -> Bytes | None:
        return None if self._seen is None else desk.upright(self._seen.pixels)
