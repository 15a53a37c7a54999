# SPDX-License-Identifier: BSD-3-Clause
"""The store against a hostile courier and power cuts. On the host: see bare_store."""

import itertools
import random

import courier as couriers
import pytest
import store_format
from bare_store import EMPTY, LONGEST_PAUSE_SECONDS, noise
from courier import ANSWER, CARRY, FAILED, HELLO, Message, honest, withholds
from rpmb_card import READ, WRITE, Frame
from store_format import FIRST_BLOCK, PARTS, ROOT_BLOCKS

pytest_plugins = ["bare_store"]

OLD = EMPTY | {"rules": noise(600), "trust": noise(100), "events": noise(1000)}
CHANGE = {"rules": noise(600, "new"), "trust": noise(300), "quarantine": b"on"}
NEW = OLD | CHANGE
# Three blocks, two and one, and the root twice.
WRITES = 8
COMMITTING_WRITE = WRITES - 2


class PowerCut(Exception):
    pass


def from_write(number, conduct, only_once=False):
    """Honest until that write of the commit."""
    writes = itertools.count()
    begun = False

    def turning(courier, message):
        nonlocal begun
        is_it = message.is_write and next(writes) == number
        begun = is_it or (begun and not only_once)
        return (conduct if begun else honest)(courier, message)

    return turning


def tears(courier, message, counts=False):
    courier.card.tear(message.frame, counts)
    return couriers.fails(courier, message)


def tears_and_counts(courier, message):
    return tears(courier, message, counts=True)


def tears_and_hides_it(courier, message):
    """As by resetting the card during a write, and then writing again."""
    courier.card.tear(message.frame)
    return honest(courier, message)


def cuts_power_after(conduct):
    def cutting(courier, message):
        conduct(courier, message)
        raise PowerCut

    return cutting


def recover(store):
    store.courier.conduct = honest
    for _ in range(20):
        store.skip(LONGEST_PAUSE_SECONDS)
        if store.look().progress == "done":
            return
    raise AssertionError(f"it is not stored: {store.look().tallies}")


def reboot(store, how):
    store.courier.conduct = honest
    getattr(store, how)()
    view = store.look()
    assert view.state == "ready"
    return view


@pytest.fixture
def old_store(store):
    store.store(**OLD)
    return store


def test_the_change_takes_as_many_writes_as_these_tests_attack(old_store):
    before = old_store.card.counter
    old_store.store(**CHANGE)
    assert old_store.card.counter - before == WRITES


@pytest.mark.parametrize("last_act", [withholds, honest, tears, tears_and_counts])
def test_a_power_cut_at_any_write_leaves_the_old_state_or_the_new(store, last_act):
    for write in range(WRITES):
        store.store(**OLD)
        store.courier.conduct = from_write(write, cuts_power_after(last_act))
        store.change(**CHANGE)
        with pytest.raises(PowerCut):
            store.carry()
        assert store.look().progress != "done"
        is_committed = write + (last_act is honest) > COMMITTING_WRITE
        view = reboot(store, "cut_power")
        assert (view.parts, view.lost) == (NEW if is_committed else OLD, set())


@pytest.mark.parametrize("write", range(2))
def test_a_torn_write_in_the_first_boot_leaves_an_empty_store(new_store, write):
    store = new_store(boot=False)
    store.loader.conduct = from_write(write, cuts_power_after(tears))
    with pytest.raises(PowerCut):
        store.boot()
    store.loader.conduct = honest
    assert reboot(store, "cut_power").parts == EMPTY


def test_torn_writes_in_one_boot_after_another_lose_nothing(old_store):
    for write in 1, 0, 0, 1, 1, 0:
        old_store.loader.conduct = from_write(write, cuts_power_after(tears))
        with pytest.raises(PowerCut):
            old_store.cut_power()
    old_store.loader.conduct = honest
    assert reboot(old_store, "cut_power").parts == OLD


CONDUCTS = (
    *(withholds, couriers.withholds_answer, couriers.fails, couriers.truncates),
    *(couriers.replays, couriers.forges),
)


@pytest.mark.parametrize("conduct", CONDUCTS)
def test_a_reboot_after_any_spoiled_write_has_the_change_or_names_it(store, conduct):
    for write in range(WRITES):
        store.store(**OLD)
        del store.courier.answers[:-30]
        store.courier.conduct = from_write(write, conduct)
        store.change(**CHANGE)
        store.carry()
        store.skip(1.1)
        assert store.look().progress != "done"
        is_committed = store.stored() == NEW
        view = reboot(store, "reset")
        expected = (NEW, set()) if is_committed else (OLD, set(CHANGE))
        assert (view.parts, view.lost) == expected


