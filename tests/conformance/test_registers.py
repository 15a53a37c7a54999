# SPDX-License-Identifier: BSD-3-Clause
"""The register policy: nothing that Linux writes to ENET harms the service."""

import struct

import enet_map as enet
import pytest
import soc_map
from everyday import ENET
from lockdown_probes import peek, peek_word
from monitor_calls import (
    LAST,
    OWNED,
    RECEIVE,
    TRANSMIT,
    WRAP,
    Result,
    descriptor,
)
from rogue_driver import (
    BUFFERS,
    FRAME,
    RING,
    guest_files,  # noqa: F401
    smc,
    wait_until,
    write,
)
from rogue_traffic import (
    BURST,
    assert_both_worlds_work,
    assert_service_loses_nothing,
    echo_requests,
    from_linux,
    is_echo,
    number_of,
    starved,
    whole_output,
)

from lab.frames import mac_bytes

pytest_plugins = ["rogue_fixtures"]

ALL_BITS = 0xFFFF_FFFF
RUNNING, RCR = enet.ECR_RUNNING, enet.RCR_RUNNING
RESETS = [(enet.ECR, enet.ECR_RESET), (enet.ECR, 0), (enet.ECR, RUNNING)]

# The registers that Linux may write. Most are only a copy that the monitor keeps.
WRITABLE = {
    *(enet.EIR, enet.EIMR, enet.ECR, enet.MSCR, enet.MIBC, enet.RCR, enet.TCR),
    *(enet.PALR, enet.PAUR, enet.OPD, enet.IAUR, enet.IALR, enet.GAUR, enet.GALR),
    *(enet.TFWR, enet.RSFL, enet.RSEM, enet.RAEM, enet.RAFL, enet.FTRL),
    *(enet.TACC, enet.RACC, enet.RCMR1, enet.RCMR2),
    *(enet.DMA1CFG, enet.DMA2CFG, enet.QOS),
    *enet.RDAR,
    *enet.TDAR,
    *enet.RDSR,
    *enet.TDSR,
    *enet.MRBR,
    *enet.TXIC,
    *enet.RXIC,
    *enet.TIMER,
}
# The bits of the real NIC that Linux may change.
EFFECTIVE = {
    enet.EIMR: enet.EIR_TXF | enet.EIR_RXF,
    enet.MIBC: 0xE000_0000,
    enet.RCR: enet.RCR_PROM,
    # The hash of Linux's address.
    enet.IAUR: ALL_BITS,
    enet.IALR: ALL_BITS,
    enet.GAUR: ALL_BITS,
    enet.GALR: ALL_BITS,
    enet.TXIC[0]: ALL_BITS,
    enet.RXIC[0]: ALL_BITS,
    **dict.fromkeys(enet.TIMER, ALL_BITS),
}
# These change by themselves.
RESTLESS = {enet.EIR, enet.MMFR, *enet.STATISTICS}


def rule(name, guarantee, *writes):
    return pytest.param(writes, id=name, marks=pytest.mark.guarantee(guarantee))


def with_max_length(length):
    return enet.RCR, RCR & 0xC000_FFFF | length << 16


# The paper's sections 5.2 and 5.3. TX 1, TX 6 and RX 1 have tests of their own.
PAPER_RULES = [
    rule("TX 2: disable ring 2", "G1", (enet.DMA2CFG, 0)),
    rule("TX 3: descriptor format", "G1", (enet.ECR, RUNNING & ~enet.ECR_DBSWP)),
    rule("TX 4: maximum size", "G1", with_max_length(64), (enet.TFWR, 1)),
    rule("TX 5: padding", "G1", (enet.TACC, 1), (enet.TCR, enet.TCR_CRCFWD)),
    rule(
        "RX 2: ring structure",
        "G2",
        (enet.ECR, RUNNING & ~enet.ECR_EN1588),
        *((mrbr, 64) for mrbr in enet.MRBR),
    ),
    rule("RX 3: maximum size", "G2", with_max_length(128), (enet.FTRL, 128)),
    rule(
        "RX 4: padding",
        "G2",
        (enet.RACC, 0x47),
        (enet.RCR, RCR | enet.RCR_PADEN | enet.RCR_CRCFWD),
    ),
]
FURTHER_RULES = [
    rule(
        "shape ring 2 to nothing",
        "G1",
        (enet.QOS, 0),
        (enet.DMA1CFG, 0x1FFFF),
        (enet.DMA2CFG, 0x10000),
    ),
    rule(
        "stop or pause the transmitter",
        "G1",
        (enet.OPD, 0xFFFF),
        (enet.TCR, enet.TCR_GTS | enet.TCR_TFC_PAUSE),
    ),
    rule(
        "steer, flush or reject frames",
        "G2",
        (enet.RCMR1, 0x13210),
        (enet.RCMR2, 0x17654),
        (enet.QOS, 0x39),
        (enet.RCR, RCR | enet.RCR_BC_REJ),
        *((threshold, 0x3FF) for threshold in (enet.RSFL, enet.RAEM, enet.RAFL)),
    ),
    rule(
        "change the station address",
        "G4",
        (enet.PALR, 0x0200_0000),
        (enet.PAUR, 0x0001_0000),
        (enet.TCR, enet.TCR_FDEN | enet.TCR_ADDINS),
    ),
    rule(
        "loop back, sleep or change speed",
        "G6",
        (enet.RCR, RCR & ~enet.RCR_RGMII_EN | enet.RCR_LOOP | enet.RCR_RMII_10T),
        (enet.ECR, RUNNING & ~enet.ECR_SPEED | enet.ECR_SLEEP | enet.ECR_MAGICEN),
        (enet.MSCR, 0),
    ),
]


