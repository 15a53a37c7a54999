# SPDX-License-Identifier: BSD-3-Clause
"""Save and load all that an emulated board keeps, but for its firmware."""

import socket
from pathlib import Path

RECORDING = Path(__file__).with_name("recorded_device.json")

# An eMMC image has two boot partitions before its user area.
USER_AREA = 8 << 20
SLOT_A = USER_AREA + (8 << 20)
SLOT_BYTES = 64 << 20
SIDE_FILES = ("fuses", "rpmb", "ext_csd")
SNVS_WORDS = range(0x30370090, 0x303700A0, 4)
ROW_BYTES = 32
SCAN_BYTES = 1 << 20


def qemu_args(folder):
    """The board starts paused, with a qtest socket through which SNVS is reached."""
    return [
        "-S",
        *("-chardev", f"socket,id=qtest,path={folder}/qtest,server=on,wait=off"),
        *("-object", "qtest,id=server,chardev=qtest,log=none"),
    ]


def write_slot_a(board, image):
    with board.emmc.open("r+b") as emmc:
        emmc.seek(SLOT_A)
        emmc.write(image.read_bytes().ljust(SLOT_BYTES, b"\0"))


def save(board, folder):
    board.qmp("stop")
    # That opens SNVS again, which the firmware has locked.
    board.reset()
    snvs = _qtest(folder, [f"readl {address:#x}" for address in SNVS_WORDS])
    board.power_off()
    return {
        "snvs": [f"{int(answer[1], 16):#010x}" for answer in snvs],
        "files": {name: _rows(*place) for name, place in _places(board).items()},
    }


def load(board, folder, state):
    """Start the board from that state, with the firmware that it has."""
    board.power_off()
    for name, (path, start) in _places(board).items():
        saved = state["files"][name]
        path.touch()
        with path.open("r+b") as file:
            file.truncate(start)
            file.truncate(start + saved["size"])
            for offset, row in saved["rows"].items():
                file.seek(start + int(offset, 16))
                file.write(bytes.fromhex(row))
    board.power_on()
    words = zip(SNVS_WORDS, state["snvs"], strict=True)
    _qtest(folder, [f"writel {address:#x} {word}" for address, word in words])
    board.qmp("cont")


def _places(board):
    side_files = {name: (Path(f"{board.emmc}.{name}"), 0) for name in SIDE_FILES}
    return {"user_area": (board.emmc, USER_AREA), **side_files}


def _rows(path, start):
    """A file from `start` on, as the rows that are not all zeros."""
    rows, size = {}, 0
    with path.open("rb") as file:
        file.seek(start)
        while part := file.read(SCAN_BYTES):
            if part != bytes(len(part)):
                for offset in range(0, len(part), ROW_BYTES):
                    if any(row := part[offset : offset + ROW_BYTES]):
                        rows[f"{size + offset:#x}"] = row.hex()
            size += len(part)
    return {"size": size, "rows": rows}


def _qtest(folder, commands):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(f"{folder}/qtest")
        server.sendall("".join(f"{command}\n" for command in commands).encode())
        with server.makefile() as lines:
            answers = [lines.readline().split() for _ in commands]
    assert all(answer[:1] == ["OK"] for answer in answers), answers
    return answers
