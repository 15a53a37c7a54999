# SPDX-License-Identifier: BSD-3-Clause
"""Root in Linux against the bootloader, the RPMB's record and the idle slot."""

import hashlib
import struct
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import raw_emmc
import raw_rpmb as rpmb
from conftest import lab_board
from lockdown_probes import SPARE_SECTOR, EmmcDma, devmem_script, peek
from raw_emmc import BOOT1, BOOT2, SECTOR
from rogue_driver import wait_until
from soc_map import OCRAM
from tiny_board import HOLDING, tiny_image

from build.image import LAB_EMMC_SIZE, LAB_USER_AREA, layout
from lab import lasting, record
from lab.errors import BoardDied
from lab.target import BOOT_TIMEOUT

FIT_SECTOR = (layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET) // SECTOR
# Linux may use the start of OCRAM, and does not.
BUFFER = OCRAM + 0x1000
UNUSED_BLOCK = 400
# These tests drive the card past Linux's driver, which the store's helper would use.
AGENT_ALONE = {"service": "agent", "courier": False}


@contextmanager
def raw_card(board):
    """Gives a function that sends commands. Entering and leaving both send CMD0."""
    with EmmcDma(board):
        yield lambda writes: board.run(devmem_script(writes))
    board.run("until [ -e /dev/mmcblk0boot1 ]; do usleep 10000; done")


def overwrite(board, partition=BOOT1):
    device = f"mmcblk0boot{partition - BOOT1}"
    board.run(f"echo 0 > /sys/block/{device}/force_ro")
    place = f"of=/dev/{device} seek={FIT_SECTOR} count=8"
    board.run(f"dd if=/dev/urandom {place} conv=fsync", check=False)


def overwrite_second_partition(board):
    overwrite(board, BOOT2)


def erase(board):
    with raw_card(board) as send:
        for partition in (BOOT1, BOOT2):
            send(raw_emmc.select_partition(partition))
            send(raw_emmc.erase(FIT_SECTOR, FIT_SECTOR + 7))


def clear_protection_and_overwrite(board):
    with raw_card(board) as send:
        send(raw_emmc.switch(raw_emmc.BOOT_WP, 0))
        send(raw_emmc.switch(raw_emmc.BOOT_WP, raw_emmc.PWR_WP_DIS))
        send(raw_emmc.switch(raw_emmc.BOOT_WP_STATUS, 0))
    overwrite(board)


def pulse_rst_n_and_overwrite(board):
    with raw_card(board) as send:
        send(raw_emmc.switch(raw_emmc.RST_N_FUNCTION, raw_emmc.RST_N_OBEYED))
        send(raw_emmc.pulse_rst_n())
    overwrite(board)


def boot_from_user_area(board):
    with raw_card(board) as send:
        send(raw_emmc.switch(raw_emmc.BOOT_CONFIG_PROT, 0))
        send(raw_emmc.switch(raw_emmc.PARTITION_CONFIG, raw_emmc.FROM_USER))


def change_boot_bus(board):
    with raw_card(board) as send:
        send(raw_emmc.switch(raw_emmc.BOOT_BUS_CONDITIONS, 2))


ATTEMPTS = (
    overwrite,
    overwrite_second_partition,
    erase,
    clear_protection_and_overwrite,
    boot_from_user_area,
    change_boot_bus,
    pulse_rst_n_and_overwrite,
)


def bootloader(board):
    """All that the boot ROM will find."""
    settings = raw_emmc.read_boot_settings(lasting.ext_csd_file(board.emmc))
    partitions = (raw_emmc.read_boot_partition(board.emmc, n) for n in (BOOT1, BOOT2))
    return settings, *(hashlib.sha256(data).hexdigest() for data in partitions)


def rpmb_results(board, *requests):
    """Send requests that write to the RPMB. DMA brings their frames from the card."""
    frames = [rpmb.Frame(type=rpmb.RESULT), *requests]
    ask, *places = (BUFFER + n * SECTOR for n in range(len(frames)))
    raw_emmc.write_sector(board.emmc, SPARE_SECTOR, rpmb.pack(frames))
    with raw_card(board) as send:
        send(raw_emmc.card_to_memory(BUFFER, SPARE_SECTOR, len(frames)))
        send(raw_emmc.select_partition(raw_emmc.RPMB))
        for place in places:
            send(raw_emmc.counted_transfer(place, 1, True, reliable=True))
            send(raw_emmc.counted_transfer(ask, 1, True))
            send(raw_emmc.counted_transfer(place, 1, False))
    answers = rpmb.unpack(peek(board, places[0], len(places) * SECTOR))
    assert [answer.type >> 8 for answer in answers] == [r.type for r in requests]
    return [answer.result for answer in answers]


