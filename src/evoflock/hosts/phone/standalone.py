"""A phone with no host. Consoles and other robots reach it by numbered ports of its worker."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from evoflock.errors import InputError
from evoflock.hosts.phone.attention import AttentionMapper
from evoflock.hosts.phone.browser_store import BrowserStore
from evoflock.hosts.phone.port_viewer import PortViewer
from evoflock.hosts.phone.shell import PhoneShell
from evoflock.hosts.session import Respond
from evoflock.learn.recipes import recipe_named
from evoflock.protocols.listing import Listed, list_away, list_hosted
from evoflock.robot.service import requests
from evoflock.robot.service.requests import Done, Refused, Request
from evoflock.robot.service.service import LOOK_SECONDS
from evoflock.robot.service.status import Status
from evoflock.sharing import Message, Share, Sharing, check_share
from evoflock.sharing.messages import EVERYONE, AnyMessage, Presence, StopOrder
from evoflock.sharing.peers import Member
from evoflock.sharing.protocol import new_address
from evoflock.wire.messages import pack_message, unpack_message


class StandalonePhone(PhoneShell):
    def __init__(self, store: BrowserStore, name: str, terms: str, epoch: float) -> None:
        super().__init__(store, name, terms, epoch)
        self.id = store.identity
        self.wheels: dict[str, object] = {}
        self.minders: dict[str, object] = {}
        self._viewers: dict[int, PortViewer] = {}  # by port
        self._peers: dict[int, str | None] = {}  # by port: its robot's address, once known
        self._attention = AttentionMapper(self.service.robot)

    def tick(self, now: float, backlog: int = 0) -> None:
        self._step(now)
        snapshot = self.snapshot()
        status = replace(snapshot.status, attention=self._attention.cells(now))
        snapshot, listed = replace(snapshot, status=status), self._listing(status, now)
        for viewer in self._viewers.values():
            viewer.show(now, snapshot, listed)
        self._show()

    def open_console(self, now: float, port: int, own: bool) -> None:
        self._viewers[port] = PortViewer(self, partial(self._post, port), own=own)

    def from_console(self, now: float, port: int, data: bytes) -> None:
        self._viewers[port].receive(now, data)

    def close_console(self, now: float, port: int) -> None:
        self._viewers.pop(port).close(now)

    def open_peer(self, now: float, port: int) -> None:
        self._peers[port] = None

    def from_peer(self, now: float, port: int, data: bytes) -> None:
        if message := unpack_message(data, self._sharing.dropped):
            if isinstance(message.body, Presence):
                self._peers[port] = message.sender
            self._hear(message, now)

    def close_peer(self, now: float, port: int) -> None:
        if address := self._peers.pop(port):
            self._sharing.peers.forget(address)

    def share_by(self, now: float, share: str) -> None:
        """Share something else from now on, or tell the consoles why not."""
        try:
            check_share(Share(share), self.service.robot.training.recipe)
        except InputError as error:
            for viewer in self._viewers.values():
                viewer.tell(Refused(error=str(error)))
        else:
            self._to_fleet(self._sharing.leave())
            self._sharing = Sharing(self.service.robot, self.service.name, Share(share))

    def ask(self, now: float, robot: str, request: Request, age: float, respond: Respond) -> None:
        """Other robots can only be stopped. Raises InputError for a request that is wrong."""
        if robot == self.id:
            if isinstance(request, requests.ChooseRecipe):
                check_share(self._sharing.share, recipe_named(request.recipe))
            self._handle(request, age, now, respond)
            return
        addresses = {peer.robot: key for key, peer in self._sharing.peers.present(now).items()}
        target = addresses.get(robot) if robot else EVERYONE
        if target is None:
            raise InputError("That robot is away.")
        if not isinstance(request, requests.Stop):
            raise InputError("That robot runs on another phone. You can only stop it.")
        rng = np.random.default_rng()
        order = StopOrder(new_address(rng), target)
        self._hear(Message(new_address(rng), EVERYONE, None, order), now)  # and so passes it on
        respond(Done())

    def _work(self, now: float) -> bool:
        is_watched = any(now - one.looked_at < LOOK_SECONDS for one in self._viewers.values())
        return super()._work(now) or (is_watched and self._attention.work(now))

    def _listing(self, status: Status, now: float) -> list[Listed]:
        sharing = self._sharing
        members = [
            Member.announced(sharing.presence(now), status.name, sharing.address, "here"),
            *(
                Member.announced(peer, peer.name, address, "away")
                for address, peer in sharing.peers.present(now).items()
            ),
        ]
        own = list_hosted(status.name, status, "here", members)
        return [own, *list_away(members, [own.name])]

    def _to_fleet(self, message: AnyMessage) -> None:
        known = [port for port, address in self._peers.items() if address == message.to]
        for port in known or self._peers:
            self._post(port, pack_message(message))

    def _post(self, port: int, data: bytes) -> None:
        self._effects.append(("port", (port, data)))
