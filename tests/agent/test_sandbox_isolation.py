# SPDX-License-Identifier: BSD-3-Clause
"""What a sandboxed service can touch, and for how long.

Time on this board is a count of instructions, 16 ns each, so the host's load
cannot change it. It has one core, which therefore runs every slice.
"""

import pytest
import raw_emmc
import soc_map as soc
from monitor_calls import Result
from sandbox_orders import KEPT, SERVICE, Unruly, unruly_board

from build.image import layout

SHARE = 50
IMAGE, RAM = 0x10_0000, 0x1000_0000
SHIM = 0x8_0000
MANIFEST = range(0x3000_0000, 0x3000_4000)
KEPT_PAGE = range(0x3001_0000, 0x3001_1000)
STAGING = range(0x3400_0000, 0x3800_0000)
RETURN = 0xD65F03C0
ENET, GIC = 0x30BE_0000, 0x3880_0000
RECEIVE, SEND, GET_STATUS, GET_SECRETS = 0x10001, 0x10002, 0x10006, 0x1000A


@pytest.fixture(scope="module")
def unruly(pytestconfig, shared_target):
    settings = {"service.cpu_percent": SHARE, "service.on_failure": "pass"}
    with (
        shared_target.paused(),
        unruly_board(
            pytestconfig, settings=settings, cores=1, icount="shift=4,sleep=off"
        ) as service,
    ):
        # From here on, Linux's own EL0 may do all that the service may not.
        with service.witnessed("slices=0"):
            pass
        yield service


def test_service_can_use_its_own_memory(unruly):
    data = unruly.ask("data")
    assert not unruly.faults_on("load", IMAGE)
    assert not unruly.faults_on("store", data, RETURN)
    assert not unruly.faults_on("jump", unruly.symbols["try_nothing"])
    assert unruly.ask("load", data) == RETURN


def test_an_overrun_on_the_stack_is_a_fault_unless_it_knows_the_canary(unruly):
    """The service's buffer has three words."""

    def canary():
        address = unruly.symbols["__stack_chk_guard"]
        return unruly.ask("load", address) | unruly.ask("load", address + 4) << 32

    first = canary()
    assert not unruly.faults_on("fill", 3, 0)
    assert not unruly.faults_on("fill", 4, first)

    before = unruly.report().counters
    unruly.tell("fill", 4, first ^ 1 << 63)
    counted = unruly.report().counters - before
    assert counted["service_faults"] == counted["service_restarts"] == 1
    # What one life gave away is of no use against the next.
    assert unruly.faults_on("fill", 4, first)
    assert canary() != first


def test_service_reaches_no_other_memory(unruly):
    config = unruly.board.config
    places = {
        "null": 0,
        "its vectors": SHIM,
        "below its code": IMAGE - 4,
        "past its constants": IMAGE + unruly.symbols["CNA_SERVICE_READ_ONLY_SIZE"],
        "below the manifest": MANIFEST.start - 4,
        "past the manifest": MANIFEST.stop,
        "the staging area, outside a hold": STAGING.start,
        "below its stack": RAM - 4,
        "past its RAM": RAM + unruly.symbols["CNA_SERVICE_RAM_SIZE"],
        "the monitor": config.secure_base,
        "the end of secure memory": config.secure_base + config.secure_size - 4,
        "Linux's RAM": soc.DRAM + 0x20_0000,
        "Linux's kernel": 0xFFFF_8000_1001_0000,
        "ENET": ENET,
        "the GIC": GIC,
        "the fuses": soc.OCOTP,
    }
    for name, address in places.items():
        for verb in ("load", "store"):
            assert unruly.faults_on(verb, address), f"{verb}: {name}"


def test_service_cannot_write_what_it_may_only_read(unruly):
    constants = IMAGE + unruly.symbols["CNA_SERVICE_CODE_SIZE"]
    end = IMAGE + unruly.symbols["CNA_SERVICE_READ_ONLY_SIZE"]
    assert unruly.ask("load", MANIFEST.start).to_bytes(4, "little").hex() == "d00dfeed"
    for area in (range(IMAGE, constants), range(constants, end), MANIFEST):
        for address in (area.start, area.stop - 4):
            word = unruly.ask("load", address)
            assert unruly.faults_on("store", address, word ^ 1), hex(address)
            assert unruly.ask("load", address) == word


def assert_is_data_that_outlasts_a_restart(unruly, area):
    ends = (area.start, area.stop - 4)
    for address in ends:
        unruly.ask("store", address, RETURN)
        assert unruly.faults_on("jump", address), hex(address)
    for address in (area.start - 4, area.stop):
        for verb in ("load", "store"):
            assert unruly.faults_on(verb, address), f"{verb}: {address:#x}"
    assert [unruly.ask("load", address) for address in ends] == [RETURN] * 2


