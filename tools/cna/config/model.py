# SPDX-License-Identifier: BSD-3-Clause
"""A validated configuration. Its attributes are named as in cna.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network
from typing import Literal, Self

from cna.config.errors import ConfigError
from cna.config.schema import Settings, validate
from cna.config.values import DEVICE

MIB = 1 << 20
DRAM_BASE = 0x4000_0000
DRAM_SIZE = 2048 * MIB
QUEUE_SLOT_KIB = 2
AGENT_SECURE_MIB = 8
DEFAULT_LAB_ADDRESS = "192.0.2.1"


@dataclass(frozen=True)
class Trusted:
    """With shared addressing, `mac` and `ip` are Linux's.

    With DHCP, `ip` is only what the lab leases to the service. Here and in `Linux`,
    `mac` may be "device": see device_macs.py.
    """

    addressing: Literal["own", "shared"]
    mac: str
    ip: str
    echo_port: int


@dataclass(frozen=True)
class Linux:
    mac: str
    ip: str
    allow_link_control: bool
    strict_host: bool = False
    devices: bool = False


@dataclass(frozen=True)
class Lockdown:
    pads: bool = False
    peers: bool = False
    plls: bool = False
    power: bool = False
    watchdog_seconds: int = 0
    caam: bool = False


@dataclass(frozen=True)
class Timer:
    min_hz: int
    max_hz: int


@dataclass(frozen=True)
class Transmit:
    trusted_share_percent: int


@dataclass(frozen=True)
class Memory:
    secure_mib: int
    queue_kib: int


@dataclass(frozen=True)
class Echo:
    benchmark: bool


@dataclass(frozen=True)
class Service:
    cpu_percent: int
    on_failure: Literal["hold", "pass"]


@dataclass(frozen=True)
class Firewall:
    quarantine_at_boot: bool


@dataclass(frozen=True)
class Agent:
    """The certificates are DER, and empty if no file is named."""

    dhcp: bool
    prefix_length: int
    gateway: str | None
    vlan: int | None
    https_port: int
    operator_ca: tuple[bytes, ...] = field(repr=False)
    certificate: bytes = field(repr=False)
    development_key: bool
    store: bool = False

    @property
    def has_store(self) -> bool:
        """The RPMB takes one key for life, so it never gets a public one."""
        return self.store and not self.development_key


@dataclass(frozen=True)
class Update:
    """The keys are PEM. There are none if no file is named."""

    public_key: tuple[bytes, ...] = field(repr=False)
    board: str
    trial_seconds: int
    lease_seconds: int
    firmware_key: tuple[bytes, ...] = field(default=(), repr=False)

    @property
    def enabled(self) -> bool:
        return bool(self.public_key)


@dataclass(frozen=True)
class Lab:
    host_ip: str
    prefix_length: int


@dataclass(frozen=True)
class Config:
    trusted: Trusted
    linux: Linux
    timer: Timer
    transmit: Transmit
    memory: Memory
    echo: Echo
    service: Service
    firewall: Firewall
    agent: Agent
    update: Update
    lab: Lab
    file: str = field(compare=False)
    given: Mapping[str, object] = field(compare=False, repr=False)
    lockdown: Lockdown = Lockdown()

    @classmethod
    def from_settings(cls, file: str, given: Mapping[str, object]) -> Self:
        """Validate dotted keys and their values. Errors will name `file`."""
        settings = validate(file, given)
        if settings["trusted.addressing"] == "shared":
            settings["trusted.mac"] = settings["linux.mac"]
            settings["trusted.ip"] = settings["linux.ip"]
        _choose_lab_addresses(settings)
        return cls(
            trusted=Trusted(**_section(settings, "trusted.")),
            linux=Linux(**_section(settings, "linux.")),
            lockdown=Lockdown(**_section(settings, "lockdown.")),
            timer=Timer(**_section(settings, "timer.")),
            transmit=Transmit(**_section(settings, "transmit.")),
            memory=Memory(**_section(settings, "memory.")),
            echo=Echo(**_section(settings, "echo.")),
            service=Service(**_section(settings, "service.")),
            firewall=Firewall(**_section(settings, "firewall.")),
            agent=Agent(**_section(settings, "agent.")),
            update=Update(**_section(settings, "update.")),
            lab=Lab(**_section(settings, "lab.")),
            file=file,
            given=dict(given),
        )

    def derive(self, overrides: Mapping[str, object]) -> Self:
        """A validated copy with some keys changed: {"timer.max_hz": 1000}."""
        return self.from_settings(self.file, {**self.given, **overrides})

    @property
    def secure_size(self) -> int:
        return self.memory.secure_mib * MIB

    @property
    def secure_base(self) -> int:
        return DRAM_BASE + DRAM_SIZE - self.secure_size

    @property
    def queue_slots(self) -> int:
        return self.memory.queue_kib // QUEUE_SLOT_KIB

    def unfit_to_ship(self) -> list[str]:
        """The keys that are on, though they are only for evaluation."""
        keys = {
            "echo.benchmark": self.echo.benchmark,
            "agent.development_key": self.agent.development_key,
        }
        return [key for key, is_on in keys.items() if is_on]

    def check_agent(self) -> None:
        """Raise ConfigError unless the agent can work with these settings."""
        problems = []
        subnet = IPv4Network((self.trusted.ip, self.agent.prefix_length), strict=False)
        is_host = subnet[0] < IPv4Address(self.trusted.ip) < subnet[-1]
        if self.trusted.addressing != "own":
            problems.append('trusted.addressing: the agent needs "own"')
        elif not (is_host or self.agent.dhcp):
            problems.append(
                f"trusted.ip: {self.trusted.ip} is not a host in {subnet}. "
                "Check agent.prefix_length."
            )
        if not self.agent.operator_ca:
            problems.append("agent.operator_ca: is missing. `cna ca create` makes one.")
        if not (self.agent.certificate or self.agent.has_store):
            remedy = (
                "The development key has no store, so the device cannot be enrolled."
                if self.agent.development_key
                else "Or set agent.store = true, and enrol the device."
            )
            problems.append(
                f"agent.certificate: is missing. `cna ca device` makes one. {remedy}"
            )
        is_fleet = self.trusted.mac == DEVICE and not self.agent.certificate
        if is_fleet and not self.agent.dhcp:
            problems.append(
                "agent.dhcp: must be true, or every device of this image would have "
                f"{self.trusted.ip}. Enrolment can give each a fixed address."
            )
        if self.memory.secure_mib < AGENT_SECURE_MIB:
            problems.append(
                f"memory.secure_mib: the agent needs {AGENT_SECURE_MIB} or more, "
                f"not {self.memory.secure_mib}"
            )
        if problems:
            raise ConfigError(self.file, *problems)

    def check_echo(self) -> None:
        """Raise ConfigError unless the echo service would have an address."""
        if self.agent.dhcp:
            raise ConfigError(
                self.file,
                "agent.dhcp: the echo service has no DHCP client. "
                "Set it to false, or build with SERVICE=agent.",
            )

    def check_lab(self) -> None:
        """Raise ConfigError unless the addresses suit the lab's one segment.

        Loading leaves this out: a device's firmware does not depend on it.
        """
        subnet = IPv4Network((self.trusted.ip, self.lab.prefix_length), strict=False)
        hosts = {"linux.ip": self.linux.ip, "lab.host_ip": self.lab.host_ip}
        if self.trusted.addressing == "own":
            hosts["trusted.ip"] = self.trusted.ip
        problems = [
            f"{key}: {ip} is not a host in {subnet}, the lab's subnet, which follows "
            "from the trusted address and lab.prefix_length"
            for key, ip in hosts.items()
            if not subnet[0] < IPv4Address(ip) < subnet[-1]
        ]
        if self.lab.host_ip in (self.linux.ip, self.trusted.ip):
            problems.append(f"lab.host_ip: the board already has {self.lab.host_ip}")
        if problems:
            raise ConfigError(self.file, *problems)


def _section(settings: Settings, prefix: str) -> Settings:
    return {
        name.removeprefix(prefix): value
        for name, value in settings.items()
        if name.startswith(prefix)
    }


def _choose_lab_addresses(settings: Settings) -> None:
    """Give free addresses to the hosts that only the lab cares about."""
    keys = ("trusted.ip", "linux.ip", "lab.host_ip")
    taken = [settings[key] for key in keys if settings[key]]
    network = ((*taken, DEFAULT_LAB_ADDRESS)[0], settings["lab.prefix_length"])
    hosts = map(str, IPv4Network(network, strict=False).hosts())
    free = (host for host in hosts if host not in taken)
    for key in keys:
        settings[key] = settings[key] or next(free)
