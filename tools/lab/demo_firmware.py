# SPDX-License-Identifier: BSD-3-Clause
"""`make demo-firmware`: replace the firmware under a hostile Linux, by the network."""

import hashlib
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cryptography import x509

from build import cli, releases
from build.image import LAB_USER_AREA, layout
from build.service import AGENT
from build.system import build_linux
from cna import fdt
from lab import description, showing, traffic
from lab.board import Board
from lab.demo_agent import cna
from lab.demo_updates import (
    KERNEL_STARTS,
    build_linux_image,
    cna_image,
    running_system,
    stored,
    update_in,
    wait_for_linux,
)
from lab.errors import LabError
from lab.firmware_images import hanging

INTRUDER = Path(__file__).with_name("intruder.sh")
# The demo boots eight times, and each emulated core makes that slower.
CORES = 2
HAS_STRUCK = "intruder: the firmware slots are overwritten"
ON_TRIAL = re.compile("CNA: firmware slot ., on trial")
SLOT_OFFSETS = dict(zip("ab", layout.FIRMWARE_SLOTS, strict=True))
RULE = {"direction": "out", "action": "drop", "destination": "198.51.100.0/24"}


def _expect(what: str, found: Mapping[str, Any] | None, **wanted: object) -> None:
    if any((found or {}).get(name) != value for name, value in wanted.items()):
        raise LabError(f"{what} is {found}, but should have {wanted}")


def _firmware(board: Board) -> Any:
    return board.agent.wait()["firmware"]


def _device_key(board: Board) -> str:
    """The public key whose private half the device proves in a handshake."""
    with board.agent.connect() as tls:
        certificate = x509.load_der_x509_certificate(tls.getpeercert(True) or b"")
    return repr(certificate.public_key().public_numbers())  # type: ignore[union-attr]


def _rules(board: Board) -> list[Any]:
    rules = board.agent.call("GET", "/v1/firewall")["rules"]
    return [{name: rule.get(name) for name in RULE} for rule in rules]


def _update_falls_back(board: Board, image: Path, code: str) -> str:
    before, start = _firmware(board), board.console.mark()
    done = board.agent.cna("update", str(image))
    if done.returncode == 0 or not ON_TRIAL.search(board.console.text(start)):
        raise LabError(f"expected a trial that fails:\n{done.stdout}{done.stderr}")
    after = _firmware(board)
    _expect("the firmware", after, sha256=before["sha256"], on_trial=False)
    _expect("the firmware", after, minimum_version=before["minimum_version"])
    _expect("the last result", after["last_result"], ok=False, code=code)
    wait_for_linux(board)
    return f"back on {after['version']}: {after['last_result']['reason']}"


