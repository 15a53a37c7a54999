# SPDX-License-Identifier: BSD-3-Clause
"""The i.MX8M Plus EVK on Debian's unmodified QEMU, which can start only one core."""

import socket
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from build import evk
from build.binaries import stock_qemu
from build.firmware import firmware
from build.paths import CHECKOUT
from build.service import LINKED
from build.system import load_config
from lab.errors import BoardDied
from lab.process import Process
from lab.qmp import Qmp
from lab.stream import StreamLink
from lab.target import Target

MACHINE = (
    *("-nodefaults", "-display", "none", "-machine", "imx8mp-evk", "-m", "2G"),
    # The machine leaves the GIC without Group 0, which the tick needs.
    *("-global", "arm-gicv3.has-security-extensions=on"),
)
_SEND_TIMEOUT = 60.0


class Evk(Target):
    """Runs the lab's Linux, or else the assembly file `bl33`. It does not wait."""

    features = frozenset({"reset"})

    def __init__(
        self,
        *,
        service: str | Path = LINKED,
        firmware_root: Path = CHECKOUT,
        bl33: Path | None = None,
    ) -> None:
        super().__init__(load_config(service=service), "cna")
        self.service = service
        bl31 = firmware(self.config, firmware_root, service, evk.PLAT).bin
        with self._cleanup as cleanup:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cna-"))
            if bl33:
                images = {evk.BL33_ADDRESS: evk.assemble(bl33)}
            else:
                images = evk.linux_images(Path(folder), self.config)
            cleanup.enter_context(self.peer.answering_arp())
            self._start({self.config.secure_base: bl31, **images})
            self._cleanup = cleanup.pop_all()

    def _start(self, images: Mapping[int, Path]) -> None:
        near, far = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        for end in near:
            self._cleanup.enter_context(end).settimeout(_SEND_TIMEOUT)
        console, cable, monitor = (end.fileno() for end in far)
        command = [
            *stock_qemu(),
            *MACHINE,
            *("-device", f"loader,addr={self.config.secure_base},cpu-num=0"),
            *("-chardev", f"socket,id=uart2,fd={console}"),
            *("-serial", "null", "-serial", "chardev:uart2"),
            *("-netdev", f"stream,id=wire,addr.type=fd,addr.str={cable}"),
            *("-net", "nic,netdev=wire"),
            *("-chardev", f"socket,id=qmp,fd={monitor}"),
            *("-mon", "chardev=qmp,mode=control"),
        ]
        for address, image in images.items():
            file = str(image).replace(",", ",,")
            command += ["-device", f"loader,force-raw=on,addr={address},file={file}"]
        self._process = self._cleanup.enter_context(closing(Process(command, far)))
        self.console.plug(near[0].fileno())
        self._cleanup.callback(self.console.unplug)
        self.wire.plug(StreamLink(near[1]))
        self._cleanup.callback(self.wire.unplug)
        # Runs first, and so frees any thread that is blocked on a socket.
        self._cleanup.callback(self._process.kill)
        self._qmp = self._cleanup.enter_context(closing(Qmp(near[2], self._explain)))

    def reset(self) -> None:
        self._qmp.execute("system_reset", {})

    def _trigger_panic(self) -> None:
        self._qmp.execute("chardev-send-break", {"id": "uart2"})
        self.console.write(b"c")

    def _explain(self, error: OSError) -> BoardDied:
        return BoardDied(f"QEMU {self._process.obituary()}{self.console.tail()}")
