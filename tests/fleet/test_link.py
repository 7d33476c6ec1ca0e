import json
import socket
import ssl
import time
from contextlib import ExitStack, closing

import pytest
import zenoh

from evoflock.api.fleet import fleet_router
from evoflock.errors import InputError
from evoflock.fleet import settings
from evoflock.fleet.invites import Invite, write_invite
from evoflock.fleet.link import QUEUE_MESSAGES, Link
from evoflock.fleet.settings import host_and_port

INVITE = Invite()
ROBOT = "0123456789abcdef"


@pytest.fixture
def join():
    with ExitStack() as links:
        yield lambda *connect, invite=INVITE, listen="127.0.0.1:0": links.enter_context(
            closing(Link(invite, listen, connect, discovery=False))
        )


def carried(sender, receiver, data, to=""):
    """Send until it arrives, and return all else that arrived."""
    deadline, arrived = time.monotonic() + 60, []
    while data not in arrived:
        assert time.monotonic() < deadline
        sender.send(to, data)
        time.sleep(0.05)
        arrived += receiver.receive(10_000, 10**9)
    return [one for one in arrived if one != data]


def test_messages_reach_all_or_only_their_robot(join):
    first = join()
    second, third = join(first.address), join(first.address)
    second.subscribe(ROBOT)
    carried(first, third, b"to all")
    carried(first, second, bytes(2_000_000), to=ROBOT)
    carried(first, second, b"to one", to=ROBOT)
    assert set(carried(first, third, b"again")) <= {b"to all"}
    assert carried(second, first, b"back") == []
    assert first.hosts == 2


def test_a_link_waits_for_a_host_that_is_not_up_yet(join):
    first = join()
    second = join(first.address)
    carried(second, first, b"before")
    first.close()
    carried(second, join(listen=first.address), b"after")


def test_another_invite_or_none_can_neither_read_nor_write(join):
    member = join()
    outsider = join(member.address, invite=Invite())
    plain = {
        "listen": {"endpoints": []},
        "connect": {"endpoints": [f"tcp/{member.address}"]},
        "scouting": {"multicast": {"enabled": False}},
    }
    with zenoh.open(zenoh.Config.from_json5(json.dumps(plain))) as session:
        overheard = session.declare_subscriber("**", allowed_origin=zenoh.Locality.REMOTE)
        friend = join(member.address, outsider.address)
        for number in range(10):
            outsider.send("", b"outsider")
            session.put("evoflock/all", b"plain")
            assert all(b"friend" in one for one in carried(friend, member, b"friend %d" % number))
            carried(member, friend, b"secret %d" % number)
        assert overheard.try_recv() is None
    assert (member.hosts, outsider.hosts, outsider.receive(10, 1000)) == (1, 0, [])


@pytest.mark.parametrize("foreign_certificate", [False, True])
def test_a_client_that_trusts_anyone_is_still_turned_away(join, tmp_path, foreign_certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if foreign_certificate:
        (tmp_path / "own.pem").write_bytes(b"".join(Invite().credentials()[1:]))
        context.load_cert_chain(tmp_path / "own.pem")
    with (
        socket.create_connection(host_and_port(join().address), timeout=60) as raw,
        pytest.raises(ssl.SSLError, match="ALERT"),
    ):
        context.wrap_socket(raw).recv(1)


def test_a_certificate_from_a_trusted_authority_is_not_enough(join, monkeypatch):
    """Stands in for a server with a public certificate, which Zenoh's TLS accepts."""

    class Website(Invite):
        host_name = "example.org"

    members_only = settings._members_only(INVITE)
    with monkeypatch.context() as patch:
        patch.setattr(settings, "_members_only", lambda _: members_only)
        website = join(invite=Website(INVITE.secret))
    member = join(website.address)
    friend = join(member.address)
    deadline = time.monotonic() + 60
    while not website.hosts:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    for number in range(10):
        website.send("", b"outsider")
        assert b"outsider" not in carried(friend, member, b"friend %d" % number)
        carried(member, friend, b"secret %d" % number)
    assert website.receive(10, 1000) == []


def test_a_backlog_is_bounded_and_a_stop_overtakes_it(join):
    first = join()
    second = join(first.address)
    deadline = time.monotonic() + 60
    while not first.overflowed:
        assert time.monotonic() < deadline
        for _ in range(1000):
            second.send("", b"chatter")
        time.sleep(0.05)
    taken = 0
    while first.receive(1, 1000) != [b"stop"]:
        second.send("", b"stop", urgent=True)
        time.sleep(0.05)
        taken += 1
        assert taken < QUEUE_MESSAGES / 5


def test_routers_join_two_sites(join, tmp_path):
    write_invite(tmp_path / "invite", INVITE)
    local = {"listen": "127.0.0.1:0", "discovery": False}
    with (
        fleet_router(tmp_path / "invite", **local) as here,
        fleet_router(tmp_path / "invite", connect=[here.address], **local) as there,
    ):
        near, far = join(here.address), join(there.address)
        far.subscribe(ROBOT)
        carried(near, far, bytes(1_500_000), to=ROBOT)
        carried(far, near, b"back")
        assert near.hosts == far.hosts == 1


@pytest.mark.parametrize("address", ["", "a b", "robot:port", "robot:70000", "robot:1#iface=lo"])
def test_a_bad_address_is_refused(join, address):
    with pytest.raises(InputError, match="HOST:PORT"):
        join(address)


def test_a_busy_port_is_refused(join):
    with pytest.raises(InputError, match=r"Cannot listen for the fleet on 127\.0\.0\.1"):
        join(listen=join().address)
