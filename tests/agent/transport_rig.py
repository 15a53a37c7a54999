# SPDX-License-Identifier: BSD-3-Clause
"""The agent's own sources as a process on a lab wire, under the sanitizers."""

import ctypes
import dataclasses
import io
import ipaddress
import mmap
import os
import re
import shutil
import socket
import struct
import threading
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
from lab.frames import Endpoint, mac_bytes, sent_to
from lab.process import Process
from lab.stream import StreamLink
from lab.wire import Wire

SOURCES = Path(os.environ.get("CNA_FIRMWARE_ROOT") or CHECKOUT)
MAC, IP = "02:43:4e:41:00:02", "192.0.2.2"
LINUX_MAC = "02:43:4e:41:00:01"
GATEWAY, ATTACKER = "192.0.2.254", "192.0.2.66"
PASS_TIME, JUMP_CLOCK, FLAP_LINK, GIVE_SECRETS, STALL_SENDING = range(5)
START_UPDATES, CHECK_UPLOAD, SEND_MESSAGE, TAKE_MESSAGE, RESTART, RESET = range(5, 11)
PROBE = 11
SLOT_SIZE, KEPT_SIZE, MESSAGE_MAX, MACHINE_SIZE = 16 << 10, 2048, 1024, 1 << 20
ORIGIN_NONE, ORIGIN_DEVELOPMENT, ORIGIN_FUSES, ORIGIN_CAAM = range(4)
QUARANTINES = None, "requested", "after_reset", "at_boot", "for_store"
PEER = struct.Struct("=I6s2x")
MAILBOX = struct.Struct(f"=Q{MESSAGE_MAX}s")
REPORT = struct.Struct(f"=3I4x{16 * PEER.size}s2Q6IQ{MESSAGE_MAX}s")


class Chip(ctypes.Structure):
    """struct chip."""

    _fields_ = (
        ("serial", ctypes.c_uint64),
        ("_rtc_seconds", ctypes.c_uint64),
        ("origin", ctypes.c_uint32),
        ("boot_cause", ctypes.c_uint32),
        ("note", ctypes.c_uint32),
        ("has_entropy", ctypes.c_uint32),
        ("linux_mac", ctypes.c_uint8 * 6),
        ("obstacle", ctypes.c_uint16),
        ("rtc_at_boot_us", ctypes.c_uint64),
        ("kept_flags", ctypes.c_uint32),
        ("snvs_fails", ctypes.c_uint32),
        ("rpmb_key", ctypes.c_uint8 * 32),
        ("mac", ctypes.c_uint8 * 6),
    )


class Machine(ctypes.Structure):
    """The start of struct machine."""

    _fields_ = (
        ("kept", ctypes.c_uint8 * KEPT_SIZE),
        ("manifest", ctypes.c_uint8 * SLOT_SIZE),
        ("chip", Chip),
        ("_padding", ctypes.c_uint8 * (2048 - ctypes.sizeof(Chip))),
        ("lasting", ctypes.c_uint8 * (256 << 10)),
    )


def limit(name):
    """A count from agent_limits.h."""
    text = (SOURCES / "apps/agent/port/agent_limits.h").read_text()
    return int(re.search(rf"#define {name}\s+(\d+)", text)[1])


@cache
def programs():
    upstream = {"lwip": source_tree(pins.LWIP), "mbedtls": source_tree(pins.MBED_TLS)}
    ours = {
        "service": SOURCES / "apps/agent",
        "interface": SOURCES / "services/include",
        "sdk": SOURCES / "sdk",
        "lifecycle": SOURCES / "services/lifecycle",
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
            for name in "agent", "store":
                shutil.copy(tree / "out" / name, step.out)

    return cached("agent-host", [*ours.values(), *upstream.values()], produce)


@cache
def usual_properties():
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, IP)
    return manifest.properties(cna_config.load(CHECKOUT / "cna.toml")) | {
        "agent.store": 0,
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
    `chip` sets fields of Chip. store_rig.Device is a rig with a store.
    """

    program = "agent"

    def __init__(
        self,
        changes=None,
        root_secret=provisioning.ROOT_SECRET,
        boot_count=1,
        kept=bytes(KEPT_SIZE),
        chip=None,
    ):
        cable, far_cable = socket.socketpair()
        self._control, far_control = socket.socketpair()
        self._control.settimeout(60)
        self._commanding = threading.RLock()
        self._cleanup = ExitStack()
        with io.FileIO(os.memfd_create("machine"), "r+") as memory:
            memory.truncate(MACHINE_SIZE)
            self.machine = Machine.from_buffer(mmap.mmap(memory.fileno(), 0))
            self.machine.kept[:] = kept
            self.chip = self.machine.chip
            self.chip.origin = ORIGIN_FUSES
            self.chip.mac[:] = mac_bytes(MAC)
            self.chip.linux_mac[:] = mac_bytes(LINUX_MAC)
            for name, value in (chip or {}).items():
                setattr(self.chip, name, value)
            self.flash(usual_properties() | (changes or {}))
            self.trusted = Endpoint(bytes(self.chip.mac).hex(":"), IP)
            far = [far_cable, far_control, memory]
            program = programs() / self.program
            self._process = Process([program, *(str(s.fileno()) for s in far)], far)
        self.wire = Wire(self._explain)
        self.wire.plug(StreamLink(cable))
        self._cleanup.callback(self._process.close)
        self._cleanup.callback(self._control.close)
        self._cleanup.callback(self.wire.unplug)
        if root_secret:
            self.give_secrets(root_secret, boot_count)

    def flash(self, properties):
        """The manifest of the next life."""
        self.properties = properties
        self.vlan = properties["agent.vlan"]
        self.machine.manifest[:] = manifest.pack(properties).ljust(SLOT_SIZE, b"\0")
        self.chip.mac[:] = properties["trusted.mac"] or self.chip.mac
        self.chip.linux_mac[:] = properties["linux.mac"] or self.chip.linux_mac

    @property
    def kept(self):
        self.settle()
        return bytes(self.machine.kept)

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

    def send_message(self, message):
        """As Linux would. False if the agent has not taken the last one."""
        return not self.command(SEND_MESSAGE, message=message).refused

    def take_message(self):
        """Empty if there is none."""
        return self.command(TAKE_MESSAGE).message

    def command(self, operation, value=0, secrets=secrets_spec.NOTHING, message=b""):
        packed = secrets_spec.SECRETS.pack(*secrets)
        packed += MAILBOX.pack(len(message), message)
        try:
            with self._commanding:
                self._control.sendall(struct.pack("=2Q", operation, value) + packed)
                answer = REPORT.unpack(self._control.recv(REPORT.size))
        except (struct.error, ConnectionError) as error:
            raise self._explain(error) from None
        ip, resets, crc32, table, now_us, wanted_us, quarantine, *rest = answer
        *rest, length, message = rest
        peers = {
            (str(ipaddress.IPv4Address(peer)), mac.hex(":") if any(mac) else None)
            for peer, mac in PEER.iter_unpack(table)
            if peer or any(mac)
        }
        ip, reason = str(ipaddress.IPv4Address(ip)), QUARANTINES[quarantine]
        times = now_us, wanted_us
        return Report(ip, resets, crc32, peers, *times, reason, *rest, message[:length])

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
    now_us: int
    wanted_us: int  # when the agent wants its next run
    quarantine: str | None  # the monitor's reason, one of QUARANTINES
    rules_lost: int
    rule_count: int
    update_state: int
    update_request: int  # the last one
    refused: int  # as of the last SEND_MESSAGE
    message: bytes  # as of the last TAKE_MESSAGE or PROBE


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
