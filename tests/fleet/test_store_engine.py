# SPDX-License-Identifier: BSD-3-Clause
"""What the store keeps, with honest couriers. On the host: see bare_store."""

import ctypes
import struct

import pytest
import secrets_spec
import store_format
from bare_store import EMPTY, LONGEST_PAUSE_SECONDS, noise
from courier import CARRY, HELLO, IDLE, Message, honest, on_writes, withholds
from rpmb_card import COUNTER_MAX, READ, Card, Frame
from store_format import FIRST_BLOCK, LAST_BLOCK, PARTS, PIECE_SIZE, ROOT_BLOCKS
from transport_rig import ORIGIN_DEVELOPMENT

from lab.provisioning import ROOT_SECRET

pytest_plugins = ["bare_store"]

KEY = secrets_spec.rpmb_key(ROOT_SECRET)
SOME = {"rules": noise(700), "trust": noise(1500), "clock": noise(20)}
NEVER = 2**64 - 1


def writes_of(store, action):
    before = len(store.card.written)
    action()
    return [block for block in store.card.written[before:] if block >= FIRST_BLOCK]


@pytest.mark.parametrize("fill", [bytes, lambda size: b"\xff" * size, noise])
def test_a_card_that_was_never_written_is_an_empty_store(new_store, fill):
    view = new_store(card=Card(KEY, fill=fill)).look()
    assert (view.state, view.parts, view.lost) == ("ready", EMPTY, set())


@pytest.mark.parametrize("size", [1, 228, 229, PIECE_SIZE, PIECE_SIZE + 1, 3000])
def test_a_part_outlasts_a_power_cut(store, size):
    store.store(trust=noise(size))
    assert store.stored() == EMPTY | {"trust": noise(size)}
    store.cut_power()
    view = store.look()
    assert (view.state, view.lost) == ("ready", set())
    assert view.parts == EMPTY | {"trust": noise(size)}


def test_every_part_can_be_full_and_change_at_once(store):
    for seed in range(3):
        full = {
            p: noise(size, (p, seed)) for p, size in store.look().capacities.items()
        }
        store.store(**full)
    store.cut_power()
    assert store.look().parts == full
    assert set(store.card.written) <= {0, *range(FIRST_BLOCK, LAST_BLOCK + 1)}


def test_a_part_can_shrink_and_go(store):
    store.store(**SOME)
    store.store(trust=SOME["trust"][:500], rules=b"")
    store.cut_power()
    assert store.look().parts == EMPTY | SOME | {
        "trust": SOME["trust"][:500],
        "rules": b"",
    }


def test_only_the_piece_that_changes_is_written(store):
    log = bytearray(noise(8000))
    store.store(events=bytes(log), **SOME)
    for _ in range(2):
        log[5000] ^= 1
        written = writes_of(store, lambda: store.store(events=bytes(log), **SOME))
        assert len(written) == 2 + len(ROOT_BLOCKS)
        assert writes_of(store, lambda: store.store(**SOME)) == []
        assert sorted(writes_of(store, store.reset)) == list(ROOT_BLOCKS)


def test_a_boot_reads_only_what_is_used(store):
    store.store(rules=noise(700), clock=noise(20))
    store.loader.requests.clear()
    store.reset()
    frames = [Frame.parse(frame) for frame in store.loader.requests]
    # Each root before and after its write, and three blocks and one.
    assert sum(frame.type == READ for frame in frames) == 4 + 3 + 1


def test_the_count_of_boots_goes_on_from_a_released_devices(new_store):
    store = new_store(card=Card(KEY, counter=41))
    assert store.look().boots == 42
    store.store(**SOME)
    store.restart()
    assert store.look().boots == 42
    store.reset()
    store.cut_power()
    assert store.look().boots == 44


def test_it_hurries_only_while_a_frame_is_out(store):
    assert store.settle().wanted_us == NEVER
    store.change(**SOME)
    report = store.settle()
    assert report.now_us < report.wanted_us < report.now_us + 1000
    assert store.pass_time(0.05).wanted_us == NEVER


