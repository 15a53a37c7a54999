# SPDX-License-Identifier: BSD-3-Clause
"""`cna update`, `cna store` and the claim, against the agent on the host."""

import contextlib
import hashlib
import itertools
from pathlib import Path

import courier
import pytest
from store_rig import HOLD, MONITOR, OFF, RUNNING, TRIAL
from updatable_device import Operator, UpdatableDevice

from cna.update import health, link

RULES = {"rules": [{"direction": "in", "action": "drop", "protocol": "tcp"}]}
QUARANTINE, FIREWALL, CLAIM = "/v1/quarantine", "/v1/firewall", "/v1/claim"
STEPS = [("POST", f"/v1/{step}") for step in ("recover", "boot", "confirm", "revert")]


class Killed(BaseException):
    pass


@pytest.fixture
def new_device(images, monkeypatch):
    monkeypatch.setattr(link, "POLL_SECONDS", 0.02)
    # The rig has no Linux to move one.
    monkeypatch.setattr(health, "complaint_about_frames", lambda status: None)
    with contextlib.ExitStack() as stack:

        def start(**options):
            device = UpdatableDevice(map(Path.read_bytes, images), **options)
            stack.callback(device.close)
            return device

        yield start


@pytest.fixture
def hire(tmp_path, capsys, monkeypatch):
    numbers = itertools.count()

    def hire(name, role="operator"):
        folder = tmp_path / f"computer-{next(numbers)}"
        return Operator(folder, name, role, capsys, monkeypatch)

    return hire


@pytest.fixture
def killing(monkeypatch):
    """Ends a `cna` when the device has carried out a request, before its answer."""

    @contextlib.contextmanager
    def killing(after, or_do=None):
        ask = link.Link.ask

        def asking(self, method, path, body=None):
            answer = ask(self, method, path, body)
            if f"{method} {path}" == after:
                if or_do is None:
                    raise Killed
                or_do()
            return answer

        with monkeypatch.context() as patch:
            patch.setattr(link.Link, "ask", asking)
            with contextlib.nullcontext() if or_do else pytest.raises(Killed):
                yield

    return killing


def policy_of(device):
    """Whether Linux is on the network, and under how many rules."""
    report = device.settle()
    return report.quarantine is None, report.rule_count


def holder(device):
    return device.get(CLAIM)["operator"]


@pytest.mark.parametrize("options", [[], ["--check=true"]])
@pytest.mark.parametrize("quarantined", [False, True])
def test_an_update_needs_no_notes(device, hire, images, options, quarantined):
    alice = hire("alice")
    device.put(FIREWALL, RULES)
    device.put(QUARANTINE, {"enabled": quarantined})
    with device.serving() as port:
        run = alice.cna(port, "update", images[0], *options)
    assert (run.status, run.entry["result"]["stored"]) == (0, True)
    assert not alice.has_ever_kept_notes
    device.cut_power()
    assert device.runs(images[0].read_bytes())
    assert (policy_of(device), holder(device)) == ((not quarantined, 1), None)
    digest = hashlib.sha256(images[0].read_bytes()).hexdigest()
    assert f"claimed the device for image {digest}" in str(device.get("/v1/events"))


@pytest.mark.parametrize(
    "after",
    [
        "PUT /v1/claim",
        "POST /v1/recover",
        "POST /v1/boot",
        "POST /v1/confirm",
        "PUT /v1/quarantine",
    ],
)
def test_a_rerun_from_another_computer_ends_as_an_unbroken_run(
    device, hire, images, killing, after
):
    device.put(FIREWALL, RULES)
    with device.serving() as port:
        with killing(after):
            hire("alice").cna(port, "update", images[0])
        assert hire("alice").cna(port, "update", images[0]).status == 0
    assert device.runs(images[0].read_bytes())
    assert (policy_of(device), holder(device)) == ((True, 1), None)