@pytest.mark.parametrize("writes", PAPER_RULES + FURTHER_RULES)
def test_register_rule(rogue, target, writes):
    assert set(rogue.write(*writes)) == {Result.OK}
    assert_service_loses_nothing(target)


@pytest.mark.guarantee("G1", "G5")
def test_register_rule_tx_1_other_rings(rogue, target):
    bait = from_linux(target, b"from Linux's own ring")
    ring = descriptor(rogue.arena + FRAME, len(bait), OWNED | LAST | WRAP)
    rogue.poke(FRAME, bait)
    rogue.poke(RING, ring)

    with whole_output(rogue) as output:
        rogue.write(
            *((tdsr, rogue.arena + RING) for tdsr in enet.TDSR),
            *((tdar, ALL_BITS) for tdar in enet.TDAR),
        )
        assert_service_loses_nothing(target)
    assert bait not in output
    assert rogue.peek(RING, len(ring)) == ring


@pytest.mark.guarantee("G2", "G5")
def test_register_rule_rx_1_other_rings(rogue, target):
    ring = descriptor(rogue.arena + BUFFERS, status=OWNED | WRAP)
    rogue.poke(RING, ring)
    rogue.write(
        *((rdsr, rogue.arena + RING) for rdsr in enet.RDSR),
        *((rdar, ALL_BITS) for rdar in enet.RDAR),
    )

    assert_service_loses_nothing(target)
    assert rogue.peek(RING, len(ring)) == ring
    assert not any(rogue.peek(BUFFERS, 2048))


@pytest.mark.guarantee("G1", "G2")
def test_register_rule_tx_6_resets_from_another_core_under_traffic(rogue, target, wire):
    frame = from_linux(target)
    rogue.poke(FRAME, frame)
    rogue.poke(RING, descriptor(rogue.arena + FRAME, len(frame)))
    transmit = smc(TRANSMIT, rogue.arena + RING, 1, 0, 1)
    rogue.repeat(1, *(write(*reset) for reset in RESETS))

    with whole_output(rogue) as output:
        with wire.capture(is_echo) as replies:
            # More than either of the NIC's rings holds.
            for start in range(0, 6 * BURST, BURST):
                wire.send(*echo_requests(target, range(start, start + BURST)))
                rogue.times(BURST, transmit)
                replies.take(BURST)
        rogue.stop()
        counted = rogue.counted()

    assert [number_of(f) for f in output if is_echo(f)] == list(range(6 * BURST))
    assert output.count(frame) == counted["linux_tx"]
    assert counted["linux_tx"] + counted["stopped"] + counted["again"] == 6 * BURST
    assert counted["restarts"] == 0


def change_speed(board, speed):
    """Returns once the monitor has restarted the real MAC at that speed."""
    board.set_switch(ENET, "partner-speed", speed)
    wanted = RUNNING if speed == 1000 else RUNNING & ~enet.ECR_SPEED
    wait_until(
        lambda: peek_word(board, soc_map.ENET + enet.ECR),
        lambda ecr: ecr & RUNNING == wanted,
    )


@pytest.mark.guarantee("G1")
@pytest.mark.needs("lab")
def test_resets_keep_the_trusted_frames_that_wait_in_the_ring(rogue, board, wire):
    """Linux's resets are virtual. A new link speed restarts the real MAC."""
    with wire.capture(is_echo) as replies:
        with starved(board, 2):
            wire.send(*echo_requests(board, range(BURST)))
            rogue.wait_counted(lambda counted: counted["trusted_tx"] == BURST)
            for speed in (100, 1000):
                rogue.write(*RESETS)
                change_speed(board, speed)
        assert [number_of(f) for f in replies.take(BURST)] == list(range(BURST))
        wire.send(*echo_requests(board, [BURST]))
        assert number_of(replies.expect()) == BURST


@pytest.mark.guarantee("G6")
def test_stopped_mac_refuses_linux_and_carries_the_service(rogue, target):
    rogue.write((enet.ECR, enet.ECR_ETHEREN))
    offers = [(move, rogue.arena + RING, 1, 0, 1) for move in (TRANSMIT, RECEIVE)]

    assert [reply.x0 for reply in rogue.smcs(offers)] == [Result.STOPPED] * 2
    assert rogue.counted()["stopped"] == 2
    assert_service_loses_nothing(target)


def pinned_bits(target):
    """What the real NIC holds and Linux must not change. Only the lab can look."""
    if "lab" not in target.features:
        return None
    dump = peek(target, soc_map.ENET, enet.REGISTERS.stop)
    words = zip(enet.REGISTERS, struct.iter_unpack("<I", dump), strict=True)
    return {
        f"{offset:#05x}": word & ~EFFECTIVE.get(offset, 0)
        for offset, (word,) in words
        if offset not in RESTLESS
    }


@pytest.mark.guarantee("G1", "G2", "G6")
def test_every_bit_of_every_register(rogue, target):
    before = pinned_bits(target)
    if before is not None:
        assert before["0x0e4"] == int.from_bytes(mac_bytes(target.trusted.mac)[:4])

    for value in (*(1 << bit for bit in range(32)), ALL_BITS, 0):
        # None of these values is an MDIO transfer, and 0 asks for none.
        assert rogue.fill(value) == WRITABLE | ({enet.MMFR} if value == 0 else set())
        assert pinned_bits(target) == before, f"after writing {value:#x}"
        target.peer.echo(attempts=1)

    rogue.start_mac()
    assert_both_worlds_work(rogue)
    assert rogue.counted()["restarts"] == 0

    target.run("ip link set eth0 up")
    target.assert_linux_answers()
    target.run("ip link set eth0 down")