def test_kept_page_is_data_and_has_no_neighbours(unruly):
    assert_is_data_that_outlasts_a_restart(unruly, KEPT_PAGE)


def test_staging_area_of_a_hold_is_data_and_has_no_neighbours(new_board):
    board = new_board(
        service=SERVICE,
        updates=True,
        root_secret=bytes(range(32)),
        cores=1,
        qemu_args=["-S"],
        wait=False,
    )
    slot_a = layout.SLOT_A.offset // layout.SECTOR
    raw_emmc.write_sector(board.emmc, slot_a, bytes(layout.SECTOR))
    board.qmp("cont")
    board.console.expect("CNA: holding", since=0)
    assert_is_data_that_outlasts_a_restart(Unruly(board), STAGING)


def test_no_page_is_both_writable_and_executable(unruly):
    constants = IMAGE + unruly.symbols["CNA_SERVICE_CODE_SIZE"]
    assert unruly.faults_on("store", unruly.symbols["try_nothing"], 0xD503201F)
    assert unruly.faults_on("store", constants)
    assert unruly.faults_on("jump", unruly.ask("data"))
    assert unruly.faults_on("jump", SHIM)


@pytest.mark.parametrize(
    "name",
    [
        *("undefined", "breakpoint", "smc", "hvc", "wfi", "stack_overflow"),
        *("simd", "fp_status", "mask_interrupts", "el1_register", "cache_flush"),
        *("virtual_counter", "linux_timer", "secure_timer"),
        *("cycle_counter", "debug_channel"),
    ],
)
def test_instruction_faults(unruly, name):
    assert unruly.faults_on("jump", unruly.symbols[f"try_{name}"])


def test_monitor_refuses_pointers_that_are_not_the_services(unruly):
    before = unruly.report().counters
    monitor = unruly.board.config.secure_base
    calls = [
        *((number, place, 64) for number in (RECEIVE, SEND) for place in (monitor, 0)),
        (SEND, soc.DRAM, 64),
        (SEND, RAM, 2**64 - 1),
        (GET_STATUS, IMAGE),
        (GET_STATUS, MANIFEST.start),
        (GET_SECRETS, soc.DRAM),
    ]
    for call in calls:
        assert unruly.ask("call", *call) - 2**64 == Result.RANGE, call
    assert unruly.ask("call", 0x20001, RAM, 64) - 2**64 == Result.NOT_SUPPORTED
    counted = unruly.report().counters - before
    assert counted["service_bad_calls"] == len(calls) + 1
    assert counted["service_restarts"] == 0


def test_a_lasting_variable_starts_as_zeros_and_outlasts_a_restart(unruly):
    address = unruly.ask("last")
    assert unruly.ask("load", address) == 0
    unruly.ask("store", address, RETURN)
    assert unruly.faults_on("jump", address)
    assert unruly.ask("load", address) == RETURN


def test_restart_brings_a_new_seed_and_none_of_the_old_memory(unruly):
    seeds = {bytes(32)}
    for _ in range(3):
        unruly.ask("mark", 1234)
        old = unruly.report()
        assert old.marks == (1234, 1234)
        assert unruly.faults_on("load", 0)
        new = unruly.report()
        assert new.marks == (0xDA7A, 0)
        assert (new.counters - old.counters)["service_restarts"] == 1
        seeds |= {old.seed, new.seed}
    assert len(seeds) == 5


def test_no_register_leaks_either_way(unruly):
    with unruly.witnessed() as linux:
        unruly.tell("keep")
    assert unruly.stop_keeping() == KEPT
    assert linux.changed == "nothing"
    assert linux.longest_us < 1000


@pytest.mark.parametrize(
    "entry", ["ticks", pytest.param("calls", marks=pytest.mark.long)]
)
def test_endless_loop_gets_its_share_in_slices_under_1_ms(unruly, entry):
    before = unruly.report().counters
    unruly.linux.recount()
    with unruly.witnessed(f"slices=400 calls={int(entry == 'calls')}") as linux:
        unruly.tell("jump", unruly.symbols["try_loop"])
        unruly.tell("waiting")
    print(
        f"In {entry}: away for {linux.longest_us} us at most, {linux.percent}% in all"
    )
    assert 400 < linux.longest_us < 1000
    assert SHARE - 10 <= linux.percent <= SHARE + 5

    unruly.board.assert_linux_answers()
    unruly.linux.wait_counted(lambda counted: counted["service_stalls"])
    assert (unruly.report().counters - before)["service_restarts"] == 1


def test_pass_lets_linux_by_a_service_that_keeps_failing(unruly):
    with unruly.failing():
        for _ in range(3):
            unruly.board.peer.ping(unruly.board.linux, attempts=1)
            unruly.wait_for_more("service_faults")
    unruly.board.assert_trusted_answers()
