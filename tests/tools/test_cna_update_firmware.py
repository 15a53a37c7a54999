# SPDX-License-Identifier: BSD-3-Clause
"""`cna update` with a firmware, alone or with a Linux, against devices on loopback."""

import hashlib
import json
import os
import random
import re
import shutil
import socket
from pathlib import Path

import pytest
import small_images
from firmware_agent import NO_CLAIM, FirmwareAgent
from loopback_agent import server_context
from small_images import signing_key
from updatable_agent import EMPTY, RULES, UpdatableAgent, error_in, lose_link, once

from cna import firmware_image, pki
from cna.config import manifest, slot
from cna.image_keys import key_name
from cna.update import job

BOTH = ("firmware", "linux")
STORE = {"agent.store": 1}
FLOW = [
    "PUT quarantine",
    "POST recover",
    "PUT firmware",
    "POST recover",
    "PUT image",
    "POST boot",
    "POST confirm",
]
# Each request of that flow, and which of its name it is. The role is asked first.
MOMENTS = [
    ("PUT firmware", 1),
    ("POST recover", 1),
    ("PUT firmware", 2),
    ("POST recover", 2),
    ("PUT image", 1),
    ("POST boot", 1),
    ("POST confirm", 1),
]


class Killed(BaseException):
    pass


def pack(
    version=2, key="firmware", board="nitrogen8m", trial=600, revokes=(), store=STORE
):
    values = manifest.pack({"update.trial_seconds": trial, **store})
    values = values.ljust(slot.CAPACITY, b"\0")
    bl31 = values + slot.MARKER.pack(slot.MAGIC, slot.LAYOUT, 1, 16, 64)
    return firmware_image.pack(
        bl31,
        firmware_image.BL31_LOWEST,
        random.Random(2).randbytes(100_000),
        key=key and signing_key(key),
        board=board,
        version=f"0.{version}.0",
        security_version=version,
        revokes=revokes,
    )


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    good = pack()
    contents = {
        "linux": small_images.build(folder),
        "newer-linux": small_images.build(folder, version=3),
        "older-linux": small_images.build(folder, version=0),
        "wrong-key-linux": small_images.build(folder, key="theirs"),
        "firmware": good,
        "newer": pack(version=3),
        "brief": pack(trial=1),
        "store-off": pack(store={"agent.store": 0}),
        "store-absent": pack(store={}),
        "development": pack(store=STORE | {"agent.development_secret": b"public"}),
        "bl31.bin": bytes(range(256)),
        "older": pack(version=0),
        "other-board": pack(board="toaster"),
        "unsigned": pack(key=None),
        "wrong-key": pack(key="ours"),
        "revokes-itself": pack(
            revokes=[key_name(signing_key("firmware").public_key())]
        ),
        "altered": good[:50_000] + bytes([good[50_000] ^ 1]) + good[50_001:],
        "truncated": good[:-1],
        "oversized": good,
        "empty.fit": b"",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    os.truncate(folder / "oversized", firmware_image.MAX_BYTES + 1)
    return folder


@pytest.fixture
def device(start_device):
    device = start_device(FirmwareAgent)
    device.rules = RULES
    return device


@pytest.fixture
def update(cna, images, device):
    def update(*words):
        files = [images / word for word in words if not word.startswith("-")]
        options = [word for word in words if word.startswith("-")]
        return cna("update", *files, device.address, *options)

    return update


@pytest.fixture
def digest(images):
    return lambda name: hashlib.sha256((images / name).read_bytes()).hexdigest()


@pytest.fixture
def runs(device, digest):
    """Whether the device runs these, confirmed."""

    def runs(*names, device=device):
        if device.state != "running":
            return False
        now = device.running_firmware["sha256"], device.slots[device.running]["sha256"]
        return all(digest(name) in now for name in names)

    return runs


@pytest.fixture
def impatient(monkeypatch):
    """--wait is used up by the time that a firmware is tried."""
    allow = job.Job.allow_for_a_firmware_trial

    def allow_only_that(self, *seconds):
        allow(self, *seconds)
        self.link.patience = 0

    monkeypatch.setattr(job.Job, "allow_for_a_firmware_trial", allow_only_that)


def is_as_it_was(device):
    slots = [*device.slots.values(), *device.firmware_slots.values()]
    return (
        (device.state, device.firmware, device.running) == ("running", "recovery", "a")
        and (device.minimum, device.firmware_minimum) == (1, 1)
        and not any(each["state"] == "trial" for each in slots)
    )


def is_in_service(device):
    return device.on_the_network and device.rules == RULES


def test_a_firmware_is_installed_tried_and_confirmed(update, runs, device):
    run = update("firmware")
    assert (run.status, runs("firmware"), is_in_service(device)) == (0, True, True)
    assert device.changes[:5] == FLOW[:3] + FLOW[5:]
    assert (device.running, device.minimum, device.firmware_minimum) == ("a", 1, 2)
    assert (
        "running, Linux slot a (security version 1), "
        "firmware slot a (security version 2)  off"
    ) in run.out
    assert not list(Path("state/cna").iterdir())


@pytest.mark.parametrize("order", [BOTH, BOTH[::-1]])
@pytest.mark.parametrize("claim", [None, NO_CLAIM])
def test_both_kinds_share_one_trial(update, runs, device, order, claim):
    device.claim = claim
    assert (update(*order).status, runs(*BOTH), is_in_service(device)) == (
        0,
        True,
        True,
    )
    resets = [each for each in device.changes if each in FLOW[1:]]
    assert (resets, device.booted, device.claim) == (FLOW[1:], [("a", "b")] * 2, claim)
    assert all(rules == RULES for _, rules in device.exposed)


def test_a_linux_alone_is_confirmed_without_the_firmwares_digest(update, runs, device):
    device.is_admin = False
    assert (update("linux").status, runs("linux")) == (0, True)
    assert (device.counts["PUT firmware"], device.counts["POST confirm"]) == (0, 1)


@pytest.mark.parametrize(
    ("first", "upload"), [("firmware", "PUT image"), ("linux", "PUT firmware")]
)
def test_the_kind_that_runs_already_is_not_sent(update, runs, device, first, upload):
    update(first)
    device.changes = []
    run = update(*BOTH)
    assert (run.status, runs(*BOTH), is_in_service(device)) == (0, True, True)
    assert device.changes[:5] == [*FLOW[:2], upload, *FLOW[5:]]
    assert run.err.lower().count(f"already runs this {first}, so only") == 1
    assert ("`cna recover` first" in run.err) == (first == "linux")
    device.changes, device.is_admin = [], False
    again = update(*BOTH)
    assert (again.status, device.changes) == (0, [])
    assert "already runs the firmware and the image" in again.err


def test_a_firmware_that_linux_wipes_meanwhile_is_sent_after_all(update, runs, device):
    update("firmware")
    device.counts.clear()
    device.before = once(device, "POST recover", device.wipe_firmware)
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)


