# SPDX-License-Identifier: BSD-3-Clause
"""One compiled BL31 on the emulated board, with good and bad manifests in its slot."""

import re

import pytest
from elftools.elf.elffile import ELFFile

from build import system
from build.firmware import firmware
from build.paths import CHECKOUT
from cna import config
from cna.cli import main
from cna.config import manifest, slot
from lab.board import Board

TIMEOUT = 120
# The CCM's CCGR10, which the monitor opens before it touches the controller.
ENET_CLOCK_GATE = 0x303840A0
# Long enough for a core that has printed its last line to reach its last loop.
LOOKS = 10000


def board_with(blob, folder, **arguments):
    image = folder / "bl31.bin"
    image.write_bytes(slot.embed(firmware(system.load_config()).bin.read_bytes(), blob))
    return Board(bl31=image, cores=1, wait=False, **arguments)


def edited(changes):
    """None takes a property out."""
    values = manifest.properties(system.load_config()) | changes
    return manifest.pack({k: v for k, v in values.items() if v is not None})


def ethernet_has_a_clock(board, folder):
    file = folder / "gate"
    board.qmp("pmemsave", val=ENET_CLOCK_GATE, size=4, filename=str(file))
    return any(file.read_bytes())


def halts(board):
    """The core gets to TF-A's panic handler, which is a loop with no way out."""
    with firmware(board.config).elf.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab")
        [loop] = symbols.get_symbol_by_name("plat_panic_handler")
    for _ in range(LOOKS):
        shown = board.qmp("human-monitor-command", **{"command-line": "info registers"})
        address = int(re.search(r"PC=(\w+)", shown)[1], 16)
        if 0 <= address - loop["st_value"] < loop["st_size"]:
            return True
    return False


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        (None, "MALFORMED: /"),
        # The last key to be checked, so every other one was good.
        ({"update.lease_seconds": 1 << 31}, "RANGE: update.lease_seconds"),
        ({"version": 2}, "VERSION: version"),
        ({"timer.avg_hz": 1}, "UNKNOWN: timer.avg_hz"),
        ({"linux.mac": None}, "MISSING: linux.mac"),
        ({"memory.queue_kib": 32}, "RANGE: memory.queue_kib"),
        ({"trusted.ip": 0}, "CONFLICT: trusted.ip"),
    ],
    ids=["blank", "range", "version", "unknown", "missing", "size", "conflict"],
)
def test_a_bad_manifest_is_named_and_nothing_starts(changes, error, tmp_path):
    with board_with(edited(changes) if changes else b"", tmp_path) as board:
        assert board.console.expect(r"CNA: bad manifest: (.*)\n", TIMEOUT)[1] == error
        assert halts(board)
        assert not ethernet_has_a_clock(board, tmp_path)
        assert "U-Boot" not in board.console.text()


def test_embed_finds_every_property_in_the_real_firmware(tmp_path):
    built, out = firmware(system.load_config()).bin, tmp_path / "out.bin"
    arguments = ["manifest", "embed", CHECKOUT / "cna.toml", built, "-o", out]
    assert main([str(word) for word in arguments]) == 0
    blob = manifest.compile_config(config.load(CHECKOUT / "cna.toml"), "echo")
    assert slot.contents(out.read_bytes()).startswith(blob)


def test_the_monitor_takes_its_addresses_from_the_slot(tmp_path):
    moved = {
        "trusted.addressing": "own",
        "trusted.mac": "02:00:00:00:77:01",
        "trusted.echo_port": 7007,
    }
    blob = manifest.compile_config(system.load_config(settings=moved))
    with board_with(blob, tmp_path, settings=moved) as board:
        board.peer.echo(port=7007, timeout=TIMEOUT)
        assert ethernet_has_a_clock(board, tmp_path)
