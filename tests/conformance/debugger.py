# SPDX-License-Identifier: BSD-3-Clause
"""Holds the emulated board at its reset, and reaches it through QEMU's GDB stub."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

TIMEOUT = 120
ANSWER = re.compile(rb"\$([^#]*)#..")


class Debugger:
    def __enter__(self):
        self._folder = TemporaryDirectory()
        self._path = Path(self._folder.name, "gdb")
        self.qemu_args = ["-S", "-gdb", f"unix:{self._path},server=on,wait=off"]
        return self

    def __exit__(self, *exception):
        self._folder.cleanup()

    def run_to_smc(self, bl31_elf, function):
        """The board stays stopped afterwards."""
        symbols = subprocess.check_output(["nm", bl31_elf], text=True)
        handler = re.search(r"^(\w+) t mx8_sip_handler$", symbols, re.MULTILINE)[1]
        with self._connected() as stub:
            x0 = None
            while x0 != function:
                # Step off the last stop, set a breakpoint, continue, and clear it.
                for command in ("s", f"Z1,{handler},4", "c", f"z1,{handler},4"):
                    _ask(stub, command)
                registers = bytes.fromhex(_ask(stub, "g"))
                x0 = int.from_bytes(registers[:8], "little")

    def run_to(self, address):
        """The board stays stopped afterwards."""
        with self._connected() as stub:
            if int.from_bytes(bytes.fromhex(_ask(stub, "p20")), "little") != address:
                for command in (f"Z1,{address:x},4", "c", f"z1,{address:x},4"):
                    _ask(stub, command)

    def read(self, addresses, size=4):
        """The value at each physical address. The board stays stopped afterwards."""
        with self._connected() as stub:
            assert _ask(stub, "Qqemu.PhyMemMode:1") == "OK"
            answers = {at: _ask(stub, f"m{at:x},{size}") for at in addresses}
        return {
            at: int.from_bytes(bytes.fromhex(answer), "little")
            for at, answer in answers.items()
        }

    def write_words(self, writes):
        """Each is (physical address, value). The board stays stopped afterwards."""
        with self._connected() as stub:
            assert _ask(stub, "Qqemu.PhyMemMode:1") == "OK"
            for address, value in writes:
                word = value.to_bytes(4, "little").hex()
                assert _ask(stub, f"M{address:x},4:{word}") == "OK"

    @contextmanager
    def _connected(self):
        with socket.socket(socket.AF_UNIX) as stub:
            stub.settimeout(TIMEOUT)
            stub.connect(str(self._path))
            yield stub


def _ask(stub, command):
    stub.sendall(f"+${command}#{sum(command.encode()) % 256:02x}".encode())
    received = b""
    while not (answer := ANSWER.search(received)):
        more = stub.recv(4096)
        assert more, f"QEMU hung up after {received}"
        received += more
    return answer[1].decode()