@pytest.mark.parametrize(("request_name", "count"), MOMENTS)
@pytest.mark.parametrize("when", ["before", "after"])
def test_any_request_or_answer_may_be_lost(
    update, runs, device, request_name, count, when
):
    setattr(device, when, once(device, request_name, lose_link, count))
    assert (update(*BOTH).status, runs(*BOTH), is_in_service(device)) == (0, True, True)
    assert device.booted == [("a", "b")] * 2


@pytest.mark.parametrize(("request_name", "count"), MOMENTS)
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_power_cut_costs_at_most_a_second_run(
    update, runs, device, request_name, count, when
):
    setattr(device, when, once(device, request_name, device.cut_power, count))
    run = update(*BOTH, "--json")
    if run.status:
        assert request_name in ("POST boot", "POST confirm")
        assert (error_in(run)["kind"], is_as_it_was(device)) == ("fell_back", True)
        assert update(*BOTH).status == 0
    assert (runs(*BOTH), is_in_service(device)) == (True, True)


def test_half_an_update_that_a_power_cut_starts_is_not_confirmed(update, runs, device):
    device.before = once(device, "PUT image", device.cut_power)
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)
    assert device.booted == [("a", "a"), ("a", "b"), ("a", "b")]
    assert device.counts["POST confirm"] == 1


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
@pytest.mark.parametrize("steps", range(1, 7))
def test_another_computer_carries_on_by_the_claim(
    update, runs, device, monkeypatch, names, steps
):
    device.claim, device.rules = NO_CLAIM, device.rules | {"rules": []}
    attempt = job.Job.attempt

    def die(self, *arguments, **options):
        if self.tries.total() > min(steps, 2 + 2 * len(names)):
            raise Killed
        attempt(self, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(job.Job, "attempt", die)
        update(*names)
    shutil.rmtree("state", ignore_errors=True)
    assert (update(*names).status, runs(*names)) == (0, True)
    assert (device.on_the_network, device.claim) == (True, NO_CLAIM)
    assert len(device.upload_starts) == len(names)


def test_an_upload_resumes_by_its_own_route(update, runs, device):
    device.cuts = [1000, 2000, None, 3000]
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)
    assert device.upload_starts == [0, 1000, 3000, 0, 3000]