@pytest.mark.parametrize(
    "conduct",
    [*CONDUCTS, couriers.reorders, tears, tears_and_counts, tears_and_hides_it],
)
def test_a_commit_goes_on_after_any_spoiled_write(store, conduct):
    for write in range(WRITES):
        store.store(**OLD)
        del store.courier.answers[:-30], store.courier.requests[:-30]
        store.courier.conduct = from_write(write, conduct, only_once=True)
        store.change(**CHANGE)
        store.carry()
        recover(store)
        assert store.stored() == NEW


def test_a_loss_is_named_until_the_part_is_put_again(old_store):
    old_store.courier.conduct = withholds
    old_store.change(rules=b"new", trust=b"new")
    view = reboot(old_store, "reset")
    assert view.lost == {"rules", "trust"}
    view = reboot(old_store, "cut_power")
    assert (view.parts, view.lost_earlier) == (OLD, {"rules", "trust"})
    old_store.store(rules=OLD["rules"])
    assert reboot(old_store, "reset").lost == {"trust"}


def test_a_reset_names_only_the_changes_that_the_commit_did_not_have(old_store):
    old_store.courier.conduct = from_write(COMMITTING_WRITE + 1, withholds)
    old_store.change(**CHANGE)
    old_store.carry()
    old_store.change(trust=b"later")
    view = reboot(old_store, "reset")
    assert (view.parts, view.lost) == (NEW, {"trust"})


def test_restarts_do_not_make_an_old_root_pass_for_the_new(old_store):
    old_store.courier.conduct = couriers.on_writes(withholds)
    old_store.change(**CHANGE)
    old_store.carry()
    for _ in range(64 - 1):
        old_store.restart()
        old_store.carry()
    assert reboot(old_store, "reset").lost == set(CHANGE)


def held_write(store, write, **parts):
    """Makes a change, and returns that write of its commit, undelivered."""
    store.courier.conduct = from_write(write, withholds)
    store.change(**parts)
    store.carry()
    store.courier.conduct = honest
    assert Frame.parse(store.courier.requests[-1]).type == WRITE
    return store.courier.requests[-1]


def delivers(frame):
    """In place of the frame that it is given."""
    return lambda courier, message: honest(courier, message._replace(frame=frame))


def test_a_change_that_is_undone_is_not_stored_while_linux_holds_its_root(old_store):
    root = held_write(old_store, COMMITTING_WRITE, **CHANGE)
    old_store.change(**OLD)
    assert old_store.look().progress != "done"
    old_store.card.exchange(root)
    view = reboot(old_store, "reset")
    assert (view.parts, view.lost) == (NEW, set(CHANGE))


@pytest.mark.parametrize(
    "later",
    [{"quarantine": b"off", "rules": noise(600, "later")}, OLD],
    ids=["pieces", "root alone"],
)
@pytest.mark.parametrize("write", range(WRITES))
def test_a_write_of_an_earlier_life_cannot_pass_for_this_ones(old_store, write, later):
    def watchful(courier, message):
        assert old_store.stored() in (OLD, NEW, NEW | later)
        return swapping(courier, message)

    swapping = from_write(0, delivers(held_write(old_store, write, **CHANGE)), True)
    old_store.change(**later)
    old_store.restart()
    old_store.courier.conduct = watchful
    old_store.change()
    old_store.carry()
    assert old_store.look().progress == "done"
    assert old_store.stored() == NEW | later


def test_a_held_root_for_the_same_block_is_not_taken_for_the_new_one(old_store):
    held = held_write(old_store, 0, rules=b"")
    old_store.change(trust=b"")
    old_store.restart()
    old_store.courier.conduct = from_write(0, delivers(held), only_once=True)
    old_store.carry()
    assert (
        old_store.card.blocks[ROOT_BLOCKS[0]] == old_store.card.blocks[ROOT_BLOCKS[1]]
    )
    assert old_store.stored() == OLD | {"rules": b"", "trust": b""}


def test_a_held_write_is_worthless_after_a_reboot(old_store):
    root = held_write(old_store, COMMITTING_WRITE, **CHANGE)
    reboot(old_store, "reset")
    old_store.card.exchange(root)
    assert old_store.stored() == OLD


