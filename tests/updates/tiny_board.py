# SPDX-License-Identifier: BSD-3-Clause
"""A board whose signed systems are a few sectors long, and boot at once."""

import random
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from rogue_driver import wait_until

from build import releases
from build.image import LAB_USER_AREA, layout
from build.image.fit import linux_fit
from cna.fit import Linux
from lab import lasting
from lab.errors import Timeout
from lab.target import BOOT_TIMEOUT

SOURCE = Path(__file__).with_name("tiny_system.S")
TREE = "/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; chosen {}; };"
# It brings an image to some 30 sectors.
FILLING_BYTES = 13 << 10
SLOT_HEAD_BYTES = 64 << 10
SLOTS = {"a": layout.SLOT_A, "b": layout.SLOT_B}

# The RPMB's blocks that are the agent's, whose writes U-Boot only carries.
STORE_BLOCKS = range(64, 364)
NO_STORE = {"agent.store": False}

BOOTED = r"tiny system (\d+)\n"
HOLDING = r"CNA: holding.*\n"
INSTALLED = r"CNA: installed.*\n"
POLL_SECONDS = 0.02


@cache
def tiny_image(version, conduct="idles"):
    """`conduct` is a label in tiny_system.S."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "tree.dts").write_text(TREE)
        for command in (
            ["aarch64-linux-gnu-gcc", "-c", f"-DCONDUCT={conduct}", SOURCE],
            ["aarch64-linux-gnu-objcopy", "-Obinary", "tiny_system.o", "Image"],
            ["dtc", "-o", "tree.dtb", "tree.dts"],
        ):
            subprocess.run(command, cwd=folder, check=True)
        with (folder / "Image").open("ab") as kernel:
            kernel.write(f"tiny system {version}\n\0".encode())
            kernel.write(random.Random(version).randbytes(FILLING_BYTES))
        linux = Linux(folder / "Image", folder / "tree.dtb", None, "")
        return linux_fit(linux, releases.release(version))


class PowerCut(Exception):
    pass


class TinyBoard:
    def __init__(self, new_board, conduct="idles", cores=1, **arguments):
        arguments.setdefault("service", "agent")
        self.board = new_board(
            updates=True,
            cores=cores,
            qemu_args=["-S"],
            wait=False,
            **arguments,
        )
        self.board.power_off()
        self.overwrite(
            layout.SLOT_A.offset, tiny_image(releases.FACTORY_VERSION, conduct)
        )
        self._seen = 0

    def power_on(self, **switches):
        self.board.power_off()
        self._seen = self.board.console.mark()
        self.board.power_on()
        for name, value in switches.items():
            self.board.set_switch("/machine", name.replace("_", "-"), value)
        self.board.qmp("cont")

    def expect(self, pattern):
        """The next such output, or PowerCut."""
        for _ in range(int(BOOT_TIMEOUT / POLL_SECONDS)):
            try:
                match = self.board.console.expect(pattern, POLL_SECONDS, self._seen)
            except Timeout:
                self._check_power()
            else:
                self._seen += match.end()
                return match
        raise Timeout(f"no {pattern!r}:\n{self.board.console.tail()}")

    def outcome(self):
        """The version that boots next, or "hold"."""
        version = self.expect(f"{BOOTED}|{HOLDING}")[1]
        return int(version) if version else "hold"

    def start(self, **switches):
        self.power_on(**switches)
        return self.outcome()

    def restart(self):
        self.board.reset()
        return self.outcome()

    def after(self, route):
        self.order(route)
        return self.outcome()

    def quarantined(self):
        return self.board.agent.wait()["quarantine"]["enabled"]

    def release(self):
        """The store would keep a hold's quarantine, and so hide a fallback's."""
        self.board.agent.release()
        if self.board.config.agent.has_store:
            wait_until(self.board.agent.status, lambda s: not s["store"]["unstored"])

    def update(self):
        return self.board.agent.wait()["update"]

    def order(self, route):
        self.board.agent.wait()
        self.board.agent.call("POST", f"/v1/{route}")

    def install(self, image):
        self.order("recover")
        self.expect(HOLDING)
        self.upload(image)

    def upload(self, image):
        self.send(image)
        self.expect(INSTALLED)

    def send(self, image, route="image"):
        self.board.agent.wait()
        head = f"PUT /v1/{route} HTTP/1.1\r\nHost: a\r\n"
        head += f"Content-Length: {len(image)}\r\n"
        with self.board.agent.connect() as connection:
            connection.sendall(f"{head}\r\n".encode() + image)
            answer = self._receive(connection)
        assert answer.startswith(b"HTTP/1.1 202"), answer

    def written(self):
        """What U-Boot has written for itself."""
        log = self.board.get_switch("/machine/emmc", "write-log").splitlines()
        carried = {f"rpmb {block} 1" for block in STORE_BLOCKS}
        return [line for line in log if line not in carried]

    def slot(self, name):
        return self.read(SLOTS[name].offset, SLOT_HEAD_BYTES)

    def save(self):
        """All that an update changes, with the power off."""
        self.board.power_off()
        emmc = self.board.emmc
        files = lasting.rpmb_file(emmc), lasting.ext_csd_file(emmc)
        # The firmware's slots lie before Linux's.
        places = {0: layout.SLOT_A.offset}
        places |= {slot.offset: SLOT_HEAD_BYTES for slot in SLOTS.values()}
        return (
            {offset: self.read(offset, size) for offset, size in places.items()},
            {file: file.read_bytes() if file.exists() else None for file in files},
        )

    def load(self, saved):
        self.board.power_off()
        places, files = saved
        for offset, content in places.items():
            self.overwrite(offset, content)
        for file, content in files.items():
            file.unlink(missing_ok=True)
            if content is not None:
                file.write_bytes(content)

    def _receive(self, connection):
        """U-Boot starts at an upload's last byte, so a cut can overtake the answer."""
        connection.settimeout(POLL_SECONDS)
        for _ in range(int(BOOT_TIMEOUT / POLL_SECONDS)):
            try:
                return connection.recv(4096)
            except TimeoutError:
                self._check_power()
        raise Timeout("the upload got no answer")

    def _check_power(self):
        if not self.board.get_switch("/machine", "power"):
            raise PowerCut from None

    def read(self, offset, size):
        with self.board.emmc.open("rb") as emmc:
            emmc.seek(LAB_USER_AREA + offset)
            return emmc.read(size)

    def overwrite(self, offset, content):
        """In the user area."""
        with self.board.emmc.open("r+b") as emmc:
            emmc.seek(LAB_USER_AREA + offset)
            emmc.write(content)
