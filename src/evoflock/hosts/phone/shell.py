"""Joins a session to a phone's camera, motors and store, without touching any."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Literal

import msgspec
import numpy as np

from evoflock.backends import Chassis, Observation
from evoflock.errors import StorageError
from evoflock.hosts.phone.backend import MotorLink, PhoneBackend
from evoflock.hosts.phone.browser_store import BrowserStore, Writes
from evoflock.hosts.phone.mirror import SPOILED
from evoflock.hosts.phone.motors import HostMotors, OneWayLink
from evoflock.hosts.session import Respond, Session
from evoflock.learn.recipes import recipe_named
from evoflock.protocols.lateness import could_move, implies_stop, is_late
from evoflock.protocols.openbot import OpenBotLink, encode
from evoflock.protocols.phone_link import Powered, Terms
from evoflock.robot.modes import Mode
from evoflock.robot.motors.power import REST
from evoflock.robot.service.requests import Drive, Fault, Refused, Request
from evoflock.robot.service.service import RobotService
from evoflock.robot.service.status import Snapshot
from evoflock.sharing import Sharing
from evoflock.sharing.messages import AnyMessage
from evoflock.wire.brains import BRAIN_CODEC

STEERED_SECONDS = 1.0  # after a command, in which the next is to be expected
STEERED_WORK_SECONDS = 0.01  # of each tick then, so that a command seldom waits for a slice

_LATE = "That reached the phone too late. Move it closer to the Wi-Fi."
_FULL = "The phone's storage is full, so new lessons are not kept. Free some space on it."

_LINKS: dict[str, Callable[[], MotorLink | None]] = {
    "none": lambda: None,
    "serial": partial(OpenBotLink, serial=True),
    "board": OpenBotLink,
    "one-way": OneWayLink,
    "host": HostMotors,
}
Outlet = Literal["host", "hang-up", "port", "board", "rest", "store", "screen"]
Effect = tuple[Outlet, bytes | Writes | dict[str, object] | tuple[int, bytes]]


class PhoneShell(ABC):
    """The worker calls a method for each event, and then carries out what `effects` returns.

    `now` is in seconds, on a clock that reads zero at the Unix time `epoch`.
    """

    def __init__(self, store: BrowserStore, name: str, terms: str, epoch: float) -> None:
        agreed = msgspec.json.decode(terms, type=Terms)
        self.service = RobotService(
            store.hand_over(),
            BRAIN_CODEC,
            identity=store.identity,
            name=name,
            simulated=False,
            recipe=recipe_named(agreed.recipe) if agreed.recipe else None,
            epoch=epoch,
        )
        self._store, self._backend = store, PhoneBackend(self._to_motors)
        self._session = Session([self.service], [self._backend])
        self._session.writes.after_write(lambda trouble: None)  # so that its identity is kept
        (self._loop,) = self._session.loops
        self._sharing = Sharing(self.service.robot, name, agreed.share)
        self._effects: list[Effect] = [("rest", encode(REST))]  # for when this code cannot run
        # The worker puts its outlet here, so that a command does not wait for the end of the call.
        self.to_board: Callable[[bytes], None] = lambda data: self._effects.append(("board", data))
        self._paused = ""
        self._steered_at = -math.inf
        self._working_since: float | None = None  # in this tick
        self._screen: dict[str, object] = {}

    def effects(self) -> list[Effect]:
        effects, self._effects = self._effects, []
        return effects

    def snapshot(self) -> Snapshot:
        return self._loop.snapshot(self._paused or self._session.writes.trouble)

    def see(self, now: float, rgba: bytes, width: int, turns: int, age: float) -> None:
        """Take a picture that is upright after that many quarter turns clockwise."""
        picture = np.frombuffer(rgba, np.uint8).reshape(-1, width, 4)
        self._backend.newest = Observation(np.rot90(picture, -turns), now - age)
        self._session.sense(now)

    def work(self, now: float) -> bool:
        """Do one slice of what can wait. Return False if there is none for now."""
        if self._working_since is None:
            self._working_since = now
        is_steered = now - self._steered_at < STEERED_SECONDS and self._backend.motors
        if is_steered and self.service.robot.mode is Mode.TEACH:  # where its brain does not drive
            return now - self._working_since < STEERED_WORK_SECONDS and self._work(now)
        return self._work(now)

    def stop(self, now: float) -> None:
        self.service.robot.stop()
        self._session.heed_stops(now)

    def pause(self, now: float, why: str) -> None:
        """Stop, and refuse to move for as long as there is a reason `why`."""
        self._paused = why
        if why:
            self.stop(now)
            self._session.note_changes(now, closing=True)
            self._write(now)

    def use_motors(self, now: float, which: str, chassis: Chassis = Chassis.TANK) -> None:
        backend = PhoneBackend(self._to_motors, _LINKS[which](), chassis)
        backend.newest, self._backend = self._backend.newest, backend
        self._loop.attach(backend)
        self._session.heed_stops(now)

    def from_board(self, now: float, data: bytes) -> None:
        backend = self._backend
        if isinstance(link := backend.link, OpenBotLink):
            link.receive(data)
            if link.status.chassis not in (None, backend.chassis):
                backend.chassis = link.status.chassis
                self._loop.attach(backend)

    def board_lost(self, now: float, why: str) -> None:
        self._backend.link = self._backend.link or OpenBotLink()
        self._backend.link.lose(why)
        self.stop(now)

    def written(self, now: float, succeeded: bool) -> None:
        if succeeded:
            self._store.written()
            if self._store.mirror.outdated:  # the next start is the quicker for its index
                self._session.writes.after_write(lambda trouble: None)
        self._session.writes.finish("" if succeeded else _FULL, now)
        self._write(now)

    def _work(self, now: float) -> bool:
        return self._session.work()

    def _handle(self, request: Request, age: float, now: float, respond: Respond) -> None:
        """`age` is how long the request may have been on its way."""
        if isinstance(request, Drive):
            self._steered_at = now
        refusal = _LATE if is_late(request, age) else self._paused
        if refusal and could_move(request):
            if implies_stop(request):
                self.stop(now)
            respond(Refused(error=refusal, fault=Fault.NOT_NOW))
        else:
            self._session.handle(self._loop, request, now, respond)
            self._write(now)

    def _step(self, now: float) -> None:
        """Drive, store and share."""
        if self._store.mirror.is_spoiled and self._session.writes.idle:
            raise StorageError(SPOILED)  # only a new start can copy it again
        self._working_since = None
        self._session.tick(now)
        self._write(now)
        self._share(now)

    def _write(self, now: float) -> None:
        if (changes := self._session.writes.begin(now)) is not None:
            self._effects.append(("store", self._store.writes(changes[self._store.identity])))

    def _hear(self, message: AnyMessage, now: float) -> None:
        self._sharing.receive(message, now)
        self._session.heed_stops(now)
        self._share(now)

    def _share(self, now: float) -> None:
        for message in self._sharing.poll(now, self._session.writes.stored[self._store.identity]):
            self._to_fleet(message)

    @abstractmethod
    def _to_fleet(self, message: AnyMessage) -> None: ...

    def _to_motors(self, command: bytes | Powered) -> None:
        if isinstance(command, bytes):
            self.to_board(command)

    def _show(self, **texts: object) -> None:
        """Tell the page how its motors are, with any other texts, if something has changed."""
        motors = self._backend.motors
        texts["motors"] = ("ready" if motors.ready else "not ready") if motors else "none"
        if texts != self._screen:
            self._screen = texts
            self._effects.append(("screen", texts))