def test_idle_comes_only_after_the_load_and_the_boots_own_commit(new_store):
    store = new_store(boot=False)
    store.loader.conduct = withholds
    store.boot()
    store.helper, kinds = False, []
    store.cut_power()
    assert store.look().state == "loading"
    for _ in range(8):
        store.send_message(bytes(Message(HELLO)))
        store.pass_time(0.6)
        kinds += [message.kind for message in iter(store.loader.take, None)]
    assert CARRY in kinds
    assert IDLE not in kinds
    store.loader.conduct = honest
    store.skip(LONGEST_PAUSE_SECONDS)
    assert store.loader.carry()
    assert store_format.newest_root(store.card, ROOT_SECRET).boots == 2


def test_a_write_of_the_boot_loaders_only_delays_a_commit(store):
    def intrudes(courier, message):
        if message.is_write and len(courier.requests) % 11 == 0:
            courier.card.write(2, b"the boot record")
        return honest(courier, message)

    store.courier.conduct = intrudes
    store.change(**SOME)
    store.wait(3)
    assert store.look().tallies["refused"] > 0
    assert store.stored() == EMPTY | SOME


def test_a_change_waits_only_for_a_courier_that_is_heard(store):
    store.change(rules=b"1")
    assert store.look().progress == "soon"
    store.pass_time(3.1)
    assert store.look().progress == "later"
    store.carry()
    assert store.look().progress == "done"
    store.courier.bye()
    store.change(rules=b"2")
    assert (store.look().progress, store.take_message()) == ("later", b"")


def test_a_change_during_a_commit_is_stored_by_the_next(store):
    store.change(rules=b"first")
    store.courier.step()
    store.change(trust=b"second")
    while store.look().tallies["commits"] < 2:
        store.courier.step()
    assert store.look().progress == "soon"
    store.carry()
    assert store.look().progress == "done"
    assert store.stored() == EMPTY | {"rules": b"first", "trust": b"second"}


@pytest.mark.parametrize(
    "options", [{"changes": {"agent.store": 0}}, {"origin": ORIGIN_DEVELOPMENT}]
)
def test_without_a_store_a_part_outlasts_only_a_restart(new_store, options):
    store = new_store(**options)
    store.change(**SOME)
    store.restart()
    store.courier.carry()
    view = store.look()
    assert (view.state, view.progress, view.parts) == ("none", "later", EMPTY | SOME)
    assert (store.chip.note, store.card.written) == (0, [0])
    store.reset()
    assert (store.look().parts, store.look().lost) == (EMPTY, set())


def test_a_change_outlasts_a_restart_without_a_courier(new_store):
    store = new_store(helper=False)
    assert store.look().is_fresh_boot
    store.change(**SOME)
    store.restart()
    view = store.look()
    assert (view.state, view.parts) == ("ready", EMPTY | SOME)
    assert (view.is_fresh_boot, view.progress) == (False, "later")
    store.helper = True
    store.carry()
    assert store.stored() == EMPTY | SOME


def test_memory_that_a_fault_spoiled_is_not_believed(store):
    def spoil():
        place = bytes(store.machine.lasting).index(b"not stored")
        store.machine.lasting[place] ^= 1

    store.store(**SOME)
    store.helper = False
    store.change(rules=b"not stored")
    store.restart(meanwhile=spoil)
    assert store.look().state == "loading"
    store.helper = True
    store.wait(1.5)
    view = store.look()
    assert (view.parts, view.lost, view.boots) == (EMPTY | SOME, {"rules"}, 1)


def test_memory_that_is_all_noise_is_not_believed(store):
    memory = store.machine.lasting
    store.store(**SOME)
    store.restart(meanwhile=lambda: ctypes.memmove(memory, noise(1 << 16), 1 << 16))
    store.wait(1.5)
    assert (store.look().state, store.look().parts) == ("ready", EMPTY | SOME)


def test_a_change_that_is_undone_in_time_is_no_loss(new_store):
    store = new_store(helper=False)
    store.change(rules=b"some")
    store.change(rules=b"")
    assert store.look().progress == "done"
    store.reset()
    assert store.look().lost == set()


def test_a_loss_outlasts_a_reset_before_the_card_has_it(new_store):
    store = new_store(helper=False)
    store.change(trust=b"a revocation")
    store.loader.conduct = on_writes(withholds)
    for _ in range(2):
        store.reset()
        assert (store.look().lost, store.look().lost_earlier) == ({"trust"}, set())


