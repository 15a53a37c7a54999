# SPDX-License-Identifier: BSD-3-Clause
"""`make lab`'s variables, and the combinations of them that cannot be obeyed."""

import argparse
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from build.service import AGENT, LINKED, find
from lab.errors import LabError
from lab.part import MAX_SERIAL, Part

BUSYBOX, DEBIAN = "busybox", "debian"
SSH_PORT, HTTP_PORT = 22, 80

_FILES = ("kernel", "dtb", "initramfs", "rootfs", "fit", "key", "ca", "config")
_WORDS = ("dir", "service", "system", "bootargs", "tap", "forward", "serial")
_SWITCHES = ("updates", "firmware_updates", "spl", "closed", "fleet")
_PARTS_OF_A_FIT = ("kernel", "dtb", "initramfs", "bootargs", "key", "security_version")
_MAX_FORWARDS = 32


@dataclass(frozen=True)
class Options:
    """Each is named as its variable is, and is None if that is not given."""

    dir: Path
    config: Path | None
    service: str
    system: str | None
    kernel: Path | None
    dtb: Path | None
    initramfs: Path | None
    rootfs: Path | None
    bootargs: str | None
    fit: Path | None
    updates: bool | None
    key: Path | None
    security_version: int | None
    ca: Path | None
    cores: int
    tap: str | None
    forward: tuple[int, ...] | None
    part: Part = field(default_factory=Part)
    fleet: bool = False
    firmware_updates: bool | None = None
    spl: bool | None = None

    @property
    def is_users_system(self) -> bool:
        """Whether the first program that Linux runs is not ours."""
        other_init = re.search(r"(^|\s)rdinit=(?!/init(\s|$))", self.bootargs or "")
        return bool(self.kernel or self.initramfs or self.fit or other_init)

    @property
    def forwarded_ports(self) -> tuple[int, ...]:
        if self.forward is not None:
            return self.forward
        has_servers = self.system == DEBIAN or self.is_users_system
        return (SSH_PORT, HTTP_PORT) if has_servers and not self.tap else ()

    def first_given(self, *names: str) -> str | None:
        """The variable of the first of these that is given."""
        return next((n.upper() for n in names if getattr(self, n) is not None), None)


def add_to(parser: argparse.ArgumentParser) -> None:
    for name in _FILES:
        parser.add_argument(f"--{name}", type=_file)
    for name in (*_WORDS, *_SWITCHES, "security_version", "cores"):
        parser.add_argument(f"--{name.replace('_', '-')}")


def checked(given: argparse.Namespace) -> Options:
    if not given.dir:
        raise LabError("name a folder for the board's sockets: make lab DIR=folder")
    if given.system not in (None, BUSYBOX, DEBIAN):
        raise LabError(f"SYSTEM is {BUSYBOX} or {DEBIAN}, not {given.system!r}")
    for name in _SWITCHES:
        if (value := getattr(given, name)) not in (None, "0", "1"):
            raise LabError(f"{name.upper()} is 0 or 1, not {value!r}")
    if given.cores not in (None, "1", "2", "3", "4"):
        raise LabError(f"CORES is from 1 to 4, not {given.cores!r}")
    if given.firmware_updates == "1":
        _check_firmware_updates(given)
    updates = "1" if given.firmware_updates == "1" else given.updates
    needs_agent = "1" in (updates, given.fleet) or given.key or given.ca
    options = Options(
        **{name: getattr(given, name) for name in _FILES},
        dir=Path(given.dir),
        service=given.service or (AGENT if needs_agent else LINKED),
        system=given.system,
        bootargs=given.bootargs,
        updates=_switch(updates),
        firmware_updates=_switch(given.firmware_updates),
        spl=_switch(given.spl),
        security_version=_security_version(given.security_version),
        cores=int(given.cores or 4),
        tap=given.tap,
        forward=None if given.forward is None else _ports(given.forward),
        part=Part((given.closed or given.fleet) == "1", _serial(given.serial)),
        fleet=given.fleet == "1",
    )
    find(options.service)
    _check_service(options)
    _check_system(options)
    return options


