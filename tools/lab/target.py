# SPDX-License-Identifier: BSD-3-Clause
"""What tests ask for: a booted board, emulated or real, and its wire."""

import re
from abc import ABC, abstractmethod
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self

from build.service import LINKED
from cna.config import Config
from lab.console import Console
from lab.errors import BoardDied, KernelPanic, MissingFeature, Timeout
from lab.part import Part
from lab.peer import DEFAULT_TIMEOUT, Peer
from lab.segment import Segment
from lab.shell import KERNEL_MESSAGE, PANIC, Job, Result, Shell
from lab.tcp_host import Served, TcpHost
from lab.wire import Wire

MODES = ("cna", "native", "stock")
FEATURES = {
    "lab": "the emulated board and its switches",
    "reset": "a way to reset a dead board (--reset-command)",
}
BOOT_TIMEOUT = 120.0
# A distribution starts many more programs than BusyBox does.
LONG_BOOT_TIMEOUT = 600.0

_SHELL_READY = "lab: shell ready"
_STOPPING_CORES = "SMP: stopping secondary CPUs"
_LAST_LINE_SECONDS = 10
_END_OF_PANIC = r"---\[ end Kernel panic.*"
_DELIBERATE_PANIC = re.compile(rf"sysrq: Trigger a crash(?s:.*?)(?:{_END_OF_PANIC}|\Z)")
_KERNEL_WARNING = re.compile(
    r"WARNING:|BUG:|Oops|Internal error|SError|Kernel panic -|rcu.*stall"
    r"|NETDEV WATCHDOG|nobody cared|hw csum failure|MDIO \w+ timeout"
)


class Target(ABC):
    features: frozenset[str]
    service: str | Path = LINKED
    boot_timeout = BOOT_TIMEOUT

    def __init__(
        self,
        config: Config,
        mode: str,
        has_driver: bool = True,
        part: Part | None = None,
    ) -> None:
        self.config = config
        self.mode = mode
        self.has_driver = has_driver
        self.segment = Segment.of(config, part)
        self.linux = self.segment.linux
        self.trusted = self.segment.trusted
        self.host = self.segment.host
        self.echo_port = config.trusted.echo_port
        self.console = Console(self._explain)
        self.wire = Wire(self._explain)
        self.peer = Peer(self.wire, self.host, self.trusted, self.echo_port)
        self._shell = Shell(self.console)
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    @abstractmethod
    def reset(self) -> None:
        """Press the reset button."""

    @abstractmethod
    def _trigger_panic(self) -> None:
        """See crash()."""

    @abstractmethod
    def _explain(self, error: OSError) -> BoardDied:
        """Say why the console or the wire broke."""

    def require(self, feature: str) -> None:
        if feature not in self.features:
            raise MissingFeature(f"needs {FEATURES[feature]}")

    def run(self, command: str, timeout: float = 30, check: bool = True) -> Result:
        return self._shell.run(command, timeout, check)

    def start(self, command: str) -> Job:
        return Job(self._shell, command)

    def put(self, path: str, content: bytes) -> None:
        self._shell.put(path, content)

    def wait_listening(self, protocol: str, port: int, timeout: float = 30) -> None:
        """Wait until a program on the board has bound a "tcp" or "udp" port."""
        state = {"tcp": "0A", "udp": "07"}[protocol]
        tables = f"/proc/net/{protocol} /proc/net/{protocol}6"
        bound = f":{port:04X} 0*:0000 {state}"
        self.run(f"until grep -q '{bound}' {tables}; do usleep 10000; done", timeout)

    def tcp_host(self, *ports: int, serves: Served = ()) -> closing[TcpHost]:
        return closing(TcpHost(self.wire, self.segment, ports, serves))

    def crash(self) -> None:
        """Make Linux panic, in such a way that it handles no more frames.

        The core that panics goes on taking interrupts. If the NIC's is among
        them, a plain panic leaves Linux polling the NIC and answering pings.
        """
        self.require("reset")
        start = self.console.mark()
        self._trigger_panic()
        self.console.expect(f"{_STOPPING_CORES}|{_END_OF_PANIC}", BOOT_TIMEOUT, start)
        # A core that is printing spins for ever, with its interrupts masked, on the
        # UART's lock, which SysRq holds. It is as good as stopped, but Linux gives
        # it a million delays before the last line, which take the emulator minutes.
        with suppress(Timeout):
            self.console.expect(_END_OF_PANIC, _LAST_LINE_SECONDS, start)

    def reboot(self) -> None:
        start = self.console.mark()
        self.reset()
        self.wait_ready(since=start)

    def reboot_from_linux(self) -> None:
        start = self.console.mark()
        self.console.send("reboot -f")
        self.wait_ready(since=start)

    def wait_shell(self, since: int = 0) -> None:
        seen = self.console.expect(
            rf"{_SHELL_READY}|{_END_OF_PANIC}", self.boot_timeout, since
        )
        if seen[0] != _SHELL_READY:
            raise KernelPanic(f"Linux did not boot:\n{self.console.tail(40)}")

    def wait_ready(self, since: int = 0) -> None:
        """Wait for the shell of a boot that began at `since`, and for the network."""
        self.wait_shell(since)
        self.wait_reachable()

    def wait_reachable(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        if self.has_driver:
            self.peer.ping(self.linux, timeout=timeout)
        if self.mode == "cna":
            self.peer.echo(timeout=timeout)

    def assert_linux_answers(self) -> None:
        self.peer.ping(self.linux)

    def assert_trusted_answers(self) -> None:
        self.peer.echo()

    def restore(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Undo what a test did to Linux, or raise LabError."""
        self.run("lab-restore", timeout)
        self.wait_reachable(timeout)

    def has_panicked(self, since: int) -> bool:
        """Whether Linux panicked after `since`, and has not booted again."""
        text = self.console.text(since)
        return text.rfind(PANIC) > text.rfind(_SHELL_READY)

    def kernel_warnings(self, since: int = 0) -> list[str]:
        """Signs of trouble on the console, but for a panic that was asked for."""
        text = _DELIBERATE_PANIC.sub("", self.console.text(since))
        return [m for m in KERNEL_MESSAGE.findall(text) if _KERNEL_WARNING.search(m)]
