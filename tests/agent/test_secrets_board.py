# SPDX-License-Identifier: BSD-3-Clause
"""The secrets through the whole chain: fuses, BL31, U-Boot, the RPMB and Linux."""

import os
import re
import struct
import subprocess
from pathlib import Path

import pytest
import raw_emmc
import secrets_spec as spec
import soc_map as soc
from debugger import Debugger
from lockdown_probes import peek
from monitor_calls import Result
from raw_rpmb import RpmbFile
from rogue_driver import Rogue, wait_until
from rogue_driver import guest_files as rogue_files
from secrets_spec import NOTHING, ROOT, secrets_of

from build.firmware import firmware
from build.image import layout
from build.paths import CHECKOUT
from cna.device_key import DEVELOPMENT_SECRET
from lab import lasting
from lab.frames import udp_to

PROBE = Path(__file__).with_name("secrets_probe")
QUESTION = b"the secrets, please\0"
ANSWER = struct.Struct("<q32s32sQI4x")
ASKING_PORT = 4711
U_BOOT_ROOM = 32 << 20
PROMPT = r"\n=> "
SLOT_A_SECTOR = layout.SLOT_A.offset // layout.SECTOR
DEVELOPMENT_COUNT_SECTOR = SLOT_A_SECTOR - 1
DEVELOPMENT = {"agent.development_key": True}


@pytest.fixture
def start(new_board):
    """A board with no Linux, so that each boot ends at U-Boot's prompt."""

    def to_prompt(**arguments):
        arguments = {"service": PROBE, "root_secret": ROOT, **arguments}
        board = new_board(cores=1, wait=False, qemu_args=["-S"], **arguments)
        raw_emmc.write_sector(board.emmc, SLOT_A_SECTOR, bytes(layout.SECTOR))
        board.qmp("cont")
        board.console.expect(PROMPT, since=0)
        return board

    return to_prompt


def restart(board, power_cut=False):
    """Returns what the boot printed."""
    since = board.console.mark()
    if power_cut:
        board.power_cycle(wait=False)
        board.qmp("cont")
    else:
        board.reset()
    board.console.expect(PROMPT, since=since)
    return board.console.text(since)


def ask(board):
    peer = board.peer
    peer.echo()
    question = peer.udp(board.trusted, board.echo_port, QUESTION, ASKING_PORT)
    answer = peer.ask(question, udp_to(ASKING_PORT), attempts=1)
    result, *secrets = ANSWER.unpack(answer[-ANSWER.size :])
    return result, spec.Secrets(*secrets)


def traces(root):
    """Half of each key is enough to find it, and HMAC's padded keys count too."""
    keys = (root, spec.rpmb_key(root), spec.derive(root, b"cna device key v1"))
    padded = [bytes(byte ^ pad for byte in keys[1]) for pad in (0x36, 0x5C)]
    return [key[:16] for key in (*keys, *padded)]


def found_in(pieces, wanted):
    return {item for piece in pieces for item in wanted if item in piece}


def written_parts(image):
    with image.open("rb", buffering=0) as file:
        end = 0
        while end < image.stat().st_size:
            first = file.seek(end, os.SEEK_DATA)
            end = file.seek(first, os.SEEK_HOLE)
            yield os.pread(file.fileno(), end - first, first)


def assert_boot_calls_are_closed(board):
    rogue = Rogue(board)
    replies = rogue.smcs([(function, 99) for function in spec.BOOT_CALLS])
    assert [tuple(reply) for reply in replies] == [(Result.NOT_SUPPORTED, 0, 0, 0)] * 5
    assert rogue.counted()["not_supported"] == len(replies)