def test_a_rerun_after_an_expired_trial_and_claim_releases(device, hire, images):
    with device.serving() as port:
        hire("alice").cna(port, "update", images[0], "--no-confirm")
    device.skip(1900)
    device.reset()
    assert policy_of(device) == (False, 0)
    with device.serving() as port:
        assert hire("bob").cna(port, "update", images[1]).status == 0
    assert (device.runs(images[1].read_bytes()), policy_of(device)) == (True, (True, 0))


@pytest.mark.parametrize("after", [None, "POST /v1/recover", "POST /v1/confirm"])
def test_without_a_helper_notes_bridge_the_way_to_the_hold(
    new_device, hire, images, killing, after
):
    device, alice = new_device(helper=False), hire("alice")
    device.put(FIREWALL, RULES)
    with device.serving() as port:
        if after:
            with killing(after):
                alice.cna(port, "update", images[0])
        run = alice.cna(port, "update", images[0])
    assert (run.status, alice.notes, "`cna store`" in run.err) == (0, [], True)
    device.reset()
    assert (device.runs(images[0].read_bytes()), policy_of(device)) == (True, (True, 1))


def test_a_linux_that_resets_at_every_write_is_still_recovered(device, hire):
    carry, resets = device.carry, []

    def carry_or_reset():
        is_due = device.updates == RUNNING and device.courier.requests
        if is_due and device.settle().update_state == RUNNING:
            device.courier.requests.clear()
            resets.append(device.reset())
        return carry()

    device.courier.requests.clear()
    device.courier.conduct, device.carry = courier.withholds, carry_or_reset
    with device.serving() as port:
        assert hire("alice").cna(port, "recover").status == 0
    assert (device.updates, holder(device), bool(resets)) == (HOLD, "alice", True)


def test_a_second_operator_is_told_who_is_updating(device, hire, images, killing):
    alice, bob = hire("alice"), hire("bob")
    with device.serving() as port:
        with killing("POST /v1/boot"):
            alice.cna(port, "update", images[0])
        run = bob.cna(port, "update", images[1])
        assert (run.status, run.entry["error"]["kind"]) == (1, "claimed")
        assert "alice is updating" in run.entry["error"]["message"]
    assert device.updates == TRIAL
    for method, path in [*STEPS, ("PUT", "/v1/image"), ("PUT", CLAIM)]:
        status, answer = device.request(method, path, {}, context=bob.context)
        assert (status, answer["error"][:17]) == (409, "alice is updating"), path
    with device.serving() as port:
        assert alice.cna(port, "update", images[0]).status == 0
        assert bob.cna(port, "update", images[1]).status == 0


def test_an_upload_by_any_client_claims_the_device_until_it_runs(device, hire, images):
    alice, bob = ({"context": hire(name).context} for name in ("alice", "bob"))
    device.post("/v1/recover", **alice)
    device.follow_reset()
    device.put("/v1/image", images[0].read_bytes(), **alice)
    for step in ("/v1/boot", "/v1/confirm"):
        assert device.request("POST", step, **bob)[0] == 409
        device.post(step, **alice)
        device.follow_reset()
    assert (device.runs(images[0].read_bytes()), holder(device)) == (True, None)
    assert "the update by alice has ended" in str(device.get("/v1/events"))


def test_a_claim_outlasts_a_power_cut_and_expires(device, hire):
    alice, bob = ({"context": hire(name).context} for name in ("alice", "bob"))
    device.skip(5000)
    device.put(CLAIM, {"expires_in_seconds": 100, "quarantine": True}, **alice)
    device.cut_power()
    device.skip(90)
    assert device.request("PUT", CLAIM, **bob)[0] == 409
    device.skip(15)
    assert device.put(CLAIM, None, **bob)["release"]