def test_an_upload_that_the_device_will_not_resume_starts_again(update, runs, device):
    device.cuts = [1000]
    device.before = once(device, "PUT firmware", lambda: device.staged.clear(), 3)
    assert (update("firmware").status, runs("firmware")) == (0, True)
    assert device.upload_starts == [0, 0]


def test_a_linux_whose_trial_a_hold_has_ended_is_sent_again(update, runs, device):
    update("linux", "--no-confirm")
    # A hold keeps it in the record as the trial, until the next boot.
    device.state, device.running, device.hold_reason = "hold", None, "requested"
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)
    assert device.counts["PUT image"] == 2


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["unsigned"], "it is unsigned. `cna image firmware`"),
        (["bl31.bin"], "nor a firmware image, from `cna image firmware`"),
        (["truncated"], "it is truncated"),
        (["oversized"], "it is oversized"),
        (["revokes-itself"], "revokes the key that signed it"),
        (["older"], "its security version is 0, and the minimum is 1"),
        (["other-board"], "for the board toaster, and the device is nitrogen8m"),
        (["wrong-key"], "is revoked or unknown to the device"),
        (["linux", "older"], "the firmware is refused: it is older"),
        (["firmware", "older-linux"], "the image is refused: it is older"),
        (["firmware", "newer"], "a second firmware image"),
        (["linux", "firmware", "newer-linux"], "a second Linux image"),
        (["firmware", "empty.fit"], "empty.fit: it is not a FIT"),
        (["firmware", "absent.fit"], "absent.fit: cannot be read"),
        (["linux", "absent.img"], "absent.img: cannot be read"),
    ],
)
def test_a_bad_image_disturbs_no_device(update, device, names, reason):
    run = update(*names)
    assert (run.status, device.changes) == (1, [])
    assert reason in run.err


def test_a_second_image_may_follow_an_option(cna, images, runs, device):
    words = [images / "linux", "--wait=1m", device.address, images / "firmware"]
    assert (cna("update", *words).status, runs(*BOTH)) == (0, True)


def test_a_file_with_a_devices_name_is_no_image(update, runs, device):
    Path(device.address).write_text("its log")
    assert (update("firmware").status, runs("firmware")) == (0, True)


@pytest.mark.parametrize("kind", [UpdatableAgent, FirmwareAgent])
def test_a_device_without_firmware_updates_is_told_its_way(
    cna, start_device, images, kind
):
    device = start_device(kind)
    device.takes_firmware = False
    words = [images / "firmware", images / "linux", device.address, "--json"]
    error = error_in(cna("update", *words))
    assert (error["kind"], device.changes) == ("wrong_state", [])
    assert "docs/guide/flashing.md" in error["message"]


def test_only_an_admin_gets_as_far_as_the_hold(update, device):
    device.is_admin = False
    error = error_in(update(*BOTH, "--json"))
    assert (error["http_status"], error["may_have_acted"]) == (403, False)
    assert ("needs the role admin" in error["message"], device.changes) == (True, [])


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["altered", "linux"], "refused the firmware: U-Boot says altered (altered)"),
        (["firmware", "wrong-key-linux"], "refused the image: signed by a key"),
    ],
)
def test_a_refusal_of_either_drops_both(update, device, names, reason):
    error = error_in(update(*names, "--json"))
    assert (error["kind"], reason in error["message"]) == ("image_refused", True)
    assert (is_as_it_was(device), is_in_service(device)) == (True, True)
    assert device.booted == [("recovery", "a")]


def test_a_refusal_of_the_second_leaves_anothers_hold_as_it_was(cna, update, device):
    cna("recover", device.address)
    device.exposed = []
    assert update("firmware", "wrong-key-linux", "--release").status == 1
    assert (device.state, device.firmware_slots["a"]["state"]) == ("hold", "failed")
    assert device.exposed == []


