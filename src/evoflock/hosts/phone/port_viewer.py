"""A console's page on a phone that has no host: its own screen, or another device's.

One port carries all that a socket and HTTP carry on a computer, as JSON. The `data` of a file
follows its call or answer, raw, after a newline: Base64 would fill a page's memory with garbage.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Protocol

import msgspec

from evoflock.errors import InputError, unknown
from evoflock.hosts.session import Respond
from evoflock.hosts.viewing import BaseViewer
from evoflock.protocols import live
from evoflock.protocols.listing import Listed
from evoflock.protocols.verbs import STATUSES, VERBS, parse_body
from evoflock.robot.controls import ATTENDS_SECONDS
from evoflock.robot.service import requests
from evoflock.robot.service.requests import Refused, Reply, Request
from evoflock.robot.service.status import Snapshot

UNUSED_SECONDS = 0.25  # between two redrawings of the robot's own screen while a remote drives


class Call(msgspec.Struct, tag="call"):
    """Stands for `POST /api/robots/NAME/VERB?id=ID`. A stop with no id is for the whole fleet."""

    number: int
    verb: str
    id: str = ""
    body: str = ""


class CallAnswer(msgspec.Struct, tag="answer"):
    number: int
    status: int
    reply: Reply


class Viewable(Protocol):
    id: str
    wheels: dict[str, object]
    minders: dict[str, object]

    def ask(self, now: float, robot: str, request: Request, age: float, respond: Respond) -> None:
        """Pass a request to the robot with that id."""


class PortViewer(BaseViewer[Viewable]):
    def __init__(self, phone: Viewable, send: Callable[[bytes], None], *, own: bool) -> None:
        """The phone's `own` screen gives the wheel up to any other page that comes."""
        super().__init__(phone.id, phone.wheels, phone.minders)
        self._phone, self._send, self._is_own = phone, send, own
        self._is_filmed = False
        self._listed: list[Listed] | None = None
        self._now = 0.0
        self._used_at = self._shown_at = self.looked_at = -math.inf
        driver = self._wheels.setdefault(phone.id, self)
        if isinstance(driver, PortViewer) and driver._is_own:
            self._wheels[phone.id] = self

    def receive(self, now: float, data: bytes) -> None:
        self._now = now
        text, _, file = data.partition(b"\n")
        try:
            message, heard = live.decode(text, live.Told | Call)
        except (ValueError, RecursionError) as error:
            self.tell(Refused(error=f"That is not a valid message: {error}."))
            return
        age = 0.0 if heard is None else now - heard
        if isinstance(message, Call):
            self._call(message, file, age)
            return
        if isinstance(message, live.Drawn):
            self._is_filmed, self.looked_at = message.filmed, now
        else:
            self._used_at = now
        self._obey(message, age, now)

    def show(self, now: float, snapshot: Snapshot, listed: list[Listed]) -> None:
        is_unused = self._is_own and self._wheel == "taken"
        if (is_unused and now - self._shown_at < UNUSED_SECONDS) or not self._claim_frame():
            return
        self._shown_at, status = now, snapshot.status
        news = live.Live(owner=True, clock=now, robot=status.name, id=status.id, status=status)
        news.wheel, news.frame = self._wheel, b"" if self._is_filmed else snapshot.frame
        if listed != self._listed:
            news.robots = self._listed = listed
        self.tell(news)

    def close(self, now: float) -> None:
        self._now = now
        self._let_go()

    def tell(self, message: msgspec.Struct) -> None:
        self._send(msgspec.json.encode(message))

    def _visible(self) -> dict[str, Viewable]:
        return {self._id: self._phone}

    def _attend(self, now: float) -> None:
        """The robot carries its own screen, which so proves nobody's presence by being on.

        That one attends only what was begun on it, and only until another page takes the wheel.
        """
        is_in_charge = self._minders.get(self._id) is self and self._wheel == "yours"
        if not self._is_own or (is_in_charge and now - self._used_at <= ATTENDS_SECONDS):
            super()._attend(now)

    def _ask(
        self, robot: Viewable, request: Request, age: float = 0.0, *, quietly: bool = False
    ) -> None:
        def respond(reply: Reply) -> None:
            if isinstance(reply, Refused) and not quietly:
                self.tell(reply)

        self._pass_on(robot.id, request, age, respond)

    def _call(self, call: Call, file: bytes, age: float) -> None:
        respond = partial(self._answer, call.number)
        try:
            if call.verb not in VERBS:
                raise unknown("request", call.verb[:40], map(str, VERBS))
            request = parse_body(call.body, VERBS[call.verb])
            if isinstance(request, requests.LoadBrain | requests.ImportLessons):
                request = msgspec.structs.replace(request, data=file)
            self._pass_on(call.id, request, age, respond)
        except InputError as error:
            respond(Refused(error=str(error)))

    def _pass_on(self, robot: str, request: Request, age: float, respond: Respond) -> None:
        if isinstance(request, requests.SetMode):
            self._minders[self._id] = self
        self._phone.ask(self._now, robot, request, age, respond)

    def _answer(self, number: int, reply: Reply) -> None:
        status = STATUSES[reply.fault] if isinstance(reply, Refused) else 200
        file = b""
        if isinstance(reply, requests.BrainFile | requests.ExportedPart):
            file, reply = b"\n" + reply.data, msgspec.structs.replace(reply, data=b"")
        self._send(msgspec.json.encode(CallAnswer(number, status, reply)) + file)