def test_only_an_admin_takes_an_update_over(device, hire, images, killing):
    with device.serving() as port:
        with killing("POST /v1/recover"):
            hire("alice").cna(port, "update", images[0])
        error = hire("bob").cna(port, "update", images[1], "--take-over").entry["error"]
        assert (error["http_status"], "role admin" in error["message"]) == (403, True)
        carol = hire("carol", "admin")
        assert carol.cna(port, "update", images[1]).status == 1
        assert carol.cna(port, "update", images[1], "--take-over").status == 0
    assert (device.runs(images[1].read_bytes()), policy_of(device)) == (True, (True, 0))
    assert "took the update over from alice" in str(device.get("/v1/events"))


def test_a_quarantine_is_not_blocked_and_outranks_the_update(
    device, hire, images, killing
):
    alice = hire("alice")
    with device.serving() as port:
        with killing("POST /v1/confirm"):
            alice.cna(port, "update", images[0])
        assert hire("bob").cna(port, "quarantine").status == 0
        assert alice.cna(port, "update", images[0]).status == 0
        run = alice.cna(port, "update", images[0], "--release")
    assert (run.status, "`cna recover`" in run.entry["error"]["message"]) == (1, True)
    assert policy_of(device) == (False, 0)


def test_a_quarantine_during_the_trial_is_not_ended_by_the_same_run(
    device, hire, images, monkeypatch
):
    bob = hire("bob").context

    def judge(status):
        device.put(QUARANTINE, {"enabled": True}, context=bob)

    monkeypatch.setattr(health, "complaint_about_frames", judge)
    with device.serving() as port:
        assert hire("alice").cna(port, "update", images[0]).status == 0
    assert device.runs(images[0].read_bytes())
    assert policy_of(device) == (False, 0)


@pytest.mark.parametrize(
    "body",
    [{"version": 2}, {"sha256": "0a"}, {"expires_in_seconds": 86401}, {"relase": True}],
)
def test_a_bad_claim_is_refused(device, body):
    assert (device.request("PUT", CLAIM, body)[0], holder(device)) == (400, None)


def revoke_mallory(device):
    trust = device.get("/v1/trust") | {"revoked_names": ["mallory"]}
    assert not device.put("/v1/trust", trust)["stored"]


def assert_mallory_is_revoked(device):
    trust = device.get("/v1/trust")
    assert (trust["revoked_names"], trust["lost"]) == (["mallory"], False)


@pytest.mark.parametrize(
    "quarantine",
    [
        {"enabled": False},
        {"enabled": True},
        {"enabled": True, "expires_in_seconds": 900},
    ],
    ids=["online", "quarantined", "timed"],
)
def test_store_gets_past_a_hostile_helper(device, hire, quarantine):
    carol = hire("carol", "admin")
    device.courier.conduct = courier.withholds
    device.put(FIREWALL, RULES)
    device.put(QUARANTINE, quarantine)
    revoke_mallory(device)
    with device.serving() as port:
        run = carol.cna(port, "store")
        assert (run.status, run.entry["result"]["stored"]) == (0, True)
        assert carol.cna(port, "store").status == 0
    assert (device.holds, device.updates, carol.notes) == (1, RUNNING, [])
    device.cut_power()
    assert policy_of(device) == (not quarantine["enabled"], 1)
    assert_mallory_is_revoked(device)
    now = device.get(QUARANTINE)
    assert now["reason"] in (None, "after_reset")
    assert bool(now["expires_in_seconds"]) == ("expires_in_seconds" in quarantine)


@pytest.mark.parametrize(
    "after",
    ["PUT /v1/claim", "POST /v1/recover", "PUT /v1/quarantine", "POST /v1/boot"],
)
def test_store_carries_on_after_an_interruption(new_device, hire, killing, after):
    device, carol = new_device(helper=False), hire("carol", "admin")
    device.put(FIREWALL, RULES)
    revoke_mallory(device)
    with device.serving() as port:
        with killing(after):
            carol.cna(port, "store")
        assert carol.cna(port, "store").status == 0
    assert (device.updates, carol.notes) == (RUNNING, [])
    device.cut_power()
    assert (policy_of(device), holder(device)) == ((True, 1), None)
    assert_mallory_is_revoked(device)