@pytest.mark.parametrize(("theirs", "ours"), [BOTH, BOTH[::-1]])
@pytest.mark.parametrize("stage", ["trial", "installed", "hold"])
def test_a_leftover_of_the_other_kind_is_never_confirmed(
    update, runs, device, images, theirs, ours, stage
):
    if stage == "trial":
        update(theirs, "--no-confirm")
    else:
        device.install((images / theirs).read_bytes())
    if stage == "hold":
        device.reset("recover")
    assert (update(ours).status, runs(ours), runs(theirs)) == (0, True, False)
    assert device.counts["POST revert"] == 1


def test_a_device_that_runs_the_image_keeps_anothers_trial(update, device):
    update("linux")
    update("firmware", "--no-confirm")
    device.changes = []
    assert (update("linux").status, device.changes, device.on_trial) == (0, [], True)


def test_another_firmwares_trial_is_replaced(update, runs):
    update("firmware", "--no-confirm")
    assert (update("newer").status, runs("newer")) == (0, True)


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
@pytest.mark.usefixtures("impatient")
def test_a_firmware_that_hangs_is_waited_out(update, device, names):
    device.hangs_for = 5
    run = update(*names, "--json")
    error = error_in(run)
    assert (error["kind"], len(device.upload_starts)) == ("fell_back", len(names))
    assert "firmware: U-Boot says not_confirmed (not_confirmed)" in error["message"]
    assert (is_as_it_was(device), is_in_service(device)) == (True, True)
    assert "allowing 10m more" in run.err


@pytest.mark.usefixtures("impatient")
def test_the_wait_for_a_silent_firmware_ends_after_its_own_trial(update, device):
    device.hangs_for = 10**9
    error = error_in(update("brief", "--json"))
    assert error["message"].startswith("gave up after --wait, 0s, and a trial's 1s: ")


def test_a_fallback_releases_no_linux_that_was_quarantined(update, device):
    device.quarantine, device.hangs_for = "requested", 0
    assert update("firmware", "--release").status == 1
    assert (is_as_it_was(device), device.exposed) == (True, [])


@pytest.mark.parametrize("claim", [None, NO_CLAIM])
@pytest.mark.parametrize("options", [[], ["--release"]])
def test_a_firmware_releases_no_linux_that_another_update_was_to_replace(
    update, runs, device, claim, options
):
    device.claim, device.cuts = claim, [0] * (job.MAX_TRIES + 1)
    assert update("linux").status == 1
    device.cuts = []
    assert (update("firmware", *options).status, runs("firmware")) == (0, True)
    assert device.on_the_network == bool(options)


def test_a_failed_check_reverts_both(update, device):
    error = error_in(update(*BOTH, "--check=false", "--wait=2s", "--json"))
    assert (error["kind"], is_as_it_was(device)) == ("unhealthy", True)
    assert is_in_service(device)


@pytest.mark.parametrize("hangs_for", [None, 0])
def test_a_second_copy_is_judged_by_its_slot(cna, update, device, hangs_for):
    update("firmware")
    cna("recover", device.address)
    device.hangs_for = hangs_for
    run = update("firmware")
    assert (run.status, device.firmware) == (
        (0, "b") if hangs_for is None else (1, "a")
    )


def test_a_device_without_a_linux_needs_both(update, runs, device):
    device.slots["a"] = dict(EMPTY)
    device.reset()
    assert "give a Linux image with the firmware" in update("firmware").err
    assert device.changes == []
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)


def test_a_linux_that_wipes_itself_meanwhile_is_sent_after_all(update, runs, device):
    update("linux")
    device.counts.clear()
    device.before = once(device, "POST boot", lambda: device.slots["b"].update(EMPTY))
    assert (update(*BOTH).status, runs(*BOTH), is_in_service(device)) == (0, True, True)
    assert (device.counts["PUT image"], device.counts["POST boot"]) == (1, 2)