def test_service_gets_its_secrets_and_linux_does_not(new_board):
    # Without entropy, so that the seeds can be told.
    arguments = {"settings": {"lockdown.caam": False}, "files": rogue_files()}
    board = new_board(service=PROBE, root_secret=ROOT, cores=1, **arguments)
    assert_boot_calls_are_closed(board)
    board.run(f"devmem {soc.OCOTP_GATE:#x} 32 0")

    cid = board.run("cat /sys/block/mmcblk0/device/cid").output
    card = struct.unpack(">2Q", bytes.fromhex(cid))
    answers = [ask(board) for _ in range(2)]
    assert answers == [(Result.OK, secrets_of(ROOT, 1, n, card)) for n in (1, 2)]

    visible = b"Linux version 5."
    assert found_in(written_parts(board.emmc), [*traces(ROOT), visible]) == {visible}


def test_u_boot_leaves_no_key_in_ram(new_board, pytestconfig):
    """Looked for as U-Boot closes its calls: later code could cover it up."""
    with Debugger() as debugger:
        arguments = {"cores": 1, "wait": False, "qemu_args": debugger.qemu_args}
        board = new_board(service=PROBE, root_secret=ROOT, **arguments)
        sources = pytestconfig.getoption("firmware_root") or CHECKOUT
        bl31 = firmware(board.config, sources, PROBE).elf
        debugger.run_to_smc(bl31, spec.CLOSE)
    board.console.expect("CNA: boot count 1", since=0)
    assert "CNA: programmed the RPMB's key" in board.console.text()
    base, size = board.config.secure_base, board.config.secure_size
    assert ROOT in peek(board, base, size)

    visible = b"CNA: boot count "
    before_and_after_relocation = (soc.DRAM, base - U_BOOT_ROOM)
    for address in before_and_after_relocation:
        ram = peek(board, address, U_BOOT_ROOM)
        assert found_in([ram], [*traces(ROOT), visible]) == {visible}


def test_count_rises_whatever_is_done_to_the_board_and_its_image(start):
    board = start()
    backup = board.emmc.with_name("backup.img")
    subprocess.run(["cp", "--sparse=always", board.emmc, backup], check=True)
    seen = [ask(board)[1]]
    for power_cut in (False, True):
        assert "programmed" not in restart(board, power_cut)
        seen.append(ask(board)[1])
    board.power_off()
    backup.replace(board.emmc)
    restart(board, power_cut=True)
    seen.append(ask(board)[1])

    assert [secrets.boot_count for secrets in seen] == [1, 2, 3, 4]
    assert len({secrets.seed for secrets in seen}) == 4
    assert len({secrets.key_seed for secrets in seen}) == 1


def test_count_that_a_power_cut_interrupted_is_not_used_again(start):
    board = start()
    board.set_switch("/machine", "cut-power-after-writes", 1)
    board.reset()
    wait_until(lambda: board.get_switch("/machine", "power"), lambda on: not on)
    restart(board, power_cut=True)
    assert ask(board)[1].boot_count == 3


def test_broken_rpmb_means_no_seed_until_it_works_again(start):
    board = start()
    faults = {
        "fail-writes": "the RPMB reports a failure",
        "drop-writes": "the RPMB's counter did not advance",
        "replay-counter": "the RPMB's answer is a replay",
    }
    for switch, reason in faults.items():
        board.set_switch("/machine/rpmb", switch, True)
        assert f"CNA: no boot count: {reason}" in restart(board)
        assert ask(board) == (Result.DENIED, NOTHING)
        board.set_switch("/machine/rpmb", switch, False)
    restart(board)
    assert ask(board)[1].boot_count == 2


def test_used_up_counter_means_no_seed(start, tmp_path):
    RpmbFile(spec.rpmb_key(ROOT), 0xFFFF_FFFF).save(tmp_path / "rpmb")
    board = start(machine={"rpmb-file": tmp_path / "rpmb"})
    assert "CNA: no boot count: the RPMB's counter is used up" in board.console.text()
    assert ask(board) == (Result.DENIED, NOTHING)


