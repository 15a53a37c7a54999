# SPDX-License-Identifier: BSD-3-Clause
"""The clock, and the certificates that expire by it. On the host."""

from datetime import UTC, datetime

import pytest
from operators import (
    CLOCK,
    DAY,
    NOW,
    TRUST,
    ask,
    edit,
    intermediate,
    new_ca,
    pem,
    person,
    reissued,
    showing,
    standing,
)
from transport_pki import authority

EXPIRED = "certificate expired"
HOUR = 3600
LATEST = int(datetime(2199, 12, 31, 23, 59, 59, tzinfo=UTC).timestamp())


def about(seconds):
    """The rig's time moves only a little by itself."""
    return pytest.approx(seconds + 5, abs=5)


def time_of(device):
    return device.get(CLOCK)["time"]


@pytest.fixture
def device(new_device):
    """Its clock was set well after it got power."""
    device = new_device()
    device.skip(10 * DAY)
    assert device.put(CLOCK, {"time": NOW})["stored"]
    return device


def test_nothing_expires_while_the_clock_is_not_set(new_device):
    device, bob = new_device(), person("bob", until=NOW - DAY)
    assert device.get(CLOCK) == {"version": 1, "time": None}
    assert standing(device, bob) == "admin"
    device.put(CLOCK, {"time": NOW})
    assert standing(device, bob) == EXPIRED
    device.put(CLOCK, {"time": None})
    device.cut_power()
    assert standing(device, bob) == "admin"


def test_the_status_and_the_metrics_have_the_time(device):
    assert device.get("/v1/status")["clock"]["time"] == about(NOW)
    metrics = dict(line.rsplit(b" ", 1) for line in device.get("/metrics").splitlines())
    assert metrics[b"cna_clock_set"] == b"1"
    assert int(metrics[b"cna_clock_time_seconds"]) == about(NOW)


def test_a_certificate_expires_even_on_an_open_connection(device):
    bob = person("bob", until=NOW + 20)
    session = device.host("192.0.2.50").https(showing(bob))
    assert session.status()
    device.skip(25)
    status, answer = ask(session, "GET", "/v1/status")
    assert status == 403 and "expired" in answer["error"]
    assert standing(device, bob) == EXPIRED


def test_an_intermediate_expires_but_a_trusted_ca_does_not(device):
    team = intermediate(until=NOW - 1)
    assert standing(device, person("bob", issuer=team), team) == EXPIRED
    ca = new_ca()
    edit(device, cas=[*device.get(TRUST)["cas"], pem(reissued(ca, ca, until=NOW - 1))])
    assert standing(device, person("bob", issuer=ca)) == "admin"


def test_a_clock_that_is_behind_refuses_no_new_certificate(device):
    assert standing(device, person("bob", year=2040)) == "admin"


def test_dates_before_1970_have_passed(device):
    with_no_clock = person("bob", year=1960)
    assert standing(device, reissued(with_no_clock, authority(), until=-DAY)) == EXPIRED


@pytest.mark.parametrize(
    "end", ["2028-02-29", "2028-03-01", "2049-12-31", "2050-01-01", "2100-03-01"]
)
def test_an_admin_can_set_it_up_to_their_last_second_and_no_further(new_device, end):
    device = new_device()
    last = int(datetime.fromisoformat(f"{end}T12:34:56Z").timestamp())
    alice = showing(person("alice", until=last))
    status, answer = device.request("PUT", CLOCK, {"time": last + 1}, alice)
    assert status == 409 and "lock you out" in answer["error"]
    assert time_of(device) is None
    assert device.request("PUT", CLOCK, {"time": last}, alice)[0] == 200


def test_a_certificate_without_expiry_can_always_set_it_back(device):
    device.put(CLOCK, {"time": LATEST})
    device.skip(DAY)
    assert standing(device, person("alice")) == EXPIRED
    device.put(CLOCK, {"time": NOW})
    assert standing(device, person("alice")) == "admin"


@pytest.mark.parametrize("event", ["restart", "reset"])
def test_it_runs_on_though_linux_stores_nothing(device, event):
    device.helper = False
    device.skip(3 * DAY)
    device.wait(0.1)
    getattr(device, event)()
    assert time_of(device) == about(NOW + 3 * DAY)
    assert device.settle().quarantine is None


def test_after_a_power_cut_it_goes_on_from_the_last_hour(device):
    bob = person("bob", until=NOW + DAY)
    device.skip(2 * DAY)
    device.skip(HOUR - 100)
    device.cut_power()
    assert time_of(device) == about(NOW + 2 * DAY)
    assert standing(device, bob) == EXPIRED
    # Also once the RTC has passed its old reading.
    device.skip(20 * DAY)
    assert time_of(device) == about(NOW + 22 * DAY)


def test_each_boot_stores_the_time_without_linux(device):
    device.helper = False
    device.skip(600)
    device.reset()
    device.cut_power()
    assert time_of(device) == about(NOW + 600)


def test_it_writes_to_the_card_once_an_hour(device):
    def writes_in(seconds):
        before = device.card.counter
        for _ in range(seconds // 600):
            device.skip(600)
        return device.card.counter - before

    assert writes_in(HOUR - 600) == 0
    once = writes_in(HOUR)
    assert 0 < once < 10
    assert writes_in(5 * HOUR) == 5 * once


def test_a_bad_time_is_refused(device):
    for body in ({}, {"time": 0}, {"time": NOW * 1000}, {"time": "now"}, {"time": 1.5}):
        status, answer = device.request("PUT", CLOCK, body)
        assert status == 400 and "time" in answer["error"]
    assert device.put(CLOCK, device.get(CLOCK) | {"stored": False})["time"] == about(
        NOW
    )


def test_without_a_store_it_cannot_be_set(new_device):
    status, answer = new_device({"agent.store": 0}).request("PUT", CLOCK, {"time": NOW})
    assert status == 409 and "no store" in answer["error"]


def said(device, words):
    return sum(words in event["what"] for event in device.get("/v1/events")["events"])


def stop_the_rtc_for(device, seconds):
    device.chip.rtc_at_boot_us -= seconds * 10**6
    device.skip(seconds)


def test_an_rtc_that_stands_still_stops_no_expiry(device):
    bob = person("bob", until=NOW + DAY)
    assert said(device, "stands still") == 0
    stop_the_rtc_for(device, 600)
    assert (time_of(device), said(device, "stands still")) == (about(NOW + 600), 1)
    device.restart()
    assert time_of(device) == about(NOW + 600)
    stop_the_rtc_for(device, DAY)
    assert standing(device, bob) == EXPIRED
    device.reset()
    assert time_of(device) == pytest.approx(NOW + DAY + 600, abs=10)


def test_an_rtc_is_watched_though_the_clock_is_not_set(new_device):
    device = new_device()
    device.skip(DAY)
    assert said(device, "stands still") == 0
    stop_the_rtc_for(device, 60)
    assert said(device, "stands still") == 1


def test_without_a_courier_a_power_cut_takes_it_back_to_the_last_boot(device):
    device.helper = False
    device.skip(30 * DAY)
    device.cut_power()
    assert time_of(device) == about(NOW)


def test_a_lost_first_setting_is_logged_once(new_device):
    device = new_device(helper=False)
    device.put(CLOCK, {"time": NOW})
    for _ in range(2):
        device.reset()
        assert (time_of(device), device.get("/v1/store")["lost"]) == (None, [])
        assert said(device, "no certificate expires") == 1