def test_a_linux_that_wipes_itself_meanwhile_is_named(update, device):
    device.before = once(device, "POST boot", lambda: device.slots["a"].update(EMPTY))
    error = error_in(update("firmware", "--json"))
    assert (error["kind"], device.state) == ("fell_back", "hold")
    assert "give a Linux image with the firmware" in error["message"]


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
def test_a_recovery_firmware_that_only_holds_needs_a_firmware(
    cna, update, runs, device, names
):
    update("firmware")
    device.wipe_firmware()
    device.reset()
    device.changes, device.passing = [], []
    assert "only holds: give a firmware image too" in update("linux").err
    assert "recovery firmware only holds" in cna("status", device.address).out
    assert device.changes == []
    assert "only holds: install a firmware" in cna("boot", device.address).err
    assert (update(*names).status, runs(*names)) == (0, True)


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
@pytest.mark.parametrize("by_name", [False, True])
def test_a_trial_is_confirmed_by_hand(
    cna, update, runs, device, images, names, by_name
):
    assert update(*names, "--no-confirm").status == 0
    assert (device.on_trial, is_in_service(device)) == (True, True)
    shown = cna("status", device.address).out
    assert "firmware slot a on trial (security version 2), 10m left" in shown
    named = [f"--image={images / name}" for name in names if by_name]
    assert (cna("confirm", *named, device.address).status, runs(*names)) == (0, True)
    assert is_in_service(device)
    assert cna("confirm", *named, device.address).status == (0 if by_name else 1)


@pytest.mark.parametrize(
    ("named", "is_admin", "reason"),
    [
        (["linux"], True, "a firmware image that you did not name is on trial"),
        (["firmware"], True, "a Linux image that you did not name is on trial"),
        (["newer", "linux"], True, "another image is on trial"),
        ([], False, "needs the role admin"),
    ],
)
def test_a_confirmation_is_of_all_or_nothing(
    cna, update, device, images, named, is_admin, reason
):
    device.claim = NO_CLAIM
    update(*BOTH, "--no-confirm")
    device.changes, device.is_admin = [], is_admin
    run = cna("confirm", *(f"--image={images / it}" for it in named), device.address)
    assert (run.status, reason in run.err, device.changes) == (1, True, [])


def test_a_confirmation_that_comes_too_late_fails(cna, update, device):
    update("firmware", "--no-confirm")
    device.before = once(device, "POST confirm", device.reset)
    error = error_in(cna("confirm", device.address, "--json"))
    assert (error["kind"], "firmware: " in error["message"]) == ("fell_back", True)
    assert (is_as_it_was(device), device.on_the_network) == (True, False)


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
def test_a_trial_is_reverted_by_hand(cna, update, device, names):
    update(*names, "--no-confirm")
    assert (cna("revert", device.address).status, is_as_it_was(device)) == (0, True)
    assert (device.rules, device.on_the_network) == (RULES, False)


def test_recover_warns_that_it_ends_the_trial(cna, update, device):
    update("firmware", "--no-confirm")
    run = cna("recover", device.address)
    assert (run.status, device.state, device.firmware) == (0, "hold", "recovery")
    assert "ends the firmware's trial" in run.err


@pytest.mark.parametrize(("hangs_for", "status"), [(None, 0), (2, 1)])
@pytest.mark.usefixtures("impatient")
def test_boot_fails_if_the_firmware_falls_back(cna, device, images, hangs_for, status):
    device.install((images / "firmware").read_bytes())
    device.hangs_for, device.passing = hangs_for, []
    run = cna("boot", device.address)
    assert (run.status, device.on_trial) == (status, not status)
    assert ("(not_confirmed)" in run.err) == bool(status)


def test_a_fleet_is_updated_and_searched(cna, start_device, images, runs, digest):
    fleet = [start_device(FirmwareAgent) for _ in range(3)] + [
        start_device(UpdatableAgent)
    ]
    Path("fleet").write_text("\n".join(each.address for each in fleet))
    words = [images / "firmware", images / "linux", "--devices=fleet", "--json"]
    report = json.loads(cna("update", *words, "--max-failures=2").out)["devices"]
    assert [each["ok"] for each in report] == [True, True, True, False]
    assert all(runs(*BOTH, device=each) for each in fleet[:3])
    assert report[0]["result"]["firmware"]["sha256"] == digest("firmware")

    table = cna("status", "--devices=fleet").out.splitlines()
    headings, *rows = (re.split(" {2,}", line) for line in table)
    assert headings[-3:] == ["UPDATE", "FIRMWARE IMAGE", "WARNINGS"]
    image = f"0.2.0 {digest('firmware')[:16]}"
    assert [row[-2] for row in rows] == [image, image, image, "unknown"]
    assert headings[1] == "CNA RELEASE"
    released = cna("status", fleet[3].address).out
    assert (released.split()[1], "FIRMWARE IMAGE" in released) == ("FIRMWARE", False)


