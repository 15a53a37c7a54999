# SPDX-License-Identifier: BSD-3-Clause
"""The model's RPMB, spoken to through uSDHC1."""

import random
from contextlib import contextmanager

import pytest
import raw_emmc
import raw_rpmb as rpmb
from raw_rpmb import Frame, RpmbFile
from soc_machine import MACHINE, SocMachine
from soc_map import DRAM
from test_soc_emmc import drive, make_emmc

KEY, OTHER_KEY = bytes(range(32)), bytes(range(1, 33))
NONCE = bytes(range(16))
FIRST, SECOND = (random.Random(n).randbytes(rpmb.BLOCK_SIZE) for n in range(2))
BLANK = bytes(rpmb.BLOCK_SIZE)


class Card:
    def __init__(self, machine):
        self.machine = machine
        self.select()

    def select(self):
        self.machine.write_all(
            raw_emmc.select_card() + raw_emmc.select_partition(raw_emmc.RPMB)
        )

    def send(self, frames, reliable=False):
        self.machine.write(DRAM, rpmb.pack(frames))
        writes = raw_emmc.counted_transfer(DRAM, len(frames), True, reliable)
        self.machine.write_all(writes)

    def ask(self, request, count=1):
        self.send([request])
        self.machine.write_all(raw_emmc.counted_transfer(DRAM, count, False))
        return rpmb.unpack(self.machine.read(DRAM, count * raw_emmc.SECTOR))

    def change(self, frames, reliable=True):
        self.send(frames, reliable)
        (answer,) = self.ask(Frame(type=rpmb.RESULT))
        assert answer.type == frames[0].type << 8
        return answer

    def program(self, key):
        return self.change([Frame(mac=key, type=rpmb.PROGRAM_KEY)]).result

    def write(self, *blocks, counter=0, address=0, key=KEY, reliable=True):
        header = Frame(counter=counter, address=address, blocks=len(blocks))
        frames = [header._replace(data=data, type=rpmb.WRITE) for data in blocks]
        frames[-1] = frames[-1]._replace(mac=rpmb.mac(key, frames))
        return self.change(frames, reliable)

    def authenticated(self, request, count=1):
        answers = self.ask(request._replace(nonce=NONCE), count)
        last = answers[-1]
        assert (last.type, last.nonce) == (request.type << 8, NONCE)
        assert last.mac == rpmb.mac(KEY, answers)
        return answers

    def counter(self):
        return self.authenticated(Frame(type=rpmb.COUNTER))[0].counter

    def read(self, address, count=1):
        answers = self.authenticated(Frame(type=rpmb.READ, address=address), count)
        assert answers[-1].result == rpmb.OK
        return [answer.data for answer in answers]


@contextmanager
def powered(folder):
    file = str(folder / "rpmb").replace(",", ",,")
    arguments = (*drive(make_emmc(folder)), "-machine", f"rpmb-file={file}")
    with SocMachine(*arguments) as machine:
        yield Card(machine)


@pytest.fixture
def card(tmp_path):
    with powered(tmp_path) as card:
        assert card.program(KEY) == rpmb.OK
        yield card


def test_blank_rpmb_only_takes_a_key_and_only_once(tmp_path):
    with powered(tmp_path) as card:
        for request in (rpmb.COUNTER, rpmb.READ):
            assert card.ask(Frame(type=request))[0].result == rpmb.NO_KEY
        assert card.write(FIRST, key=bytes(32)).result == rpmb.NO_KEY
        assert card.program(KEY) == rpmb.OK
        assert card.program(OTHER_KEY) == rpmb.WRITE_FAILED
        assert card.counter() == 0


def test_write_is_authenticated_counted_and_read_back(card):
    answer = card.write(FIRST, SECOND, address=510)
    assert (answer.result, answer.counter, answer.address) == (rpmb.OK, 1, 510)
    assert answer.mac == rpmb.mac(KEY, [answer])
    assert card.read(509, 3) == [BLANK, FIRST, SECOND]
    assert card.counter() == 1


def test_bad_requests_change_nothing(card):
    assert card.write(FIRST).result == rpmb.OK
    assert card.write(SECOND).result == rpmb.BAD_COUNTER
    assert card.write(SECOND, counter=2).result == rpmb.BAD_COUNTER
    assert card.write(SECOND, counter=1, key=OTHER_KEY).result == rpmb.BAD_MAC
    assert card.write(SECOND, counter=1, address=512).result == rpmb.BAD_ADDRESS
    assert card.write(SECOND, counter=1, reliable=False).result == rpmb.GENERAL
    assert card.ask(Frame(type=rpmb.READ, address=512))[0].result == rpmb.BAD_ADDRESS
    assert card.ask(Frame(type=9))[0].result == rpmb.GENERAL
    card.machine.write(DRAM, SECOND * 2)
    card.machine.write_all(raw_emmc.memory_to_card(DRAM, 0))
    assert (card.counter(), card.read(0)) == (1, [FIRST])


def test_key_counter_and_data_outlast_qemu(tmp_path):
    with powered(tmp_path) as card:
        card.program(KEY)
        card.write(FIRST, address=3)
    with powered(tmp_path) as card:
        assert (card.counter(), card.read(3)) == (1, [FIRST])


@pytest.mark.parametrize(
    ("switch", "number"), [("cut-power-after-writes", 1), ("cut-power-during-write", 2)]
)
def test_power_cut_leaves_a_write_whole_or_undone(card, switch, number):
    card.machine.set(MACHINE, switch, number)
    for counter, data in enumerate((FIRST, SECOND)):
        card.send([rpmb.signed_write(KEY, counter, 0, data)], reliable=True)
    assert not card.machine.get(MACHINE, "power")
    card.machine.set(MACHINE, "power", True)
    card.select()
    assert (card.counter(), card.read(0)) == (1, [FIRST])


def test_key_and_each_accepted_request_count_as_one_write(card):
    card.write(FIRST, SECOND, address=4)
    card.write(FIRST, key=OTHER_KEY, counter=1)
    card.read(4)
    assert card.machine.get(MACHINE, "emmc-writes") == 2
    assert card.machine.get("/machine/emmc", "write-log") == "rpmb 0 1\nrpmb 4 1\n"


def test_counter_stops_at_its_end(tmp_path):
    last = 0xFFFF_FFFF
    RpmbFile(KEY, last - 1).save(tmp_path / "rpmb")
    with powered(tmp_path) as card:
        assert card.write(FIRST, counter=last - 1).result == rpmb.EXPIRED
        refused = card.write(SECOND, counter=last)
        assert refused.result == rpmb.EXPIRED | rpmb.WRITE_FAILED
        assert card.counter() == last