def test_rpmb_with_anothers_key_means_no_seed_and_linux_cannot_supply_one(
    new_board, tmp_path
):
    RpmbFile(b"programmed by Linux".ljust(32), 0).save(tmp_path / "rpmb")
    board = new_board(
        service=PROBE,
        root_secret=ROOT,
        machine={"rpmb-file": tmp_path / "rpmb"},
        files=rogue_files(),
        cores=1,
    )
    assert "CNA: no boot count: the RPMB has another key" in board.console.text()
    assert_boot_calls_are_closed(board)
    assert ask(board) == (Result.DENIED, NOTHING)


def assert_emmc_is_untouched(board):
    assert not re.search("boot count|RPMB", board.console.text())
    assert board.get_switch("/machine", "emmc-writes") == 0


def test_without_a_secret_the_rpmb_is_left_blank(start):
    board = start(root_secret=None)
    assert "CNA: no secret is fused" in board.console.text()
    assert_emmc_is_untouched(board)
    assert ask(board) == (Result.DENIED, NOTHING)


def assert_fuses_are_unread(board, missing):
    printed = board.console.text()
    assert re.findall(r"CNA: MISSING (\w+):", printed) == [missing]
    assert "CNA: the fuses stay unread" in printed
    carve_out = peek(board, board.config.secure_base, board.config.secure_size)
    visible = b"cna fuse check v1"
    assert found_in([carve_out], [*traces(ROOT), visible]) == {visible}
    assert_emmc_is_untouched(board)


def test_failed_dma_probe_leaves_no_secure_master_and_no_secret(start):
    board = start(machine={"enet-sa-index": "20"})
    assert peek(board, soc.CSU_SA, 8) == b"\xff" * 8
    assert_fuses_are_unread(board, "dma")


def test_mirrored_dram_is_reported_and_gets_no_secret(start):
    board = start(machine={"dram-ignored-bit": "30"})
    assert "is RANKS right?" in board.console.text()
    assert_fuses_are_unread(board, "memory")
    assert ask(board) == (Result.DENIED, NOTHING)


def test_withheld_secret_ends_in_the_hold_and_the_record_is_kept(new_board, tmp_path):
    rpmb = tmp_path / "rpmb"
    RpmbFile(spec.rpmb_key(ROOT), 7).save(rpmb)
    before = rpmb.read_bytes()
    board = new_board(
        service=PROBE,
        root_secret=ROOT,
        updates=True,
        machine={"rpmb-file": rpmb, "enet-sa-index": "20"},
        cores=1,
        wait=False,
    )
    board.console.expect("CNA: holding: the record cannot be used", since=0)
    assert "CNA: booting slot" not in board.console.text()
    assert rpmb.read_bytes() == before


def test_echo_neither_reads_the_secret_nor_touches_the_rpmb(start):
    board = start(service="echo")
    assert_emmc_is_untouched(board)
    assert ROOT not in peek(board, board.config.secure_base, board.config.secure_size)


def test_development_key_counts_boots_and_burns_nothing(start):
    board = start(settings=DEVELOPMENT)
    assert "CNA: DEVELOPMENT KEY" in board.console.text()
    first = ask(board)[1]
    restart(board, power_cut=True)
    second = ask(board)[1]

    key_seed = spec.derive(DEVELOPMENT_SECRET, b"cna device key v1")
    assert [first[1:], second[1:]] == [(key_seed, 1, True), (key_seed, 2, True)]
    assert first.seed != second.seed
    assert not lasting.rpmb_file(board.emmc).exists()

    data = b"another partition table's data".ljust(layout.SECTOR)
    raw_emmc.write_sector(board.emmc, DEVELOPMENT_COUNT_SECTOR, data)
    assert "CNA: no boot count: its sector holds other data" in restart(board)
    assert raw_emmc.read_sector(board.emmc, DEVELOPMENT_COUNT_SECTOR) == data
    assert ask(board) == (Result.DENIED, NOTHING)