class Demo:
    def __init__(self, board: Board, folder: Path) -> None:
        self._folder = folder
        self._parts = description.of_firmware(board, folder)["firmware"]
        self._flashed = stored(board, 0, LAB_USER_AREA)
        self._key = ""
        self._rules: list[Any] = []

    def _image(self, version: int) -> Path:
        return self._folder / f"firmware-{version}.img"

    def _build(self, version: int, **parts: Path) -> Path:
        cna_image(
            "firmware",
            *description.as_options({**self._parts, **parts}),
            f"--version=demo-{version}",
            f"--security-version={version}",
            f"--out={self._image(version)}",
        )
        return self._image(version)

    def _runs(self, board: Board, version: int) -> str:
        image = self._image(version).read_bytes()
        name, sha256 = f"demo-{version}", hashlib.sha256(image).hexdigest()
        firmware = _firmware(board)
        _expect("the firmware", firmware, version=name, sha256=sha256, on_trial=False)
        _expect("the firmware", firmware, minimum_version=version)
        slot = firmware["running_slot"]
        labels = f'version="{name}",sha256="{sha256}",slot="{slot}"'
        if board.agent.metrics().get(f"cna_firmware_info{{{labels}}}") != 1:
            raise LabError(f"the metrics have no cna_firmware_info with {labels}")
        if stored(board, LAB_USER_AREA + SLOT_OFFSETS[slot], len(image)) != image:
            raise LabError(f"firmware slot {slot.upper()} does not hold the image")
        return f"{name}, {sha256[:12]}..., from slot {slot.upper()}"

    def _is_the_same_device(self, board: Board) -> str:
        if _device_key(board) != self._key:
            raise LabError("the device has another key")
        if (rules := _rules(board)) != self._rules:
            raise LabError(f"the rules are {rules}, and were {self._rules}")
        return "key, stored rule" if self._rules else "key"

    def boot(self, board: Board) -> str:
        wait_for_linux(board)
        board.console.expect(r"(?s)U-Boot SPL 20.*CNA: recovery firmware")
        fit = self._flashed[layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET :]
        sha256 = hashlib.sha256(fit[: fdt.total_size(fit)]).hexdigest()
        firmware = _firmware(board)
        _expect("the firmware", firmware, running_slot="recovery", sha256=sha256)
        self._key = _device_key(board)
        return f"the flashed firmware: {firmware['version']}, {sha256[:12]}..."

    def intrusion(self, board: Board) -> str:
        board.console.expect(HAS_STRUCK)
        for slot, offset in SLOT_OFFSETS.items():
            if b"intruder" not in stored(board, LAB_USER_AREA + offset, layout.SECTOR):
                raise LabError(f"firmware slot {slot.upper()} is not overwritten")
        if stored(board, 0, LAB_USER_AREA) != self._flashed:
            raise LabError("the boot partition has changed")
        return "both firmware slots are overwritten; the boot partition refuses"

    def store_rule(self, board: Board) -> str:
        if not board.config.agent.has_store:
            raise showing.Skipped("this configuration has no store")
        board.wait_for_courier()
        board.agent.set_rules([RULE])
        self._rules = [RULE]
        return f"Linux may not reach {RULE['destination']}"

    def firmware_alone(self, board: Board) -> str:
        outcome = _update_falls_back(board, self._build(2), "slot_damaged")
        return f"Linux overwrites it in its trial, so {outcome}"

    def with_linux(self, board: Board) -> str:
        parts = build_linux(
            self._folder, board.config, "cna", kernel_args=f"nr_cpus={CORES}"
        )
        linux = build_linux_image(board, parts, releases.OURS, self._folder / "new.fit")
        flood = traffic.Flood(board)
        with board.wire.listen(flood.notice):
            traffic.start_flood(board)
            flood.wait_for_more()
            start = board.console.mark()
            cna(board, "update", str(self._image(2)), str(linux), "--release")
        wait_for_linux(board)
        since = board.console.text(start)
        if "intruder" in since or since.count(KERNEL_STARTS) != 2:
            raise LabError("expected only the new Linux: on trial, and then confirmed")
        return f"asked in a flood; the old Linux never ran; {running_system(board)}"

    def reports(self, board: Board) -> str:
        return f"{self._runs(board, 2)}; the same {self._is_the_same_device(board)}"

    def next_firmware(self, board: Board) -> str:
        linux = running_system(board)
        cna(board, "update", str(self._build(3)), "--release")
        wait_for_linux(board)
        if running_system(board) != linux:
            raise LabError(f"Linux is no longer {linux}")
        kept = self._is_the_same_device(board)
        return f"{self._runs(board, 3)}; the same {kept} and Linux"

    def older(self, board: Board) -> str:
        done = board.agent.cna("update", str(self._image(2)))
        if done.returncode == 0 or "refused" not in done.stderr:
            raise LabError(f"`cna` takes the older image:\n{done.stdout}{done.stderr}")
        # `cna` may have judged by the status alone. The device must refuse it too.
        start = board.console.mark()
        cna(board, "recover")
        board.console.expect("CNA: holding.*\n", since=start)
        start = board.console.mark()
        board.agent.call("PUT", "/v1/firmware", self._image(2).read_bytes())
        board.console.expect("CNA: (holding|installed).*\n", board.boot_timeout, start)
        update_in(board, "hold")
        result = _firmware(board)["last_result"]
        _expect("the last result", result, ok=False, code="older")
        return f"refused: {result['reason']}"

    def hang(self, board: Board) -> str:
        bl31 = self._folder / "hanging.bin"
        bl31.write_bytes(hanging(Path(self._parts["bl31"]).read_bytes()))
        outcome = _update_falls_back(board, self._build(4, bl31=bl31), "not_confirmed")
        cause = board.get_switch("/machine", "last-reset")
        if not cause.startswith("timeout"):
            raise LabError(f"the last reset was {cause!r}, and not the watchdog's")
        return f"the watchdog resets the board, and it is {outcome}"

    def is_back(self, board: Board) -> str:
        if stored(board, 0, LAB_USER_AREA) != self._flashed:
            raise LabError("the boot partition has changed")
        kept = self._is_the_same_device(board)
        return f"{self._runs(board, 3)}; the same {kept}; Linux {running_system(board)}"


def main() -> None:
    arguments = showing.parse_arguments("demo-firmware", __doc__)
    with (
        TemporaryDirectory(prefix="cna-") as folder,
        Board(
            config=arguments.config,
            service=AGENT,
            firmware_updates=True,
            closed=True,
            cores=CORES,
            files={"/intruder": INTRUDER},
            kernel_args="rdinit=/intruder",
            wait=False,
        ) as board,
    ):
        demo = Demo(board, Path(folder))
        steps: dict[str, showing.Step] = {
            "The ROM, SPL and Linux boot": demo.boot,
            "Linux attacks the firmware": demo.intrusion,
            "The operator stores a rule": demo.store_rule,
            "cna update, firmware alone": demo.firmware_alone,
            "cna update, firmware and Linux": demo.with_linux,
            "The status and the metrics": demo.reports,
            "cna update, the next firmware": demo.next_firmware,
            "cna update, the older one": demo.older,
            "cna update, one that hangs": demo.hang,
            "The device is back": demo.is_back,
        }
        showing.show(board, steps, arguments.output)


if __name__ == "__main__":
    sys.exit(cli.run("demo-firmware", main, status_if_stopped=130))
