# SPDX-License-Identifier: BSD-3-Clause
"""A board that can lose its power at any moment of an operator's request."""

from contextlib import contextmanager, suppress
from functools import cache, partial

from firmware_board import FirmwareBoard
from rogue_driver import wait_until
from tiny_board import INSTALLED, POLL_SECONDS
from write_log import writes_of

from cna.firmware_image import is_firmware
from lab.errors import Refused, Timeout
from lab.target import BOOT_TIMEOUT

TLS_RECORD_BYTES = 16 << 10
PATIENCE_SECONDS = 2, 4, 8, 16, 32, 64


class CutBoard(FirmwareBoard):
    """Each step takes a cut, as power_on() does, and may then raise PowerCut."""

    def __init__(self, new_board, battery=False, **arguments):
        super().__init__(new_board, **arguments)
        self.image = cache(self.image)
        self._battery = battery
        self._earlier_writes = 0

    def boot(self, **cut):
        self._earlier_writes = 0
        self.start(**cut)

    def hang(self):
        self.power_on()
        self.expect(r"CNA: firmware slot \w, on trial")

    def reset(self, **cut):
        self._arm(cut)
        self.restart()

    def post(self, route, **cut):
        with self._asking(f"POST /v1/{route}", b"", cut):
            outcome = self.outcome()
        if outcome == "hold":
            self._wait_for_the_store()

    def put(self, image, **cut):
        route = "firmware" if is_firmware(image) else "image"
        with self._asking(f"PUT /v1/{route}", image, cut):
            self.expect(INSTALLED)
        self._wait_for_the_store()

    def writes(self):
        """Those of the last step."""
        return writes_of(self.board)[self._earlier_writes :]

    def come_back(self):
        """The Linux that boots when the power returns, or "hold"."""
        if not self._battery:
            return self.start()
        # SNVS outlasts only a cut within one QEMU.
        self.board.set_switch("/machine", "power", False)
        self._seen = self.board.console.mark()
        self.board.set_switch("/machine", "power", True)
        self.expect("U-Boot SPL")
        outcome = self.outcome()
        if outcome == "hold" and self.update()["hold_reason"] == "requested":
            return self.after("boot")
        return outcome

    def power_on(self, **switches):
        super().power_on(**switches)
        self.board.set_switch("/machine/snvs", "battery", self._battery)

    def _arm(self, cut):
        self._earlier_writes = self.board.get_switch("/machine", "emmc-writes")
        for name, number in cut.items():
            self.board.set_switch("/machine", name.replace("_", "-"), number)

    @contextmanager
    def _asking(self, request, body, cut):
        """The console tells what comes of it, since a cut can overtake the answer."""
        head = f"{request} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
        self.board.agent.wait()
        with self.board.agent.connect() as connection:
            self._arm(cut)
            connection.settimeout(POLL_SECONDS)
            self._send_all(connection, head.encode() + body)
            yield

    def _send_all(self, connection, data):
        for _ in range(int(BOOT_TIMEOUT / POLL_SECONDS)):
            try:
                data = data[connection.send(data[:TLS_RECORD_BYTES]) :]
            except TimeoutError:
                self._check_power()
            if not data:
                return
        raise Timeout("the agent does not take the request")

    def _wait_for_the_store(self):
        """In a hold it writes at its own pace, and those writes belong to the step."""
        if not self.board.config.agent.has_store:
            return
        for patience in PATIENCE_SECONDS:
            self._check_power()
            with suppress(Timeout, Refused):
                wait_until(partial(self._unstored, patience), {"quarantine"}.issuperset)
                self._check_power()
                return
        raise Timeout("the agent does not answer in the hold")

    def _unstored(self, timeout):
        """A hold's quarantine is provisional, and so stays among these."""
        answer = self.board.agent.request("GET", "/v1/status", timeout=timeout)
        return answer.json()["store"]["unstored"]
