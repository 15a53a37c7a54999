# SPDX-License-Identifier: BSD-3-Clause
"""What the whole agent says of its store. On the host: see store_rig."""

import courier
import pytest
from courier import Message, withholds
from store_format import PARTS

STORE, QUARANTINE = "/v1/store", "/v1/quarantine"
ON = {"enabled": True}


def metrics(device):
    lines = device.get("/metrics").decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if line.startswith("cna_store_"))
    return {name.removeprefix("cna_store_"): int(value) for name, value in pairs}


def test_it_lists_each_part_as_the_card_has_it(device):
    assert device.put(QUARANTINE, ON)["stored"] is True
    store = device.get(STORE)
    summary = {"state": "ready", "courier": True, "unstored": [], "lost": []}
    assert store.items() >= summary.items()
    assert device.get("/v1/status")["store"] == summary
    assert [part["name"] for part in store["parts"]] == list(PARTS)
    sizes = {name: len(data) for name, data in device.stored().items()}
    assert {part["name"]: part["size"] for part in store["parts"]} == sizes
    assert sizes["quarantine"] > 0
    assert store["writes"] == len(device.card.written) - 1
    assert metrics(device)["writes_total"] == store["writes"]


def test_without_a_courier_it_names_what_is_not_stored(new_device):
    device = new_device(helper=False)
    assert device.put(QUARANTINE, ON)["stored"] is False
    store = device.get(STORE)
    assert (store["courier"], store["unstored"]) == (False, ["quarantine", "events"])
    assert [p["name"] for p in store["parts"] if not p["stored"]] == store["unstored"]
    seen = metrics(device)
    assert (seen["courier"], seen['unstored{part="quarantine"}']) == (0, 1)
    assert seen['unstored{part="rules"}'] == 0


@pytest.mark.parametrize(
    ("conduct", "error"),
    [
        (withholds, "unanswered"),
        (courier.fails, "failed"),
        (courier.truncates, "malformed"),
        (courier.forges, "untrue"),
    ],
)
def test_a_hostile_courier_is_counted_and_the_answer_says_so(device, conduct, error):
    assert not any(device.get(STORE)["errors"].values())
    device.courier.conduct = conduct
    assert device.put(QUARANTINE, ON)["stored"] is False
    assert device.get(STORE)["errors"][error] > 0
    assert metrics(device)[f'errors_total{{kind="{error}"}}'] > 0


def test_a_courier_that_takes_no_message_does_not_hold_the_agent_up(device):
    device.helper = False
    for _ in range(10):
        device.send_message(bytes(Message(courier.HELLO)))
    assert device.put(QUARANTINE, ON)["stored"] is False
    device.helper = True
    device.wait(10)
    assert device.get(STORE)["unstored"] == []


def test_damage_is_reported_and_left_until_an_operators_change(device):
    device.put(QUARANTINE, ON)
    device.damage("quarantine")
    before = device.card.blocks[1:]
    device.cut_power()
    assert (device.get(STORE)["state"], metrics(device)["damaged"]) == ("damaged", 1)
    assert device.card.blocks[1:] == before
    assert device.put(QUARANTINE, ON)["stored"] is True
    assert (device.get(STORE)["state"], metrics(device)["damaged"]) == ("ready", 0)


def test_it_names_what_a_reset_has_lost(new_device):
    device = new_device(helper=False)
    device.put("/v1/trust", device.get("/v1/trust") | {"revoked_names": ["bob"]})
    device.reset()
    store = device.get(STORE)
    assert (store["state"], store["lost"]) == ("ready", ["trust"])
    assert [part["name"] for part in store["parts"] if part["lost"]] == ["trust"]
    assert metrics(device)['lost{part="trust"}'] == 1


def test_a_device_without_a_store_says_so(new_device):
    device = new_device({"agent.store": 0})
    assert (device.get(STORE)["state"], metrics(device)) == ("none", {})


def test_the_count_of_boots_is_not_that_of_writes(device):
    device.put(QUARANTINE, ON)
    device.restart()
    device.reset()
    device.cut_power()
    assert device.get("/v1/status")["boot_count"] == 3 < device.card.counter
