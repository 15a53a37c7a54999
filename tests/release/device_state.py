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
SNVS_WORDS = 0x30370090
SNVS_BYTES = 16
ROW_BYTES = 32
SCAN_BYTES = 1 << 20
GDB_OK = b"+$OK#9a"
TIMEOUT = 120


def qemu_args(folder):
    """The board starts paused, with a debugger's socket for writing SNVS."""
    return [
        "-S",
        *("-chardev", f"socket,id=gdb,path={folder}/gdb,server=on,wait=off"),
        *("-gdb", "chardev:gdb"),
    ]


def write_slot_a(board, image):
    with board.emmc.open("r+b") as emmc:
        emmc.seek(SLOT_A)
        emmc.write(image.read_bytes().ljust(SLOT_BYTES, b"\0"))


def save(board, folder):
    board.qmp("stop")
    snvs = folder / "snvs"
    board.qmp("pmemsave", val=SNVS_WORDS, size=SNVS_BYTES, filename=str(snvs))
    board.power_off()
    return {
        "snvs": snvs.read_bytes().hex(),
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
    _write_snvs(folder, state["snvs"])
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


def _write_snvs(folder, words):
    """Only the debugger's physical mode gets past the bus's guards."""
    with socket.socket(socket.AF_UNIX) as stub, stub.makefile("rb") as answers:
        stub.settimeout(TIMEOUT)
        stub.connect(f"{folder}/gdb")
        for command in (
            b"Qqemu.PhyMemMode:1",
            b"M%x,%x:%s" % (SNVS_WORDS, SNVS_BYTES, words.encode()),
        ):
            stub.sendall(b"$%s#%02x+" % (command, sum(command) % 256))
            assert answers.read(len(GDB_OK)) == GDB_OK
