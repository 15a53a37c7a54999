# SPDX-License-Identifier: BSD-3-Clause
"""The agent's own sources as a process on a lab wire, under the sanitizers."""

import dataclasses
import io
import ipaddress
import os
import re
import shutil
import socket
import struct
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
import secrets_spec
import transport_pki
from scapy.layers.inet import ICMP
from transport_client import Host

from build import pins
from build.cache import cached, workspace
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import JOBS
from build.trees import files_under, mirror
from cna import config as cna_config
from cna.config import manifest
from lab import provisioning
from lab.errors import BoardDied
from lab.frames import Endpoint, sent_to
from lab.process import Process
from lab.stream import StreamLink
from lab.wire import Wire

SOURCES = Path(os.environ.get("CNA_FIRMWARE_ROOT") or CHECKOUT)
MAC, IP = "02:43:4e:41:00:02", "192.0.2.2"
LINUX_MAC = "02:43:4e:41:00:01"
GATEWAY, ATTACKER = "192.0.2.254", "192.0.2.66"
PASS_TIME, JUMP_CLOCK, FLAP_LINK, GIVE_SECRETS, STALL_SENDING = range(5)
START_UPDATES, CHECK_UPLOAD = 5, 6
SLOT_SIZE, KEPT_SIZE = 16 << 10, 2048
PEER = struct.Struct("=I6s2x")
REPORT = struct.Struct(f"=3I4x{16 * PEER.size}s")


def limit(name):
    """A count from agent_limits.h."""
    text = (SOURCES / "apps/agent/port/agent_limits.h").read_text()
    return int(re.search(rf"#define {name}\s+(\d+)", text)[1])


@cache
def program():
    upstream = {"lwip": source_tree(pins.LWIP), "mbedtls": source_tree(pins.MBED_TLS)}
    ours = {
        "service": SOURCES / "apps/agent",
        "interface": SOURCES / "services/include",
        "sdk": SOURCES / "sdk/include",
        "base": SOURCES / "services/base",
        "host": Path(__file__).with_name("transport_host"),
        "fake_update": Path(__file__).with_name("fake_update"),
    }

    def link(tree):
        for place, target in upstream.items():
            (tree / place).symlink_to(target)

    def produce(step):
        # Make's dependency files go stale when a source moves.
        names = [str(file) for path in ours.values() for file in files_under(path)]
        with workspace("agent-host", [*upstream.values(), *names], link) as tree:
            for place, source in ours.items():
                mirror(source, tree / place)
            step.run(["make", "-s", "-f", "host/Makefile", f"-j{JOBS}"], cwd=tree)
            shutil.copy(tree / "out/agent", step.out)

    return cached("agent-host", [*ours.values(), *upstream.values()], produce) / "agent"


@cache
def usual_properties():
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, IP)
    return manifest.properties(cna_config.load(CHECKOUT / "cna.toml")) | {
        "agent.gateway": number(GATEWAY),
        "agent.operator_ca": transport_pki.trusted_cas(),
        "agent.certificate": transport_pki.der(certificate),
    }


def number(ip):
    return int(ipaddress.IPv4Address(ip))


class Rig:
    """The agent starts at the first command or frame.

    Every command returns once it has nothing left to do.
    `changes` replace properties of its manifest, unchecked.
    With another rig's `kept`, it is that agent after a restart.
    """

    def __init__(
        self,
        changes=None,
        root_secret=provisioning.ROOT_SECRET,
        boot_count=1,
        kept=bytes(KEPT_SIZE),
    ):
        properties = usual_properties() | (changes or {})
        self.vlan = properties["agent.vlan"]
        self.trusted = Endpoint(MAC, IP)
        cable, far_cable = socket.socketpair()
        self._control, far_control = socket.socketpair()
        self._control.settimeout(60)
        self._cleanup = ExitStack()
        self._kept = os.memfd_create("kept")
        self._cleanup.callback(os.close, self._kept)
        os.write(self._kept, kept)
        far = [far_cable, far_control, io.FileIO(os.dup(self._kept))]
        self._process = Process([program(), *(str(s.fileno()) for s in far)], far)
        self.wire = Wire(self._explain)
        self.wire.plug(StreamLink(cable))
        self._cleanup.callback(self._process.close)
        self._cleanup.callback(self._control.close)
        self._cleanup.callback(self.wire.unplug)
        self._control.sendall(manifest.pack(properties).ljust(SLOT_SIZE, b"\0"))
        if root_secret:
            self.give_secrets(root_secret, boot_count)

    @property
    def kept(self):
        self.settle()
        return os.pread(self._kept, KEPT_SIZE, 0)

    def host(self, ip="192.0.2.100", **options):
        options = {"agent": self.trusted, "vlan": self.vlan, **options}
        return self._cleanup.enter_context(Host(self.wire, ip, **options))

    def give_secrets(self, root_secret, boot_count=1):
        secrets = secrets_spec.secrets_of(root_secret, boot_count, 0, (0, 0))
        self.command(GIVE_SECRETS, secrets=secrets)

    def pass_time(self, seconds):
        """Runs it at every tick of that time. Returns its address and resets."""
        return self.command(PASS_TIME, int(seconds * 1e6))

    def settle(self):
        return self.pass_time(0)

    def flap_link(self):
        self.command(FLAP_LINK)
        self.pass_time(0.15)

    def command(self, operation, value=0, secrets=secrets_spec.NOTHING):
        packed = secrets_spec.SECRETS.pack(*secrets)
        self._control.sendall(struct.pack("=2Q", operation, value) + packed)
        try:
            ip, *counts, table = REPORT.unpack(self._control.recv(REPORT.size))
        except (struct.error, ConnectionError) as error:
            raise self._explain(error) from None
        peers = {
            (str(ipaddress.IPv4Address(peer)), mac.hex(":") if any(mac) else None)
            for peer, mac in PEER.iter_unpack(table)
            if peer or any(mac)
        }
        return Report(str(ipaddress.IPv4Address(ip)), *counts, peers)

    def close(self):
        with self._cleanup:
            self.settle()

    def _explain(self, error):
        return BoardDied(f"the agent {self._process.obituary()}")


@dataclasses.dataclass
class Report:
    ip: str
    resets: int
    upload_crc32: int  # as of the last CHECK_UPLOAD
    peers: set  # of the monitor's table: IP address, and MAC address or None


def catch_up(rig):
    """Returns once all that the agent has to send has been captured."""
    host = rig.host("192.0.2.99")
    rig.settle()
    with rig.wire.capture(sent_to(host.mac)) as answers:
        rig.wire.send(host.packet() / ICMP())
        answers.expect()


@pytest.fixture
def new_rig():
    with ExitStack() as stack:

        def start(changes=None, **options):
            rig = Rig(changes, **options)
            stack.callback(rig.close)
            return rig

        yield start


@pytest.fixture
def rig(new_rig):
    return new_rig()