def test_store_disturbs_no_device_for_which_it_lacks_the_role(new_device, hire):
    device = new_device(helper=False)
    revoke_mallory(device)
    with device.serving() as port:
        error = hire("alice").cna(port, "store").entry["error"]
    assert "needs the role admin" in error["message"]
    assert (device.holds, policy_of(device), holder(device)) == (0, (True, 0), None)
    assert_mallory_is_revoked(device)


def test_store_names_a_device_that_has_no_hold(new_device, hire):
    device = new_device(helper=False)
    device.reset(updates=OFF)
    with device.serving() as port:
        assert hire("alice").cna(port, "store").status == 0
        device.put(FIREWALL, RULES)
        error = hire("alice").cna(port, "store").entry["error"]
    assert (error["kind"], "update.public_key" in error["message"]) == (
        "not_stored",
        True,
    )


def test_store_does_not_release_what_a_failed_update_left(new_device, hire, images):
    device, alice = new_device(helper=False), hire("alice")
    with device.serving() as port:
        alice.cna(port, "update", images[0], "--no-confirm")
    device.reset()
    device.put(FIREWALL, RULES)
    assert device.get(CLAIM)["release"]
    with device.serving() as port:
        assert alice.cna(port, "store").status == 0
    assert (device.holds, policy_of(device)) == (2, (False, 1))


def test_store_ends_its_own_quarantine_though_nothing_is_left_to_store(device, hire):
    alice = hire("alice")
    device.put(CLAIM, {"quarantine": True}, context=alice.context)
    with device.serving() as port:
        assert alice.cna(port, "store").status == 0
    assert (device.holds, policy_of(device), holder(device)) == (0, (True, 0), None)


def test_an_update_does_not_lose_a_revocation(new_device, hire, images):
    device = new_device(helper=False)
    revoke_mallory(device)
    with device.serving() as port:
        error = hire("alice").cna(port, "update", images[0]).entry["error"]
    assert (error["kind"], device.holds) == ("not_stored", 0)
    assert policy_of(device) == (True, 0)


def test_an_update_does_not_release_a_device_that_lost_a_change(
    new_device, hire, images, killing
):
    device = new_device(helper=False)

    def revoke():
        if device.updates == RUNNING and not device.holds:
            revoke_mallory(device)

    with device.serving() as port, killing("PUT /v1/claim", or_do=revoke):
        assert hire("carol", "admin").cna(port, "update", images[0]).status == 0
    assert device.get(QUARANTINE)["reason"] == "change_lost"


def test_store_puts_back_the_settings_and_the_clock(new_device, hire):
    device, now = new_device(helper=False), 1_900_000_000
    device.put("/v1/clock", {"time": now})
    settings = {"name": "gw-1", "gateway": "192.0.2.253"}
    assert not device.put("/v1/settings", settings | {"next_boot": True})["stored"]
    device.wait(4)
    with device.serving() as port:
        assert hire("carol", "admin").cna(port, "store").status == 0
    device.cut_power()
    assert device.get("/v1/settings").items() >= (settings | {"in_force": True}).items()
    assert now + 3 <= device.get("/v1/clock")["time"] < now + 600
    assert (device.holds, policy_of(device)) == (1, (True, 0))


def test_a_claims_quarantine_outlasts_an_earlier_expiry(device):
    device.put(QUARANTINE, {"enabled": True, "expires_in_seconds": 20})
    assert not device.put(CLAIM, {"quarantine": True})["release"]
    device.skip(30)
    assert policy_of(device) == (False, 0)


def test_recover_ends_an_expiry_before_it_orders_the_hold(device, hire, killing):
    device.put(QUARANTINE, {"enabled": True, "expires_in_seconds": 900})
    with device.serving() as port, killing("PUT /v1/claim"):
        hire("alice").cna(port, "recover")
    device.skip(1000)
    assert policy_of(device) == (False, 0)