@pytest.mark.parametrize("name", ["store-off", "store-absent", "development"])
def test_only_a_device_without_a_store_takes_a_firmware_without(
    update, runs, device, name
):
    device.claim = NO_CLAIM
    error = error_in(update(name, "--json"))
    assert (error["kind"], device.changes) == ("image_refused", [])
    assert "agent.store = true" in error["message"]
    device.claim = None
    assert (update(name).status, runs(name)) == (0, True)


def test_a_trial_that_has_lost_the_store_is_reverted(update, device):
    device.claim, device.trial_has_store = NO_CLAIM, False
    error = error_in(update("firmware", "--json"))
    assert (error["kind"], "no store" in error["message"]) == ("image_refused", True)
    assert (is_as_it_was(device), is_in_service(device)) == (True, True)


def test_boot_bears_a_trial_without_the_store(cna, device, images):
    device.claim, device.trial_has_store = NO_CLAIM, False
    device.install((images / "firmware").read_bytes())
    assert (cna("boot", device.address).status, device.on_trial) == (0, True)


def test_a_device_may_gain_a_store(update, runs, device):
    device.after = once(device, "POST boot", lambda: setattr(device, "claim", NO_CLAIM))
    assert (update("firmware").status, runs("firmware")) == (0, True)
    assert (is_in_service(device), device.claim) == (True, NO_CLAIM)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("issuer", "its certificate is not from the CA in --ca;"),
        ("operators", "refused your certificate (tlsv1 alert unknown ca);"),
        ("GET status", "HTTP 403: you may not;"),
        ("POST confirm", "HTTP 403: you may not;"),
    ],
)
def test_a_firmware_that_does_not_serve_us_is_waited_out(
    update, device, operator, tmp_path, fault, cause
):
    device.claim, cas = NO_CLAIM, {"issuer": operator, "operators": operator}
    if fault in cas:
        cas[fault] = pki.create_ca(tmp_path / "strangers").parent
        device.trial_tls = server_context(tmp_path / "new", names=["127.0.0.1"], **cas)
    else:
        device.trial_refuses = fault
    error = error_in(update("firmware", "--json"))
    assert (error["kind"], cause in error["message"]) == ("fell_back", True)
    assert (is_as_it_was(device), is_in_service(device)) == (True, True)
    assert device.claim == NO_CLAIM


def test_a_misspelt_image_stops_the_run(cna, images, device, monkeypatch):
    look_up = socket.getaddrinfo

    def knows_only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", knows_only_loopback)
    run = cna("update", images / "firmware", device.address, "linux-2.ft")
    assert (run.status, device.connections) == (1, 0)
    assert "linux-2.ft is neither an image nor a known host" in run.err
    # With a Linux alone, only that host fails.
    assert cna("update", images / "linux", device.address, "gone").status == 1
    assert device.running == "b"


@pytest.mark.parametrize("names", [BOTH, BOTH[:1]])
@pytest.mark.parametrize("starts", [False, True])
def test_a_trial_that_ends_in_the_leases_hold_is_undone(update, device, names, starts):
    device.trial_has_time = starts
    device.before = once(device, "POST confirm", device.end_lease)
    run = update(*names, "--json")
    error = error_in(run)
    assert (error["kind"], run.err.count("booting it on trial")) == ("fell_back", 1)
    assert "update.lease_seconds" in error["message"]
    assert (is_as_it_was(device), is_in_service(device)) == (True, True)


def test_boot_names_the_lease_that_ends_a_trial(cna, device, images):
    device.install((images / "firmware").read_bytes())
    device.trial_has_time = False
    assert "update.lease_seconds" in cna("boot", device.address).err
    assert device.counts["POST boot"] == 1


def test_a_firmware_is_installed_in_the_leases_hold(update, runs, device):
    device.end_lease()
    assert (update(*BOTH).status, runs(*BOTH)) == (0, True)


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("comes", [True, False])
def test_the_helper_gets_time_to_start(update, device, monkeypatch, name, comes):
    def delay():
        device.helper_after = 20 if comes else 10**9

    if not comes:
        monkeypatch.setattr(job, "HELPER_SECONDS", 0.1)
    device.claim, device.before = NO_CLAIM, once(device, "POST confirm", delay)
    run = update(name)
    assert (run.status, run.out.split()[-1]) == (0, "yes" if comes else "no")
    assert ("a power cut quarantines it. Run `cna store`" in run.err) != comes
    assert ("cna store" in run.err) != comes