def _check_firmware_updates(given: argparse.Namespace) -> None:
    if given.service not in (None, AGENT):
        raise LabError(
            f"FIRMWARE_UPDATES=1 needs SERVICE={AGENT}: no other takes a firmware"
        )
    if given.updates == "0":
        raise LabError("FIRMWARE_UPDATES=1 needs the hold, so leave out UPDATES=0")
    if given.spl == "0":
        raise LabError("FIRMWARE_UPDATES=1 needs the real SPL, so leave out SPL=0")


def _switch(text: str | None) -> bool | None:
    return None if text is None else text == "1"


def _file(name: str) -> Path:
    return Path(name).expanduser() if name.startswith("~/") else Path(name)


def _security_version(text: str | None) -> int | None:
    if text is None:
        return None
    if not re.fullmatch("[0-9]{1,10}", text) or int(text) >> 32:
        raise LabError(f"SECURITY_VERSION is from 0 to {2**32 - 1}, not {text!r}")
    return int(text)


def _serial(text: str | None) -> int:
    if text is None:
        return Part().serial
    if not re.fullmatch("[0-9]{1,10}", text) or int(text) > MAX_SERIAL:
        raise LabError(f"SERIAL is from 0 to {MAX_SERIAL}, not {text!r}")
    return int(text)


def _ports(text: str) -> tuple[int, ...]:
    words = text.replace(",", " ").split()
    for word in words:
        if not re.fullmatch("[0-9]{1,5}", word) or not 0 < int(word) < 1 << 16:
            raise LabError(f"FORWARD lists TCP ports of Linux's, and {word!r} is none")
    if len(words) > _MAX_FORWARDS:
        raise LabError(f"FORWARD takes {_MAX_FORWARDS} ports. For more, use TAP.")
    return tuple(dict.fromkeys(map(int, words)))


def _check_service(options: Options) -> None:
    if options.ca and options.service != AGENT:
        raise LabError(f"CA needs SERVICE={AGENT}: no other service is given a CA")
    if options.fleet and options.service != AGENT:
        raise LabError(f"FLEET=1 needs SERVICE={AGENT}: no other service is enrolled")
    if options.ca and (options.fleet or options.part.closed):
        raise LabError(
            "CA would certify an emulated part's own key, which is public, so it "
            "does not go with CLOSED=1 or FLEET=1. To admit your operators, set "
            "agent.operator_ca in CONFIG."
        )
    signing = options.first_given("key", "security_version")
    if options.service == LINKED and (options.updates or signing):
        raise LabError(
            f"{signing or 'UPDATES=1'} needs a sandboxed SERVICE, such as {AGENT}: "
            f"with {LINKED}, the firmware checks no signature and takes no update"
        )
    if options.updates is False and signing:
        raise LabError(f"with UPDATES=0 nothing is signed, so leave out {signing}")


def _check_system(options: Options) -> None:
    if options.system and (part := options.first_given("fit", "kernel", "initramfs")):
        raise LabError(f"SYSTEM={options.system} has its own Linux: leave out {part}")
    if options.system == DEBIAN and options.rootfs:
        raise LabError(f"SYSTEM={DEBIAN} has its own root: leave out ROOTFS")
    if options.fit and (part := options.first_given(*_PARTS_OF_A_FIT)):
        raise LabError(f"FIT is all of slot A, so leave out {part}")
    if options.kernel and not (options.initramfs or options.rootfs):
        raise LabError(
            "KERNEL needs INITRAMFS or ROOTFS: the lab's initramfs is for its kernel"
        )

    has_compiled_tree = options.dtb and options.dtb.suffix != ".dts"
    has_own_tree = has_compiled_tree or (options.system == DEBIAN and not options.dtb)
    has_own_kernel = options.kernel or options.system == DEBIAN
    if options.fit or (has_own_kernel and has_own_tree):
        for name in ("LINUX", "LINUX_SRC"):
            if os.environ.get(f"CNA_{name}"):
                raise LabError(
                    f"{name} chooses the lab's kernel, "
                    "and this board uses nothing of that: leave it out"
                )
