"""Zenoh's settings: mutual TLS under the fleet's own authority, and no other way in."""

import base64
import re
import socket
from collections.abc import Sequence
from contextlib import suppress

import ifaddr
import msgspec
import zenoh

from evoflock.errors import InputError
from evoflock.fleet.invites import Invite
from evoflock.wire.messages import MAX_MESSAGE_BYTES

DEFAULT_PORT = 7447
EVERYWHERE, LOOPBACK = "0.0.0.0", "127.0.0.1"
_ADDRESS = re.compile(r"(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?", re.ASCII)


def host_and_port(address: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address.strip())
    port = int(match["port"] or DEFAULT_PORT) if match else -1
    if not match or port > 65535:
        raise InputError(f"'{address}' is not HOST:PORT, such as 192.168.1.20:{DEFAULT_PORT}.")
    return match["host"], port


def free_address(listen: str) -> str:
    """Check that the address is free, and return it in numbers, with a port chosen for port 0."""
    host, port = host_and_port(listen)
    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        with socket.create_server((host.strip("[]"), port), family=family) as probe:
            bound, port = probe.getsockname()[:2]
        return f"[{bound}]:{port}" if family == socket.AF_INET6 else f"{bound}:{port}"
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen for the fleet on {host}:{port}: {error}.") from error


def own_hosts() -> list[str]:
    """Return this host's usable addresses, loopback last. IPv6's change all day, so IPv4 only."""
    usable = set()
    for adapter in ifaddr.get_adapters():
        for ip in adapter.ips:
            if ip.is_IPv4:
                with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind((str(ip.ip), 0))
                    usable.add(str(ip.ip))
    return sorted(usable, key=lambda host: (host == LOOPBACK, host))


def zenoh_config(
    invite: Invite, connect: Sequence[str], listen: str, *, discovery: bool, router: bool
) -> zenoh.Config:
    authority, certificate, key = (base64.b64encode(pem).decode() for pem in invite.credentials())
    # Zenoh lists the host's addresses once in a process's life, and would miss a network that
    # comes up later. So it is given them one by one.
    host, port = host_and_port(listen)
    usable = own_hosts()
    hosts = usable if host == EVERYWHERE else [host]
    scouting = [host] if host in usable else [one for one in usable if one != LOOPBACK] or usable
    multicast = {"enabled": discovery and bool(scouting), "interface": ",".join(scouting)}
    settings = {
        "mode": "router" if router else "peer",
        "listen": {"endpoints": [f"tls/{one}:{port}" for one in hosts]},
        "connect": {
            "endpoints": [_endpoint(address) for address in connect],
            "retry": {"period_init_ms": 250, "period_max_ms": 2000, "period_increase_factor": 2},
        },
        "open": {"return_conditions": {"connect_scouted": False, "declares": False}},
        "scouting": {"multicast": multicast, "gossip": {"enabled": discovery}},
        "access_control": _members_only(invite),
        "timestamping": {"enabled": False},
        "transport": {
            "shared_memory": {"enabled": False},  # it would pass messages outside TLS
            "link": {
                "protocols": ["tls"],
                # Above our own limit, so that a message somewhat over it is counted.
                "rx": {"max_message_size": 2 * MAX_MESSAGE_BYTES},
                "tx": {"queue": {"congestion_control": {"drop": {"wait_before_drop": 20_000}}}},
                "tls": {
                    "enable_mtls": True,
                    "verify_name_on_connect": False,  # robots have no lasting names
                    "root_ca_certificate_base64": authority,
                    "listen_certificate_base64": certificate,
                    "listen_private_key_base64": key,
                    "connect_certificate_base64": certificate,
                    "connect_private_key_base64": key,
                },
            },
        },
    }
    return zenoh.Config.from_json5(msgspec.json.encode(settings).decode())


def _members_only(invite: Invite) -> dict[str, object]:
    """When it dials out, Zenoh also trusts the web's public authorities, so check the name too."""
    rule = {
        "id": "talk",
        "messages": ["put", "declare_subscriber"],
        "flows": ["ingress", "egress"],
        "permission": "allow",
        "key_exprs": ["**"],
    }
    return {
        "enabled": True,
        "default_permission": "deny",
        "rules": [rule],
        "subjects": [{"id": "members", "cert_common_names": [invite.host_name]}],
        "policies": [{"rules": ["talk"], "subjects": ["members"]}],
    }


def _endpoint(address: str) -> str:
    host, port = host_and_port(address)
    return f"tls/{host}:{port}"
