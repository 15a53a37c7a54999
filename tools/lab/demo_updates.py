# SPDX-License-Identifier: BSD-3-Clause
"""What the two demos of updates have in common."""

from pathlib import Path
from typing import Any

from build import releases, uboot
from cna.fit import Linux
from lab.agent import run_cna
from lab.board import Board
from lab.demo_agent import cna
from lab.errors import LabError

NEW_VERSION = releases.FACTORY_VERSION + 1
BOOT_PARTITION = "mmcblk0boot0"
KERNEL_STARTS = "Starting kernel"


def update_in(board: Board, expected_state: str) -> Any:
    update = board.agent.call("GET", "/v1/update")
    if update["state"] != expected_state:
        raise LabError(f"the state is not {expected_state}: {update}")
    return update


def stored(board: Board, offset: int, size: int) -> bytes:
    with board.emmc.open("rb") as emmc:
        emmc.seek(offset)
        return emmc.read(size)


def running_system(board: Board) -> str:
    """What Linux says that it is, if the agent says the same."""
    update = update_in(board, "running")
    slot = update["running_slot"]
    version = update["slots"][slot]["security_version"]
    arguments = board.run("cat /proc/cmdline").output.split()
    if f"lab.release={version}" not in arguments:
        raise LabError(f"the agent reports version {version}, but Linux {arguments}")
    return f"version {version} in slot {slot.upper()}"


def wait_for_linux(board: Board) -> None:
    """For that of the present boot, which is then released."""
    board.wait_shell(since=max(0, board.console.text().rfind("BL31: v")))
    if board.agent.wait()["quarantine"]["enabled"]:
        cna(board, "release")
    board.assert_linux_answers()


def cna_image(*arguments: str) -> None:
    done = run_cna("image", *arguments)
    if done.returncode != 0:
        raise LabError(f"`cna image` failed:\n{done.stderr}")


def build_linux_image(board: Board, linux: Linux, key: str, file: Path) -> Path:
    label = f"{releases.ANNOUNCE} lab.release={NEW_VERSION}"
    cna_image(
        "build",
        f"--kernel={linux.kernel}",
        f"--dtb={linux.dtb}",
        f"--initramfs={linux.initramfs}",
        f"--bootargs={linux.bootargs} {label}",
        f"--key={releases.private_key_file(key)}",
        f"--board={board.config.update.board}",
        f"--security-version={NEW_VERSION}",
        f"--mkimage={uboot.build().mkimage}",
        f"--out={file}",
    )
    return file
