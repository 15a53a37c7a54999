# SPDX-License-Identifier: BSD-3-Clause
"""A real board, reached through a network interface and a serial port."""

import errno
import posixpath
import shlex
import socket
import subprocess

import serial
from scapy.arch.linux import L2Socket

from cna.config import Config
from cna.config.values import DEVICE
from lab.errors import BoardDied, LabError
from lab.extra_files import Files, contents
from lab.target import Target

BAUD_RATE = 115200
_BUFFER_BYTES = 4 << 20


class InterfaceLink:
    """The raw frames of a network interface. It needs CAP_NET_RAW."""

    def __init__(self, interface: str) -> None:
        # scapy's socket puts back the VLAN tag that the host's kernel removes.
        self._socket = L2Socket(iface=interface, promisc=True)
        # scapy's own buffer overflows on one ring's worth of frames.
        self._socket.ins.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, frames: list[bytes]) -> None:
        for frame in frames:
            try:
                self._socket.ins.send(frame)
            except OSError as error:
                # A full queue or a link that is down loses frames, as a wire does.
                if error.errno != errno.ENOBUFS:
                    raise

    def receive(self) -> list[bytes]:
        _, frame, _ = self._socket.recv_raw()
        return [frame] if frame else []

    def close(self) -> None:
        self._socket.close()


class HardwareBoard(Target):
    """A board that runs the lab's initramfs. `reset_command` presses its button."""

    def __init__(
        self,
        interface: str,
        serial_port: str,
        config: Config,
        *,
        mode: str = "cna",
        reset_command: str | None = None,
        files: Files | None = None,
    ) -> None:
        if DEVICE in (config.trusted.mac, config.linux.mac):
            raise LabError(
                f'the lab cannot know what "{DEVICE}" is on this chip: give it a '
                "configuration with the board's two MAC addresses"
            )
        super().__init__(config, mode)
        self.features = frozenset({"reset"} if reset_command else ())
        self._reset_command = reset_command
        self._files = contents(files)
        try:
            self._connect(interface, serial_port)
            # A new login shell says that it is ready, as after a boot.
            self.console.send("exit")
            self.wait_ready()
        except BaseException:
            self.close()
            raise

    def reset(self) -> None:
        if self._reset_command is None:
            self.console.send("reboot -f")
            return
        try:
            subprocess.run(shlex.split(self._reset_command), check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise LabError(f"the reset command failed: {error}") from None

    def wait_shell(self, since: int = 0) -> None:
        super().wait_shell(since)
        for path, content in self._files.items():
            self.run(f"mkdir -p {shlex.quote(posixpath.dirname(path))}")
            self.put(path, content)
            self.run(f"chmod +x {shlex.quote(path)}")

    def _connect(self, interface: str, serial_port: str) -> None:
        try:
            port = serial.Serial(serial_port, BAUD_RATE, exclusive=True)
        except serial.SerialException as error:
            raise LabError(f"cannot use the serial port: {error}") from None
        self._cleanup.callback(port.close)
        self.console.plug(port.fileno())
        self._cleanup.callback(self.console.unplug)
        try:
            self.wire.plug(InterfaceLink(interface))
        except (OSError, ValueError) as error:
            raise LabError(f"cannot use the interface {interface}: {error}") from None
        self._cleanup.callback(self.wire.unplug)
        self._cleanup.enter_context(self.peer.answering_arp())

    def _trigger_panic(self) -> None:
        # Not every serial port can send a break. Interrupts go to the first core.
        self.console.send("taskset -c 3 sh -c 'echo c > /proc/sysrq-trigger'")

    def _explain(self, error: OSError) -> BoardDied:
        return BoardDied(f"the connection to the board broke: {error}")