def test_with_no_helper_an_update_and_a_power_cut_leave_it_online(
    new_device, hire, images
):
    device = new_device(helper=False)
    with device.serving() as port:
        run = hire("alice").cna(port, "update", images[0])
    assert (run.status, "a power cut brings back" in run.err) == (0, False)
    device.cut_power()
    assert (device.runs(images[0].read_bytes()), policy_of(device)) == (True, (True, 0))


@pytest.mark.parametrize("before", [None, "reset", "recover"])
def test_with_no_helper_store_makes_a_quarantine_last(new_device, hire, before):
    device, alice = new_device(helper=False), hire("alice")
    device.put(QUARANTINE, {"enabled": True})
    if before == "reset":
        device.reset()
    with device.serving() as port:
        if before == "recover":
            assert alice.cna(port, "recover").status == 0
        assert alice.cna(port, "store").status == 0
    device.cut_power()
    assert policy_of(device) == (False, 0)
    with device.serving() as port:
        assert "a power cut brings back" in alice.cna(port, "release").err


def test_an_update_says_if_a_power_cut_would_undo_its_release(device, hire, images):
    device.helper = False
    with device.serving() as port:
        run = hire("alice").cna(port, "update", images[0])
    assert (run.status, "a power cut brings back" in run.err) == (0, True)


def test_the_log_names_who_recovered_a_hostile_linux(device, hire):
    device.courier.conduct = courier.withholds
    with device.serving() as port:
        assert hire("alice").cna(port, "recover").status == 0
    device.cut_power()
    (entry,) = (e for e in device.get("/v1/events")["events"] if "who" in e)
    assert (entry["who"]["name"], entry["what"]) == (
        "alice",
        "claimed the device for a hold",
    )


def test_store_refuses_to_lose_an_address_and_the_way_it_names_works(new_device, hire):
    device, carol = new_device(helper=False), hire("carol", "admin")
    old, new = device.get("/v1/settings")["address"], "192.0.2.9/24"
    with device.serving() as port:
        move = "settings", "set", f"--via=127.0.0.1:{port}", "--address"
        for run in (carol.cna(port, *move, new), carol.cna(port, "store")):
            assert run.entry["error"]["kind"] == "not_stored"
            assert "with --next-boot" in run.entry["error"]["message"]
        assert (device.holds, policy_of(device)) == (0, (True, 0))
        carol.cna(port, *move, old)
        run = carol.cna(port, "settings", "set", "--next-boot", "--address", new)
        assert "Run `cna store`" in run.entry["error"]["message"]
        run = carol.cna(port, "store")
        assert (run.status, run.entry["result"]["update"]["state"]) == (0, "resetting")
    if device.updates == HOLD:
        device.follow_reset()
    assert (policy_of(device), holder(device), carol.notes) == ((True, 0), None, [])
    device.cut_power()
    assert device.get("/v1/status")["address"]["ip"] == "192.0.2.9"


def test_store_refuses_a_hold_on_a_network_that_awaits_the_next_boot(device, hire):
    device.put("/v1/settings", {"vlan": 7, "next_boot": True})
    device.helper = False
    device.put(FIREWALL, RULES)
    with device.serving() as port:
        error = hire("alice").cna(port, "store").entry["error"]
    assert ("not where the device is now" in error["message"], device.holds) == (
        True,
        0,
    )


def orders_in(device):
    """And the gaps."""
    return [
        (event["who"]["name"], event["what"].split(",")[0]) if "who" in event else "gap"
        for event in device.get("/v1/events")["events"]
        if event["kind"] == "gap" or event["what"].endswith("before this boot")
    ]


UP_TO_THE_TRIAL = [("alice", "ordered a hold"), ("alice", "ended the hold")]


@pytest.mark.parametrize("step", ["confirm", "revert"])
def test_the_log_names_who_gave_each_order_and_has_no_gap(device, hire, images, step):
    alice = hire("alice")
    with device.serving() as port:
        assert alice.cna(port, "update", images[0], "--no-confirm").status == 0
        assert alice.cna(port, step).status == 0
    device.restart()
    device.wait(1)
    device.reset(MONITOR)
    assert orders_in(device) == [*UP_TO_THE_TRIAL, ("alice", f"{step}ed the trial")]