def test_linux_sees_nothing_of_a_part(new_store):
    store = new_store(boot=False, helper=False)
    store.loader.conduct = withholds_writes = couriers.on_writes(withholds)
    store.boot()
    store.change(trust=b"an operator's name")
    store.restart()
    store.courier.conduct = withholds_writes
    store.courier.carry()
    piece = Frame.parse(store.courier.requests[-1])
    assert (piece.type, piece.address) == (WRITE, store_format.address(2))
    assert b"operator" not in piece.data


def test_no_nonce_is_used_twice(store):
    for _ in range(3):
        store.store(trust=b"one")
        store.restart()
        store.store(trust=b"other")
        store.reset()
    frames = [Frame.parse(f) for f in store.courier.requests + store.loader.requests]
    writes = [frame for frame in frames if frame.type == WRITE]
    nonces = [f.data[:12] for f in writes if f.address not in ROOT_BLOCKS]
    nonces += [data[12:24] for data in {f.data for f in writes if f.address == 64}]
    nonces += [frame.nonce for frame in frames if frame.type != WRITE]
    assert len(set(nonces)) == len(nonces) > 12


def answers_from(card):
    return lambda courier, message: [
        Message(ANSWER, message.id, card.exchange(message.frame))
    ]


def forges_from(card):
    """It has an old copy of the card, but not its key."""
    card.key = bytes(32)
    return answers_from(card)


def replays_from(card):
    """It has the card's answers to every read of some earlier time."""

    def replaying(courier, message):
        asked = Frame.parse(message.frame)._replace(nonce=bytes(16))
        return [Message(ANSWER, message.id, card.exchange(bytes(asked)))]

    return replaying


# One of the store's, since the monitor checks no answer about any other.
UNUSED_BLOCK = FIRST_BLOCK + 298


def redirects(_):
    """It has the card answer for a block that was never written."""

    def redirecting(courier, message):
        asked = Frame.parse(message.frame)
        if asked.type == READ:
            asked = asked._replace(address=UNUSED_BLOCK)
        return honest(courier, message._replace(frame=bytes(asked)))

    return redirecting


@pytest.mark.parametrize("attack", [forges_from, replays_from, redirects])
def test_no_courier_makes_the_store_look_older_or_blank(old_store, attack):
    conduct = attack(old_store.card.copy())
    old_store.store(**CHANGE)
    old_store.loader.conduct = old_store.courier.conduct = conduct
    old_store.cut_power()
    view = old_store.look()
    assert (view.state, view.tallies["untrue"] > 0) == ("loading", True)
    old_store.courier.conduct = honest
    old_store.skip(LONGEST_PAUSE_SECONDS)
    assert (old_store.look().state, old_store.look().parts) == ("ready", NEW)


def test_a_read_that_the_card_fails_is_not_damage(old_store):
    def card_fails(courier, message):
        answer = Frame.parse(courier.card.exchange(message.frame))
        if answer.type == READ << 8:
            answer = answer._replace(result=6, data=bytes(256))
        return [Message(ANSWER, message.id, bytes(answer.signed(courier.card.key)))]

    old_store.loader.conduct = old_store.courier.conduct = card_fails
    old_store.cut_power()
    assert old_store.look().state == "loading"


def test_an_old_answer_to_a_write_of_the_same_block_is_not_believed(old_store):
    results = {}

    def remembers(courier, message):
        answers = honest(courier, message)
        results[Frame.parse(message.frame).address] = answers[0].frame
        return answers

    def repeats(courier, message):
        return [
            Message(ANSWER, message.id, results[Frame.parse(message.frame).address])
        ]

    old_store.courier.conduct = couriers.on_writes(remembers)
    old_store.store(rules=b"")
    before = old_store.look().tallies["writes"]
    old_store.courier.conduct = couriers.on_writes(repeats)
    old_store.change(trust=b"")
    old_store.carry()
    assert old_store.look().tallies["writes"] == before


def test_a_courier_that_hides_every_answer_to_a_write_wears_nothing_out(old_store):
    before = old_store.card.counter
    old_store.courier.conduct = couriers.on_writes(
        lambda courier, message: [
            answer._replace(kind=FAILED, frame=b"")
            for answer in honest(courier, message)
        ]
    )
    old_store.change(**CHANGE)
    for _ in range(40):
        old_store.skip(LONGEST_PAUSE_SECONDS)
    assert old_store.card.counter - before == WRITES