def protect_slot_b_and_card(board):
    """In each way that is not permanent."""
    sector = layout.SLOT_B.offset // SECTOR
    with raw_card(board) as send:
        send(raw_emmc.protect_group(sector))
        send(raw_emmc.switch(raw_emmc.USER_WP, raw_emmc.US_PWR_WP_EN))
        send(raw_emmc.protect_group(sector))
        send(raw_emmc.ask_csd())
        csd = struct.unpack("<4I", peek(board, raw_emmc.RESPONSE, 16))
        send(raw_emmc.program_csd(csd, raw_emmc.TMP_WRITE_PROTECT))
    settings = board.get_switch("/machine/emmc", "write-log").split()[-6::3]
    assert settings == ["wp_group", "csd"]


def protect_table_and_root(board):
    last = LAB_EMMC_SIZE - LAB_USER_AREA - SECTOR
    with raw_card(board) as send:
        for offset in (0, layout.ROOT.offset + (64 << 20), last):
            send(raw_emmc.protect_group(offset // SECTOR))


def protected_groups(board):
    """The card's file has a header, and then a byte for each 512 KiB."""
    file = Path(lasting.machine_properties(board.emmc)["user-wp-file"])
    groups = file.read_bytes()[18:][: (LAB_EMMC_SIZE - LAB_USER_AREA) >> 19]
    return [number for number, state in enumerate(groups) if state]


class TestWithUpdates:
    @pytest.fixture(scope="class")
    @classmethod
    def board(cls, request):
        with lab_board(request.config, updates=True, **AGENT_ALONE) as board:
            yield board

    @pytest.mark.parametrize("attempt", ATTEMPTS)
    def test_linux_cannot(self, board, attempt):
        before = bootloader(board)
        attempt(board)
        assert bootloader(board) == before

    def test_linux_cannot_forge_the_record(self, board):
        file = lasting.rpmb_file(board.emmc)
        before, counter = file.read_bytes(), rpmb.RpmbFile.load(file).counter
        own_key = bytes(32)
        assert rpmb_results(
            board,
            rpmb.Frame(mac=own_key, type=rpmb.PROGRAM_KEY),
            rpmb.signed_write(own_key, counter, record.RPMB_BLOCKS[0], b"forged"),
        ) == [rpmb.WRITE_FAILED, rpmb.BAD_MAC]
        assert file.read_bytes() == before

    def test_linux_cannot_replay_a_write(self, board):
        """The test signs what Linux might have overheard, and that works once."""
        file = lasting.rpmb_file(board.emmc)
        key, counter = rpmb.RpmbFile.load(file)
        old, new = (
            rpmb.signed_write(key, counter + n, UNUSED_BLOCK, data)
            for n, data in enumerate((b"older", b"newer"))
        )
        renumbered = old._replace(counter=counter + 2)
        results = rpmb_results(board, old, new, old, renumbered)
        assert results == [rpmb.OK, rpmb.OK, rpmb.BAD_COUNTER, rpmb.BAD_MAC]
        assert rpmb.RpmbFile.load(file).counter == counter + 2
        assert b"newer" in file.read_bytes()

    @pytest.mark.parametrize(
        "cycles", [False, pytest.param(True, marks=pytest.mark.long)]
    )
    def test_next_boot_is_the_same_and_protected_again(self, board, cycles):
        before = bootloader(board), record.read_record(board.emmc)
        assert before[1].slots["a"].state == "confirmed"
        board.set_switch("/machine", "reset-cycles-emmc", cycles)
        board.reboot()
        overwrite(board)
        assert (bootloader(board), record.read_record(board.emmc)) == before
        update = board.agent.status()["update"]
        assert (update["running_slot"], update["boot_protected"]) == ("a", True)

    def test_linux_cannot_write_protect_against_an_update(self, board):
        board.set_switch("/machine", "reset-cycles-emmc", False)
        protect_table_and_root(board)
        assert len(protected_groups(board)) >= 3
        protect_slot_b_and_card(board)
        start = board.console.mark()
        board.agent.call("POST", "/v1/recover")
        board.console.expect(HOLDING, BOOT_TIMEOUT, start)
        board.agent.wait()
        board.agent.call("PUT", "/v1/image", tiny_image(2))
        update = wait_until(
            lambda: board.agent.status()["update"],
            lambda update: update["state"] != "installing",
        )
        assert update["state"] == "installed", update["last_result"]
        assert protected_groups(board) == []


@pytest.mark.long
class TestWithoutUpdates:
    """Shows that each attempt would work."""

    @pytest.fixture(scope="class")
    @classmethod
    def board(cls, request):
        with lab_board(request.config, **AGENT_ALONE) as board:
            yield board

    @pytest.mark.parametrize("attempt", ATTEMPTS)
    def test_linux_can(self, board, attempt):
        before = bootloader(board)
        attempt(board)
        assert bootloader(board) != before

    def test_board_then_does_not_boot(self, board):
        overwrite(board)
        with suppress(BoardDied):
            board.reset()
        assert "cannot boot from eMMC" in board.wait_exit()[1]