def test_a_note_that_snvs_refuses_is_kept_later(new_store):
    store = new_store(helper=False)
    store.chip.snvs_fails = 1
    store.change(trust=b"a revocation")
    store.chip.snvs_fails = 0
    store.reset()
    assert store.look().lost == {"trust"}


@pytest.mark.parametrize("block", ROOT_BLOCKS)
def test_damage_to_one_root_loses_nothing(store, block):
    store.store(rules=b"old")
    store.store(**SOME)
    store.card.damage(block)
    store.cut_power()
    assert (store.look().state, store.look().parts) == ("ready", EMPTY | SOME)


def test_damage_to_both_roots_loses_every_part(store):
    store.store(**SOME)
    for block in ROOT_BLOCKS:
        store.card.damage(block)
    store.cut_power()
    view = store.look()
    assert (view.state, view.parts, view.lost) == ("damaged", EMPTY, set(PARTS))
    store.store(rules=b"anew")
    store.cut_power()
    assert (store.look().state, store.look().lost) == ("ready", set(PARTS) - {"rules"})


def test_a_damaged_part_is_lost_until_it_is_put_and_the_rest_are_kept(store):
    store.store(**SOME)
    store.damage("trust")
    assert writes_of(store, store.cut_power) == []
    view = store.look()
    assert (view.state, view.lost, view.lost_earlier) == ("damaged", *[{"trust"}] * 2)
    assert view.parts == EMPTY | SOME | {"trust": b""}

    store.put_parts(events=b"the device's own")
    assert writes_of(store, store.carry) == []
    store.store(settings=b"an operator's")
    assert store.look().state == "ready"
    store.cut_power()
    assert (store.look().state, store.look().lost) == ("ready", {"trust"})
    store.store(trust=b"")
    store.cut_power()
    assert store.look().lost == set()


def test_a_damaged_part_can_be_put_again_as_it_was(store):
    store.store(**SOME)
    store.damage("rules")
    store.cut_power()
    store.store(rules=SOME["rules"])
    assert store.stored() == EMPTY | SOME


def test_a_piece_of_an_older_version_is_damage(store):
    store.store(rules=b"old")
    old = store.card.blocks[FIRST_BLOCK + 4]
    store.store(rules=b"new")
    [sector] = store_format.newest_root(store.card, ROOT_SECRET).sectors["rules"]
    store.card.blocks[store_format.address(sector)] = old
    store.cut_power()
    assert (store.look().state, store.look().lost) == ("damaged", {"rules"})


@pytest.mark.parametrize(
    ("version", "part", "size"), [(2, 0, 0), (1, 0, 65), (1, len(PARTS), 1)]
)
def test_a_later_format_is_never_written(store, version, part, size):
    root = bytearray(store_format.open_root(ROOT_SECRET, store.card.blocks[64]))
    struct.pack_into("<H", root, store_format.SIZES_OFFSET + 2 * part, size)
    store.card.write(66, store_format.seal_root(ROOT_SECRET, root, version))
    assert writes_of(store, store.cut_power) == []
    assert (store.look().state, store.look().lost) == ("damaged", set(PARTS))
    store.change(**SOME)
    assert writes_of(store, store.carry) == []
    assert store.look().progress == "later"


@pytest.mark.parametrize("parts", [{}, SOME], ids=["root", "piece"])
@pytest.mark.parametrize("fault", ["fails_writes", "drops_writes"])
def test_a_bad_card_stores_nothing_and_is_left_in_peace(store, fault, parts):
    store.store(rules=b"old")
    setattr(store.card, fault, True)
    store.change(**{"rules": b"", **parts})
    store.courier.requests.clear()
    for _ in range(60):
        store.skip(1)
    assert store.look().progress == "later"
    assert sum(Message(CARRY, 0, f).is_write for f in store.courier.requests) < 30
    setattr(store.card, fault, False)
    for _ in range(15):
        store.skip(LONGEST_PAUSE_SECONDS)
    assert store.look().progress == "done"


def test_a_card_whose_counter_is_used_up_can_still_be_read(store):
    store.store(**SOME)
    store.card.counter = COUNTER_MAX
    store.cut_power()
    assert (store.look().state, store.look().parts) == ("ready", EMPTY | SOME)
