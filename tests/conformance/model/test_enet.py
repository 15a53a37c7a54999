# SPDX-License-Identifier: BSD-3-Clause
"""The ENET model as a whole: clocks, resets, interrupts, and stock Linux on it."""

import random

import pytest
from enet_driver import (
    BASE,
    EBERR,
    ECR,
    EIMR,
    EIR,
    ETHEREN,
    LAST,
    LOOP,
    MIBC,
    MRBR,
    MS,
    RCR,
    RCR_USUAL,
    RDAR,
    RESET,
    RGMII_EN,
    RINGS_AT,
    RXF,
    RXIC0,
    TDAR,
    TDSR,
    TX_CRC,
    TX_INT,
    TXF,
    TXIC0,
    US,
    frame,
    wire_time,
)

from lab.errors import LabError
from lab.traffic import round_trip_file

ATCR, ATVR, ATPER, ATCOR, ATINC = 0x400, 0x404, 0x40C, 0x410, 0x414
TIMER_ON, TIMER_PERIODIC, CAPTURE = 1, 0x30, 1 << 11
COALESCE_ON_SYSTEM_CLOCK = 3 << 30

UNMAPPED = 0x2C00_0000  # between CoreSight and the peripherals


def test_stock_linux_pings_and_moves_a_file(new_board):
    board = new_board(mode="stock", cores=2)
    board.assert_linux_answers()
    assert board.run("cat /sys/class/net/eth0/speed").output.strip() == "1000"
    assert "AR8035" in board.run("readlink /sys/class/net/eth0/phydev/driver").output
    assert "PTP Hardware Clock: 0" in board.run("ethtool -T eth0").output

    content = random.Random(1).randbytes(1 << 20)
    assert round_trip_file(board, content) == content

    board.set_switch("/machine/enet", "partner-speed", 100)
    board.run("until grep -qx 100 /sys/class/net/eth0/speed; do usleep 10000; done")
    board.assert_linux_answers()


def test_loopback_has_a_clock_only_with_rgmii(enet):
    enet[RCR] = RCR_USUAL & ~RGMII_EN | LOOP
    enet.transmit(frame())
    assert (enet.get("tx-frames0"), enet.received()) == (0, [])
    enet[RCR] = RCR_USUAL | LOOP
    enet.step(MS)
    assert len(enet.received()) == 1


def test_reset_restores_the_registers(enet):
    enet[ECR] = RESET
    assert (enet[ECR], enet[RCR], enet[TDSR[0]]) == (0xF0000000, 0x05EE0001, 0)


def test_buffer_size_has_seven_bits(enet):
    enet[MRBR[0]] = 2048
    assert enet[MRBR[0]] == 0


def test_only_clearing_the_enable_bit_rewinds_the_rings(enet):
    running = enet[ECR]
    enet.transmit(frame(tag=1))
    enet[ECR] = running
    assert enet.transmit(frame(tag=2)) == [frame(tag=2)]

    enet[ECR] = 0
    assert enet[RDAR[0]] == 0
    enet[ECR] = running
    assert enet.transmit(frame(tag=3)) == []
    enet.tx[0].next = 0
    assert enet.transmit(frame(tag=4))[0] == frame(tag=4)
    assert enet.get("restarts") == 2


@pytest.mark.parametrize("address", [UNMAPPED, BASE + TDAR[0]])
def test_a_bus_error_stops_the_mac(enet, address):
    enet[TDSR[0]] = address & ~7
    enet.kick()
    assert enet[EIR] & EBERR
    assert not enet[ECR] & ETHEREN
    assert enet.get("dma-errors") == 1


def test_the_range_of_dma_is_recorded(enet):
    enet.set("clear-counters", True)
    enet.transmit(frame(100))
    assert enet.get("dma-lowest") == RINGS_AT
    assert enet.get("dma-highest") == enet.tx[0].buffer(0) + 99


def test_mac_loopback_needs_no_link(enet):
    enet.set("partner-speed", 0)
    enet[RCR] = RCR_USUAL | LOOP
    assert enet.transmit(frame(tag=7)) == []
    assert [enet.data(each)[:-4] for each in enet.received()] == [frame(tag=7)]


@pytest.mark.parametrize(("ring", "line"), [(0, 2), (1, 0), (2, 1)])
def test_each_ring_has_its_interrupt_line(enet, ring, line):
    enet.transmit(frame(), ring)
    assert enet.machine.irqs == set()
    enet[EIMR] = TXF[ring]
    assert enet.machine.irqs == {line}
    enet[EIR] = TXF[ring]
    assert enet.machine.irqs == set()


def test_a_descriptor_without_int_raises_no_event(enet):
    assert enet.transmit(frame(), extended=0) == [frame()]
    assert enet[EIR] == 0


def test_coalescing_waits_for_the_frame_count(enet):
    enet[TXIC0] = COALESCE_ON_SYSTEM_CLOCK | 3 << 20 | 0xFFFF
    for _ in range(3):
        assert not enet[EIR] & TXF[0]
        enet.transmit(frame())
    assert enet[EIR] & TXF[0]


def test_coalescing_times_out_from_the_first_frame(enet):
    # 1,000 times 64 clocks of 266.67 MHz are 240 microseconds.
    enet[RXIC0] = COALESCE_ON_SYSTEM_CLOCK | 200 << 20 | 1000
    for _ in range(2):
        enet.offer(frame())
        enet.step(120 * US)
    assert not enet[EIR] & RXF[0]
    enet.step(wire_time(60))
    assert enet[EIR] & RXF[0]


def test_mib_counters_count_only_while_enabled(enet):
    t_packets, t_128_to_255, t_octets, r_packets = 0x204, 0x230, 0x244, 0x284
    enet.transmit(frame(200))
    assert enet[t_packets] == 0
    enet[MIBC] = 0
    enet.transmit(frame(200))
    enet.receive(frame(), frame())
    counts = [enet[each] for each in (t_packets, t_128_to_255, t_octets, r_packets)]
    assert counts == [1, 1, 204, 2]


def timer_value(enet):
    enet[ATCR] |= CAPTURE
    return enet[ATVR]


def test_the_1588_timer_counts_wraps_and_is_corrected(enet):
    enet[ATINC], enet[ATPER] = 40, 3 * MS
    enet[ATCR] = TIMER_ON | TIMER_PERIODIC
    enet.step(4 * MS)
    assert timer_value(enet) == MS

    enet[ATVR], enet[ATINC], enet[ATCOR] = 0, 41 << 8 | 40, 9
    enet.step(MS)
    assert timer_value(enet) == MS + MS // 400


def test_frames_are_stamped(enet):
    enet[ATINC], enet[ATCR] = 40, TIMER_ON
    enet.step(MS)
    enet.transmit(frame(), status=LAST | TX_CRC, extended=TX_INT | 1 << 29)
    [received] = enet.receive(frame())
    assert 0 < enet.tx[0][0].timestamp - MS <= wire_time(60)
    assert 0 < received.timestamp - 3 * MS <= wire_time(60)


@pytest.mark.parametrize(("name", "value"), [("starve-ring", 3), ("partner-speed", 5)])
def test_a_switch_refuses_a_bad_value(enet, name, value):
    with pytest.raises(LabError, match=f"{name} must be"):
        enet.set(name, value)
