# SPDX-License-Identifier: BSD-3-Clause
"""The nitrogen8m machine with no software: a test plays the CPU and the clock."""

import socket
import subprocess
from contextlib import ExitStack

from build.qemu import qemu
from build.step import CROSS_COMPILE
from lab.errors import BoardDied
from lab.process import Process
from lab.qmp import Qmp

TIMEOUT = 60


def assemble(source, folder, *macros):
    """The file of a bare program, for a test that needs a running core."""
    for command in (
        [f"{CROSS_COMPILE}gcc", "-c", *macros, source, "-o", "program.o"],
        [f"{CROSS_COMPILE}objcopy", "-Obinary", "program.o", "program.bin"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder / "program.bin"


class QtestMachine:
    """Speaks QEMU's qtest protocol. `cable` is the far end of ENET's cable."""

    def __init__(self, *arguments, accel="qtest"):
        self._cleanup = ExitStack()
        pairs = [socket.socketpair() for _ in range(3)]
        self._qtest, monitor, self.cable = (near for near, _ in pairs)
        qtest_fd, monitor_fd, cable_fd = (far.fileno() for _, far in pairs)
        for near, _ in pairs:
            self._cleanup.enter_context(near).settimeout(TIMEOUT)
        command = [
            *(str(qemu()), "-nodefaults", "-display", "none"),
            *("-machine", "nitrogen8m", "-accel", accel),
            *("-chardev", f"socket,id=qtest,fd={qtest_fd}"),
            *("-object", "qtest,id=server,chardev=qtest,log=none"),
            *("-chardev", f"socket,id=qmp,fd={monitor_fd}"),
            *("-mon", "chardev=qmp,mode=control"),
            *("-nic", f"socket,fd={cable_fd}"),
            *arguments,
        ]
        self.process = Process(command, [far for _, far in pairs])
        self._cleanup.callback(self.process.close)
        self._replies = self._cleanup.enter_context(self._qtest.makefile("r"))
        self._qmp = Qmp(monitor, self._explain)
        self._cleanup.callback(self._qmp.close)
        # The lines that are high, once irq_intercept_out has been sent.
        self.irqs = set()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def command(self, text):
        """Send one command, and return the words after "OK"."""
        self._qtest.sendall(f"{text}\n".encode())
        for line in self._replies:
            kind, *words = line.split()
            if kind != "IRQ":
                assert kind == "OK", f"{text}: {line}"
                return words
            change = self.irqs.add if words[0] == "raise" else self.irqs.discard
            change(int(words[1]))
        raise self._explain(None)

    def readl(self, address):
        return int(self.command(f"readl {address:#x}")[0], 16)

    def writel(self, address, value):
        self.command(f"writel {address:#x} {value:#x}")

    def read(self, address, size):
        return bytes.fromhex(self.command(f"read {address:#x} {size}")[0][2:])

    def write(self, address, data):
        self.command(f"write {address:#x} {len(data)} 0x{data.hex()}")

    def step(self, nanoseconds):
        self.command(f"clock_step {nanoseconds}")

    def qmp(self, command, /, **arguments):
        return self._qmp.execute(command, arguments)

    def get(self, path, name):
        return self.qmp("qom-get", path=path, property=name)

    def set(self, path, name, value):
        self.qmp("qom-set", path=path, property=name, value=value)

    def _explain(self, error):
        return BoardDied(f"QEMU {self.process.obituary()}")
