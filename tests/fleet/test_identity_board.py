# SPDX-License-Identifier: BSD-3-Clause
"""What a board takes from its chip: a key, entropy, addresses, a clock, a note."""

import itertools
import shutil
import struct
from contextlib import contextmanager
from pathlib import Path

import pytest
import raw_emmc
import secrets_spec as spec
import soc_map as soc
from lockdown_probes import BUS_ERROR, devmem_script, peek
from monitor_calls import Result
from raw_rpmb import RpmbFile
from rogue_driver import wait_until
from secrets_spec import ROOT, Cause, Obstacle, Origin

from build.image import layout
from build.paths import CHECKOUT
from checks.guards import Mutation, mutate
from lab.frames import sent_by, udp_to

PROBE = Path(__file__).with_name("identity_probe")
GET_SECRETS, RESET_BOARD, GET_DEVICE, KEEP_NOTE, RPMB_MAC = (
    0x10000 + index for index in (10, 11, 27, 28, 29)
)
MESSAGE = struct.Struct("<iI512s")
PORTS = itertools.count(4000)
PROMPT = r"\n=> "
CAAM = {"lockdown.caam": True}
DEVICE_MACS = {"trusted.mac": "device", "linux.mac": "device"}
STORE = {"agent.store": True}
FUSED_MAC = 0x0019B8010203
# Above the RAM that Linux is given.
SPARE_RAM, LESS_RAM = soc.DRAM + (3 << 29), "mem=1G"


@pytest.fixture
def start(new_board):
    """A board with no Linux, so that each boot ends at U-Boot's prompt."""

    def to_prompt(*faults, settings=CAAM, **arguments):
        switches = [word for fault in faults for word in ("-global", f"imx8mq-{fault}")]
        board = new_board(
            **{"service": PROBE, "closed": True, **arguments},
            settings=settings,
            cores=1,
            wait=False,
            qemu_args=["-S", *switches],
        )
        sector = layout.SLOT_A.offset // layout.SECTOR
        raw_emmc.write_sector(board.emmc, sector, bytes(layout.SECTOR))
        board.qmp("cont")
        board.console.expect(PROMPT, since=0)
        return board

    return to_prompt


def reboot(board, how):
    since = board.console.mark()
    how()
    board.console.expect(PROMPT, since=since)


def cut_power(board):
    board.power_cycle(wait=False)
    board.qmp("cont")


def question(board, number, argument, port):
    board.peer.echo()
    message = MESSAGE.pack(0, number, argument)
    return board.peer.udp(board.trusted, board.echo_port, message, port)


def call(board, number, argument=b""):
    port = next(PORTS)
    asked = question(board, number, argument, port)
    answer = board.peer.ask(asked, udp_to(port), attempts=1)
    result, _, data = MESSAGE.unpack(answer[-MESSAGE.size :])
    return result, data


def device(board):
    return spec.Device(*spec.DEVICE.unpack_from(call(board, GET_DEVICE)[1]))


def secrets(board):
    result, data = call(board, GET_SECRETS)
    return spec.Secrets(*spec.SECRETS.unpack_from(data)) if result == 0 else None


def key_seed_of(root):
    return spec.derive(root, b"cna device key v1")


def priblob(board):
    return board.get_switch("/machine/caam", "priblob")


def assert_has_no_secret(board, obstacle, said):
    assert said in board.console.text()
    assert secrets(board) is None
    told = device(board)
    assert (told.origin, told.obstacle) == (Origin.NONE, obstacle)
    assert call(board, RPMB_MAC, spec.rpmb_frame(spec.WRITE, 64))[0] == Result.DENIED
    assert board.get_switch("/machine", "emmc-writes") == 0


def test_each_closed_part_has_its_own_key_and_addresses_for_good(start):
    first, second = (start(serial=n, settings=CAAM | DEVICE_MACS) for n in (1, 2))
    assert "CNA: the secret is from CAAM" in first.console.text()
    keys = [secrets(board).key_seed for board in (first, second)]
    assert keys[0] != keys[1]
    macs = set()
    for board in (first, second):
        told = device(board)
        assert (told.origin, told.serial) == (Origin.CAAM, board.part.unique_id)
        assert told.linux_mac.hex(":") == board.linux.mac
        macs |= {board.linux.mac, board.peer.arp(board.trusted.ip)}
    assert len(macs) == 4

    reboot(first, lambda: cut_power(first))
    after = secrets(first)
    assert (after.key_seed, after.boot_count) == (keys[0], 2)


