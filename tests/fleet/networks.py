"""A LAN of network namespaces. Nothing in it can reach, or be reached from, the real network."""

import ctypes
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests import needs


class Lan:
    """Hosts on one bridge. Host `n` has the address `Lan.address(n)`."""

    def __init__(self, hosts):
        self._ip, self._nft = needs.program("ip"), needs.program("nft")
        prefix = f"evoflock-{secrets.token_hex(4)}"
        self._switch = f"{prefix}-switch"
        self._hosts = [f"{prefix}-{number}" for number in range(hosts)]

    def __enter__(self):
        if subprocess.run([self._ip, "netns", "add", self._switch], check=False).returncode:
            needs.lacking("making network namespaces needs root")
        try:
            self._configure(self._switch, "link add lan up type bridge mcast_snooping 0")
            for number, host in enumerate(self._hosts):
                subprocess.run([self._ip, "netns", "add", host], check=True)
                self._configure(
                    self._switch,
                    f"link add port{number} up master lan type veth peer name eth0 netns {host}",
                )
                self._configure(host, "link set lo up", "link set eth0 up gso_max_segs 1")
                self.give_address(number, self.address(number))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for namespace in (*self._hosts, self._switch):
            subprocess.run([self._ip, "netns", "delete", namespace], check=False)

    @staticmethod
    def address(host):
        return f"10.77.0.{host + 1}"

    def inside(self, host):
        """Return the words that make a command run on that host."""
        return [self._ip, "netns", "exec", self._hosts[host]]

    def call(self, host, function, *arguments, **options):
        """Call a function on a thread whose new sockets belong to that host."""

        def inside():
            with Path("/run/netns", self._hosts[host]).open() as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
            return function(*arguments, **options)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    def give_address(self, host, address):
        self._configure(
            self._hosts[host],
            "address flush dev eth0",
            f"address add {address}/24 dev eth0",
            "route add default dev eth0",
        )

    def impair(self, host, *, loss=0, cut_from=()):
        """Drop a percentage of the packets that reach a host, and all from some other hosts."""
        rules = [f"iifname eth0 numgen random mod 100 < {loss} drop"]
        rules += [f"ip saddr {self.address(other)} drop" for other in cut_from]
        script = "\n".join(
            [
                "flush ruleset",
                "table inet lan { chain input { type filter hook input priority 0",
                *rules,
                "}\n}\n",
            ]
        )
        command = [*self.inside(host), self._nft, "-f", "-"]
        subprocess.run(command, input=script, text=True, check=True)

    def _configure(self, namespace, *commands):
        batch = [self._ip, "-n", namespace, "-batch", "-"]
        subprocess.run(batch, input="\n".join(commands), text=True, check=True)
