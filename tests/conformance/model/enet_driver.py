# SPDX-License-Identifier: BSD-3-Clause
"""A small ENET driver over qtest. Its numbers are those of Linux 5.10 fec.h."""

import select
import struct
from dataclasses import dataclass

PATH = "/machine/enet"
BASE = 0x30BE0000
INPUTS = (
    *("clock", "ref-clock", "ref-clock-exact", "timer-clock"),
    *("mdio-out", "mdio-in", "tx-pads", "rx-pads"),
)
US = 1000
MS = 1000 * US
LINK_TRAINING = 20 * MS

EIR, EIMR, ECR, MMFR, MSCR, MIBC = 0x004, 0x008, 0x024, 0x040, 0x044, 0x064
RCR, TCR, PALR, PAUR, OPD = 0x084, 0x0C4, 0x0E4, 0x0E8, 0x0EC
TXIC0, RXIC0, IAUR, GAUR = 0x0F0, 0x100, 0x118, 0x120
FTRL, TACC, RACC, QOS = 0x1B0, 0x1C0, 0x1C4, 0x1F0
RDAR, TDAR = (0x010, 0x1E0, 0x1E8), (0x014, 0x1E4, 0x1EC)
RDSR, TDSR = (0x180, 0x160, 0x16C), (0x184, 0x164, 0x170)
MRBR = (0x188, 0x168, 0x174)
RCMR, DMACFG = {1: 0x1C8, 2: 0x1CC}, {1: 0x1D8, 2: 0x1DC}

RESET, ETHEREN, EN1588, GIGABIT, DBSWP = 1, 1 << 1, 1 << 4, 1 << 5, 1 << 8
LOOP, PROM, BC_REJ, FCE, RMII_10T = 1, 1 << 3, 1 << 4, 1 << 5, 1 << 9
RGMII_EN = 1 << 6
RCR_USUAL = 1522 << 16 | 0x44
CLASS_EN = 1 << 16
TXF, RXF = (1 << 27, 1 << 3, 1 << 7), (1 << 25, 1 << 1, 1 << 5)
EBERR, MII, GRA = 1 << 22, 1 << 23, 1 << 28

OWNED, WRAP, LAST, TX_CRC = 0x8000, 0x2000, 0x0800, 0x0400
TX_INT, RX_INT = 1 << 30, 1 << 23

PHY = 4
BMCR, BMSR, DEBUG_ADDRESS, DEBUG_DATA = 0, 1, 0x1D, 0x1E
# 64 bits at 266.67 MHz / (2 * (53 + 1)).
MDIO_DIVIDER, MDIO_FRAME = 53, 25_920

MAC = bytes.fromhex("020000000001")
RING_SIZE = 32
RINGS_AT, BUFFERS_AT = 0x5000_0000, 0x5010_0000


def frame(size=60, *, to=MAC, tag=0, rest=b"\x88\xb5"):
    """A frame without its FCS. `tag` fills it, to tell frames apart."""
    return (to + bytes.fromhex("020000000002") + rest).ljust(size, bytes([tag]))


def wire_time(size, speed=1000):
    """Nanoseconds for a frame with its FCS, preamble and gap."""
    return (size + 4 + 8 + 12) * 8000 // speed


@dataclass
class Descriptor:
    length: int
    status: int
    buffer: int
    extended: int
    protocol: int
    update: int
    timestamp: int


class Ring:
    def __init__(self, machine, slot):
        self._machine = machine
        self.base = RINGS_AT + slot * 0x1000
        self._buffers = BUFFERS_AT + slot * RING_SIZE * 2048
        self.next = 0

    def buffer(self, index):
        return self._buffers + index * 2048

    def pack(self, index, length, status, extended):
        status |= WRAP if index == RING_SIZE - 1 else 0
        return struct.pack("<HHII20x", length, status, self.buffer(index), extended)

    def fill(self, status, extended=0):
        self.next = 0
        ring = (self.pack(index, 0, status, extended) for index in range(RING_SIZE))
        self._machine.write(self.base, b"".join(ring))

    def put(self, index, length, status, extended):
        descriptor = self.pack(index, length, status, extended)
        self._machine.write(self.base + 32 * index, descriptor)

    def __getitem__(self, index):
        raw = self._machine.read(self.base + 32 * index, 24)
        return Descriptor(*struct.unpack("<HHIIIII", raw))