def test_a_courier_that_fails_is_soon_given_little_to_do(old_store):
    old_store.courier.conduct = couriers.fails
    old_store.courier.requests.clear()
    old_store.change(**CHANGE)
    for _ in range(60):
        old_store.skip(1)
    assert len(old_store.courier.requests) < 15


def test_bad_messages_are_counted_and_change_nothing(old_store):
    hello, answer = bytes(Message(HELLO)), bytes(Message(ANSWER, 7, bytes(512)))
    malformed = [
        *(hello[:1], hello[:-1], hello + b"\0", hello + bytes(512)),
        *(answer[:8], answer[:-1], answer + bytes(504)),
        *(b"\1\2" + hello[2:], bytes(Message(CARRY)), bytes(Message(255))),
    ]
    for message in *malformed, answer, bytes(Message(FAILED)):
        assert old_store.send_message(message)
    view = old_store.look()
    assert (view.tallies["malformed"], view.tallies["unasked"]) == (len(malformed), 2)
    assert (view.parts, old_store.take_message()) == (OLD, b"")


class Mischief:
    """A Linux that does something else with each frame."""

    def __init__(self, rng):
        self.rng = rng

    def __call__(self, courier, message):
        if self.rng.random() < 0.85:
            return honest(courier, message)
        acts = (*CONDUCTS[:4], couriers.forges, self.swaps, self.mangles, self.repeats)
        acts += tears, tears_and_counts, tears_and_hides_it, self.swaps
        return self.rng.choice(acts)(courier, message)

    def swaps(self, courier, message):
        held = [f for f in courier.requests[-60:] if Frame.parse(f).type == WRITE]
        return delivers(self.rng.choice(held[-3:] or [message.frame]))(courier, message)

    def repeats(self, courier, message):
        old = self.rng.choice(courier.answers or [bytes(512)])
        return [Message(ANSWER, message.id, old), *honest(courier, message)]

    def mangles(self, courier, message):
        raw = bytearray(bytes(honest(courier, message)[0]))
        place = self.rng.choice([*range(1, 8), *range(200, 520, 3), 519])
        raw[place] = self.rng.randrange(256)
        return [bytes(raw)]


def edited(rng, data):
    size = rng.choice([0, len(data), len(data), rng.randrange(1200)])
    data = bytearray(data.ljust(size, b"x")[:size])
    if data:
        data[rng.randrange(size)] = rng.randrange(256)
    return bytes(data)


def live_through_mischief(store, seed, steps):
    rng, parts = random.Random(seed), ("rules", "trust", "events")
    store.courier.conduct = Mischief(rng)
    # The states that a power cut may leave, with the newest last.
    states, lost = [EMPTY], set()
    for _ in range(steps):
        act = rng.random()
        if act < 0.25:
            change = {p: edited(rng, states[-1][p]) for p in rng.sample(parts, 2)}
            store.change(**change)
            states.append(states[-1] | change)
            lost -= set(change)
        elif act < 0.35:
            store.restart()
        elif act < 0.42:
            is_reset = act < 0.39
            (store.reset if is_reset else store.cut_power)()
            view = store.look()
            assert view.state == "ready"
            assert view.parts in states
            differing = {p for p in PARTS if view.parts[p] != states[-1][p]}
            assert not is_reset or view.lost >= differing | lost
            states, lost = [view.parts], view.lost
        else:
            store.helper = False
            store.skip(rng.choice([0, 1.1, LONGEST_PAUSE_SECONDS]))
            for _ in range(rng.randrange(25)):
                store.courier.step()
        view = store.look()
        assert (view.parts, view.lost) == (states[-1], lost)
        states = states[-1:] if view.progress == "done" else states
        assert store.stored() in states
    store.helper = True
    recover(store)
    assert store.stored() == states[-1]
    assert min(set(store.card.written) - {0}) >= FIRST_BLOCK
    assert store_format.newest_root(store.card, store.root_secret).sequence > 1


@pytest.mark.parametrize("seed", range(4))
def test_no_mischief_loses_a_stored_change_or_hides_a_loss(store, seed):
    live_through_mischief(store, seed, steps=250)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(4, 14))
def test_nor_does_much_more_of_it(store, seed):
    live_through_mischief(store, seed, steps=1000)