def test_an_open_part_has_no_secret(start):
    board = start(closed=False)
    assert_has_no_secret(board, Obstacle.OPEN_PART, "an open part has none of its own")


def test_a_key_from_behind_a_shut_door_is_refused(start):
    board = start("caam.priblob-at-boot=3")
    assert_has_no_secret(board, Obstacle.CAAM_FAILED, "CAAM has no private key")


@pytest.mark.parametrize(
    "fault",
    [
        "snvs.closed-state=15",
        "snvs.config=0",
        "caam.drops-blob=on",
        *(
            pytest.param(fault, marks=pytest.mark.long)
            for fault in (
                "snvs.config=7",
                "snvs.otpmk-blank=on",
                "caam.stalls=on",
                "caam.rings-locked=on",
            )
        ),
    ],
)
def test_a_closed_part_that_cannot_keep_a_key_private_has_none(start, fault):
    board = start(fault)
    assert_has_no_secret(board, Obstacle.CAAM_FAILED, "CAAM has no private key")
    assert priblob(board) == 3


@pytest.mark.long
def test_a_door_that_stays_open_withholds_the_secret(start, tmp_path, pytestconfig):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    shutil.copytree(sources / "tf-a-plat", tmp_path / "tf-a-plat")
    file = tmp_path / "tf-a-plat/common/mx8_bl31_setup.c"
    file.write_text(mutate(file.read_text(), "door-shut", Mutation.DROP))
    board = start(firmware_root=tmp_path)
    assert priblob(board) == 0
    assert_has_no_secret(board, Obstacle.LOCKDOWN, "CNA: MISSING secrets")


def test_a_fused_part_keeps_its_key_and_entropy_changes_its_seeds(start):
    """The twins have the same secret, card and count."""
    twins = [
        start(root_secret=ROOT),
        start("trng.least-delay=6400", "trng.raw-only=on", root_secret=ROOT),
    ]
    first, second = map(secrets, twins)
    assert first[1:] == second[1:] == (key_seed_of(ROOT), 1, False)
    assert first.seed != second.seed
    for board in twins:
        told = device(board)
        assert (told.origin, told.has_entropy, priblob(board)) == (Origin.FUSES, 1, 3)
    carve_out = peek(board, board.config.secure_base, board.config.secure_size)
    assert ROOT in carve_out
    assert board.part.own_secret(board.config)[:16] not in carve_out


@pytest.mark.parametrize(
    "fault", ["trng.fails=on", pytest.param("trng.stalls=on", marks=pytest.mark.long)]
)
def test_a_failed_generator_is_reported_and_the_count_still_serves(start, fault):
    board = start(fault)
    assert "CNA: the seeds have NO entropy" in board.console.text()
    assert not device(board).has_entropy
    assert secrets(board).boot_count == 1


@pytest.mark.long
def test_the_wait_for_entropy_does_not_set_off_the_watchdog(start):
    board = start("trng.stalls=on", settings=CAAM | {"lockdown.watchdog_seconds": 1})
    assert "CNA: the seeds have NO entropy" in board.console.text()
    assert "CNA: ok watchdog" in board.console.text()


def blob_for_linux(board, ring):
    """Root asks a ring for the verification blob. None if the bus refuses."""
    job, slot, result, blob = (SPARE_RAM + 0x400 * ring + 0x40 * n for n in range(4))
    page = soc.CAAM + 0x1000 * (ring + 1)
    words = (0xB080_0004, 0xF800_0020, blob, 0x870D_0002)
    registers = {0x04: slot, 0x0C: 1, 0x24: result, 0x2C: 1, 0x54: 1, 0x1C: 1}
    writes = [
        *((job + 4 * n, word) for n, word in enumerate(words)),
        (slot, job),
        *((page + offset, value) for offset, value in registers.items()),
    ]
    status = int(board.run(f"({devmem_script(writes)}) 2>/dev/null; echo $?").output)
    assert status in (0, BUS_ERROR)
    return None if status else peek(board, blob, 32)


@pytest.mark.parametrize(
    "service",
    [PROBE, pytest.param("echo", marks=pytest.mark.long)],
    ids=["own", "echo"],
)
def test_linux_gets_the_blob_on_no_ring(new_board, service):
    board = new_board(
        service=service,
        closed=True,
        fused_mac=FUSED_MAC,
        settings=CAAM | DEVICE_MACS,
        kernel_args=LESS_RAM,
        cores=1,
    )
    assert "CNA: the board is locked down" in board.console.text()
    assert priblob(board) == 3
    assert [blob_for_linux(board, ring) for ring in range(3)] == [None] * 3
    address = board.run("cat /sys/class/net/eth0/address").output.strip()
    assert address == "00:19:b8:01:02:03"