def test_the_end_of_a_trial_is_nobodys_order(device, hire, images):
    with device.serving() as port:
        hire("alice").cna(port, "update", images[0], "--no-confirm")
    device.reset(MONITOR)
    assert orders_in(device) == UP_TO_THE_TRIAL


@pytest.mark.parametrize("by", ["reset", "power"])
def test_a_reset_that_ends_the_hold_is_not_the_holders_order(device, hire, images, by):
    alice = {"context": hire("alice").context}
    device.put(CLAIM, None, **alice)
    device.post("/v1/recover", **alice)
    device.follow_reset()
    device.reset(MONITOR)
    device.put("/v1/image", images[0].read_bytes(), **alice)
    device.wait(1)
    if by == "reset":
        device.post("/v1/reset")
        device.reset(MONITOR, updates=RUNNING)
    else:
        device.cut_power()
    assert orders_in(device) == UP_TO_THE_TRIAL[:1]


def test_anothers_order_is_not_put_down_to_an_expired_claim(device, hire):
    device.put(CLAIM, {"expires_in_seconds": 5}, context=hire("alice").context)
    device.skip(10)
    device.helper = False
    device.post("/v1/recover", context=hire("bob").context)
    device.follow_reset()
    assert (holder(device), orders_in(device)) == ("alice", ["gap"])


def test_store_logs_no_update(new_device, hire):
    device = new_device(helper=False)
    device.put(FIREWALL, RULES)
    with device.serving() as port:
        assert hire("alice").cna(port, "store").status == 0
    log = str(device.get("/v1/events"))
    assert "the claim by alice has ended" in log and "the update by" not in log


@pytest.mark.parametrize("helper", [False, True])
def test_a_reset_warns_of_what_is_not_stored(new_device, hire, helper):
    device = new_device(helper=helper)
    device.put("/v1/trust", device.get("/v1/trust") | {"revoked_names": ["mallory"]})
    device.put("/v1/settings", {"name": "gw"})
    with device.serving() as port:
        run = hire("alice").cna(port, "reset")
    warns = "reset: trust, settings." in run.err and "`cna store`" in run.err
    assert (run.status, warns, bool(run.err)) == (0, not helper, not helper)


@pytest.mark.parametrize("words", [["quarantine"], ["firewall", "clear"]])
def test_stored_makes_a_failure_of_a_warning(new_device, hire, words):
    alice = hire("alice")
    with new_device().serving() as port:
        assert alice.cna(port, *words, "--stored").status == 0
    with new_device(helper=False).serving() as port:
        run = alice.cna(port, *words)
        assert (run.status, "a reset keeps it, but a power cut" in run.err) == (0, True)
        run = alice.cna(port, *words, "--stored")
        assert (run.status, run.entry["error"]["kind"]) == (1, "not_stored")
    with new_device(changes={"agent.store": 0}).serving() as port:
        run = alice.cna(port, *words, "--stored")
        assert (run.status, "no store" in run.entry["error"]["message"]) == (1, True)


def test_a_refused_job_is_not_said_to_have_acted(device, hire):
    with device.serving() as port:
        error = hire("eve", "viewer").cna(port, "recover").entry["error"]
    assert (error["http_status"], error["may_have_acted"]) == (403, False)


def test_a_403_names_the_lost_list_to_an_operator_alone(new_device, hire):
    device = new_device(helper=False)
    revoke_mallory(device)
    device.reset()
    for role in ("operator", "viewer"):
        context = hire("alice", role).context
        status, answer = device.request("POST", "/v1/reset", context=context)
        is_told = answer["error"].endswith("an admin must run `cna trust confirm`")
        assert (status, is_told) == (403, role == "operator")
