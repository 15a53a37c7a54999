# SPDX-License-Identifier: BSD-3-Clause
"""`make demo-recover`: replace a hostile Linux, by the network alone."""

import re
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from build import cli, releases
from build.image import LAB_USER_AREA, layout
from build.service import AGENT
from lab import showing, traffic
from lab.board import Board
from lab.demo_agent import cna
from lab.demo_updates import (
    BOOT_PARTITION,
    KERNEL_STARTS,
    NEW_VERSION,
    build_linux_image,
    running_system,
    stored,
    update_in,
    wait_for_linux,
)
from lab.errors import LabError


def boot(board: Board) -> str:
    wait_for_linux(board)
    return f"{running_system(board)}, its signature checked"


def overwrite_boot_loader(board: Board) -> str:
    before = stored(board, 0, LAB_USER_AREA)
    board.run(f"echo 0 > /sys/block/{BOOT_PARTITION}/force_ro")
    board.run(
        f"dd if=/dev/urandom of=/dev/{BOOT_PARTITION} bs=1K "
        f"seek={layout.FLASH_OFFSET // layout.KIB} count=1 conv=fsync",
        check=False,
    )
    if stored(board, 0, LAB_USER_AREA) != before:
        raise LabError("the boot partition has changed")
    return "the eMMC refuses: not a byte changed"


def wipe_slots(board: Board) -> str:
    mib = update_in(board, "running")["slots"]["a"]["size"] // layout.MIB + 1
    board.run(
        f"for n in 1 2; do dd if=/dev/zero of=/dev/mmcblk0p$n bs=1M count={mib} "
        "conv=fsync || exit; done",
        timeout=300,
    )
    size = mib * layout.MIB
    if stored(board, LAB_USER_AREA + layout.SLOT_A.offset, size) != bytes(size):
        raise LabError("slot A is not wiped")
    return f"{mib} MiB of zeros over each: nothing is left to boot"


def recover(board: Board) -> str:
    flood = traffic.Flood(board)
    with board.wire.listen(flood.notice):
        traffic.start_flood(board)
        flood.wait_for_more()
        start, before = board.console.mark(), flood.frames
        cna(board, "recover")
    update_in(board, "hold")
    if KERNEL_STARTS in board.console.text(start):
        raise LabError("a Linux started")
    frames = flood.frames - before
    return f"heard among {frames:,} of its frames; the agent answers with no Linux"


class Images:
    """The steps that build an image and upload it."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="cna-")

    def close(self) -> None:
        self._folder.cleanup()

    def _build(self, board: Board, key: str) -> Path:
        file = Path(self._folder.name, f"{key}.itb")
        return build_linux_image(board, board.system, key, file)

    def upload_forgery(self, board: Board) -> str:
        image = self._build(board, releases.OTHER)
        done = board.agent.cna("update", str(image))
        if done.returncode == 0 or "the image is refused" not in done.stderr:
            raise LabError(f"`cna` takes the forged image:\n{done.stdout}{done.stderr}")
        # `cna` may have judged by the key's name alone. The device must refuse it too.
        start = board.console.mark()
        board.agent.call("PUT", "/v1/image", image.read_bytes())
        board.console.expect("CNA: (holding|installed)", since=start)
        result = update_in(board, "hold")["last_result"] or {}
        if result.get("code") != "wrong_key":
            raise LabError(f"the forged image got {result}")
        return f"refused: {result['reason']}"

    def install(self, board: Board) -> str:
        start, image = board.console.mark(), self._build(board, releases.OURS)
        cna(board, "update", str(image), "--release")
        boots = re.findall(r"CNA: booting .*", board.console.text(start))
        if ["on trial" in boot for boot in boots] != [True, False]:
            raise LabError(f"expected a trial and then a plain boot: {boots}")
        mib = image.stat().st_size / layout.MIB
        return f"{mib:.0f} MiB uploaded, checked, written, tried and confirmed"


def runs_new_system(board: Board) -> str:
    last_boot = board.console.text().rindex(KERNEL_STARTS)
    board.wait_shell(since=last_boot)
    board.assert_linux_answers()
    minimum = update_in(board, "running")["minimum_version"]
    if minimum != NEW_VERSION:
        raise LabError(f"the minimum version is {minimum}")
    return (
        f"{running_system(board)} answers pings; version {minimum - 1} can never return"
    )


def main() -> None:
    arguments = showing.parse_arguments("demo-recover", __doc__)
    # Made now, or the cache's messages would come between the steps.
    releases.private_key_file(releases.OTHER)
    with (
        closing(Images()) as images,
        Board(
            config=arguments.config, service=AGENT, updates=True, wait=False
        ) as board,
    ):
        steps: dict[str, showing.Step] = {
            "A signed Linux boots": boot,
            "It writes to the boot loader": overwrite_boot_loader,
            "It wipes its own slots": wipe_slots,
            "cna recover, while it floods": recover,
            "cna update, another's image": images.upload_forgery,
            "cna image, cna update": images.install,
            "The new Linux runs": runs_new_system,
        }
        showing.show(board, steps, arguments.output)


if __name__ == "__main__":
    sys.exit(cli.run("demo-recover", main, status_if_stopped=130))