@pytest.mark.long
def test_without_the_key_linux_keeps_caam_and_the_blob_is_not_used(new_board, start):
    """That same job does work, and gives what would be the root secret."""
    settings = {"lockdown.caam": False}
    board = new_board(
        service=PROBE, closed=True, settings=settings, kernel_args=LESS_RAM, cores=1
    )
    assert secrets(board) is None
    assert device(board).obstacle == Obstacle.CAAM_OFF
    assert key_seed_of(blob_for_linux(board, 1)) == secrets(start()).key_seed


def test_the_service_cannot_sign_a_write_to_the_boot_record(start):
    board = start()
    root = board.part.own_secret(board.config)
    own = spec.rpmb_frame(spec.WRITE, 64)
    assert call(board, RPMB_MAC, own) == (Result.OK, spec.with_mac(root, own))
    for block in (0, 1, 63, 364):
        forged = spec.rpmb_frame(spec.WRITE, block)
        assert call(board, RPMB_MAC, forged) == (Result.DENIED, forged)


def test_the_note_and_the_clock_outlast_a_reset_whose_cause_is_known(start):
    board = start("snvs.rtc-start-reads=20")
    assert (device(board).boot_cause, device(board).note) == (Cause.POWER_ON, 0)
    assert call(board, KEEP_NOTE, struct.pack("<I", 0xFFAB_CDEF))[0] == Result.OK
    seconds = wait_until(lambda: device(board).rtc_seconds, lambda now: now > 1)
    resets = {
        Cause.MONITOR: lambda: board.wire.send(question(board, RESET_BOARD, b"", 9)),
        Cause.LINUX: lambda: board.console.send("reset\n"),
        Cause.WATCHDOG: board.reset,
    }
    for cause, how in resets.items():
        reboot(board, how)
        told = device(board)
        assert (told.boot_cause, told.note) == (cause, 0xAB_CDEF)
        assert told.rtc_seconds >= seconds
        seconds = told.rtc_seconds

    reboot(board, lambda: cut_power(board))
    assert (device(board).boot_cause, device(board).note) == (Cause.POWER_ON, 0)


def test_a_clock_that_never_reads_the_same_twice_stands_still(start):
    board = start()
    board.set_switch("/machine/snvs", "rtc-unsteady", True)
    assert device(board).rtc_seconds == 0
    board.set_switch("/machine/snvs", "rtc-unsteady", False)
    wait_until(lambda: device(board).rtc_seconds, lambda now: now > 0)


@contextmanager
def linuxs_announcement(board):
    board.wait_shell()
    with board.wire.capture(sent_by(board.linux.mac)) as capture:
        board.run("lab-network announce")
        yield capture


@pytest.mark.parametrize(
    "failure",
    [
        "caam",
        "self-check",
        *(
            pytest.param(failure, marks=pytest.mark.long)
            for failure in ("snvs", "count")
        ),
    ],
)
def test_a_boot_without_its_secret_does_not_shed_the_stored_policy(
    new_board, tmp_path, failure
):
    RpmbFile(b"another key".ljust(32), 0).save(tmp_path / "rpmb")
    fault, said = {
        "caam": ({"qemu_args": ["-global", "imx8mq-caam.stalls=on"]}, "no private key"),
        "snvs": ({"qemu_args": ["-global", "imx8mq-snvs.config=0"]}, "no private key"),
        "self-check": ({"machine": {"dram-ignored-bit": "30"}}, "fuses stay unread"),
        "count": ({"machine": {"rpmb-file": tmp_path / "rpmb"}}, "no boot count"),
    }[failure]
    board = new_board(
        service="agent", closed=True, settings=STORE, cores=1, wait=False, **fault
    )
    with linuxs_announcement(board) as capture:
        # The agent's answer leaves after whatever Linux has sent. It takes its
        # address late if it has waited for the store.
        board.peer.ping(board.trusted, timeout=120)
    assert said in board.console.text()
    assert capture.frames == []


def test_an_open_part_has_no_policy_to_wait_for(new_board):
    board = new_board(service="agent", fleet=True, cores=1, wait=False)
    with linuxs_announcement(board) as capture:
        capture.expect()
    assert "an open part has none of its own" in board.console.text()