class Enet:
    def __init__(self, machine):
        self.machine = machine
        self.step = machine.step
        self.tx = [Ring(machine, slot) for slot in range(3)]
        self.rx = [Ring(machine, slot) for slot in range(3, 6)]

    def __getitem__(self, register):
        return self.machine.readl(BASE + register)

    def __setitem__(self, register, value):
        self.machine.writel(BASE + register, value)

    def get(self, name):
        return self.machine.get(PATH, name)

    def set(self, name, value):
        self.machine.set(PATH, name, value)

    def pin(self, name, level):
        self.machine.command(f"set_irq_in {PATH} {name} 0 {level}")

    def power_on(self):
        """As after a reset of the board, with clocks and a gigabit link."""
        for name in INPUTS:
            self.pin(name, 1)
        self[ECR] = RESET
        self.pin("phy-reset", 0)
        self.set("partner-speed", 1000)
        self.set("starve-ring", -1)
        self.set("force-tdar-race", False)
        self.pin("phy-reset", 1)
        self.bring_link_up()

    def bring_link_up(self):
        self[MSCR] = MDIO_DIVIDER << 1
        self.phy_debug(5, 1 << 8)
        self.step(LINK_TRAINING)
        self.sent()
        self.set("clear-counters", True)

    def start(self, speed=1000):
        self[ECR] = 0
        self[PALR], self[PAUR] = struct.unpack(">II", MAC + b"\0\0")
        self[RCR] = RCR_USUAL | (RMII_10T if speed == 10 else 0)
        for ring in range(3):
            self.tx[ring].fill(0)
            self.rx[ring].fill(OWNED, RX_INT)
            self[TDSR[ring]], self[RDSR[ring]] = self.tx[ring].base, self.rx[ring].base
            self[MRBR[ring]] = 0x7C0
        self[DMACFG[1]] = self[DMACFG[2]] = CLASS_EN | 0x200
        self[ECR] = ETHEREN | EN1588 | DBSWP | (GIGABIT if speed == 1000 else 0)
        for register in RDAR:
            self[register] = 0
        self[EIR] = 0xFFFFFFFF

    def queue(self, data, ring=0, status=LAST | TX_CRC, extended=TX_INT):
        tx = self.tx[ring]
        self.machine.write(tx.buffer(tx.next), data)
        tx.put(tx.next, len(data), OWNED | status, extended)
        tx.next = (tx.next + 1) % RING_SIZE

    def kick(self, ring=0):
        self[TDAR[ring]] = 0

    def transmit(self, data, ring=0, **descriptor):
        """Send one frame, and return what comes out of the cable."""
        self.queue(data, ring, **descriptor)
        self.kick(ring)
        self.step(2 * MS)
        return self.sent()

    def sent(self):
        """QEMU writes a frame to the cable before it answers the next command."""
        cable, stream, frames = self.machine.cable, b"", []
        while select.select([cable], [], [], 0)[0]:
            stream += cable.recv(1 << 20)
        while stream:
            end = 4 + int.from_bytes(stream[:4])
            frames.append(stream[4:end])
            stream = stream[end:]
        return frames

    def offer(self, *frames):
        """Have the link partner start to send, without letting time pass."""
        self.machine.cable.sendall(b"".join(len(f).to_bytes(4) + f for f in frames))
        # QEMU's main loop has served the cable by the time that it answers twice.
        self.machine.readl(RINGS_AT)
        self.machine.readl(RINGS_AT)

    def received(self, ring=0):
        """The descriptors that were filled since the last call."""
        rx, filled = self.rx[ring], []
        while rx.next < RING_SIZE and not (descriptor := rx[rx.next]).status & OWNED:
            filled.append(descriptor)
            rx.next += 1
        return filled

    def receive(self, *frames, ring=0):
        self.offer(*frames)
        self.step(2 * MS)
        return self.received(ring)

    def data(self, descriptor):
        return self.machine.read(descriptor.buffer, descriptor.length)

    def mdio_start(self, operation, register, value=0, phy=PHY):
        self[EIR] = MII
        header = 1 << 14 | operation << 12 | phy << 7 | register << 2 | 2
        self[MMFR] = header << 16 | value

    def phy_read(self, register, phy=PHY):
        self.mdio_start(2, register, phy=phy)
        self.step(MDIO_FRAME)
        return self[MMFR] & 0xFFFF

    def phy_write(self, register, value):
        self.mdio_start(1, register, value)
        self.step(MDIO_FRAME)

    def phy_debug(self, register, value):
        self.phy_write(DEBUG_ADDRESS, register)
        self.phy_write(DEBUG_DATA, value)

    def passes_frames(self):
        """Whether a frame gets out, and whether one gets in."""
        return self.transmit(frame()) == [frame()], len(self.receive(frame())) == 1
