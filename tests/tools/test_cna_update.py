# SPDX-License-Identifier: BSD-3-Clause
"""`cna update` and its steps, against devices on loopback."""

import contextlib
import hashlib
import json
import os
import pty
import shlex
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import small_images
from updatable_agent import EMPTY, NO_RULES, RULES, error_in, lose_link, once

from cna import fit
from cna.update import job, notes

ONLY_A_DEFAULT = NO_RULES | {"default": {"in": "drop", "out": "accept"}}
FLOW = ["PUT quarantine", "POST recover", "PUT image", "POST boot", "POST confirm"]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    good = small_images.build(folder)
    contents = {
        "new": good,
        "newer": small_images.build(folder, version=3),
        "older": small_images.build(folder, version=0),
        "other-board": small_images.build(folder, board="toaster"),
        "unsigned": small_images.build(folder, key=None),
        "wrong-key": small_images.build(folder, key="theirs"),
        "altered": good[:5000] + bytes([good[5000] ^ 1]) + good[5001:],
        "truncated": good[:-1],
        "padded": good + b"\n",
        "oversized": good,
        "empty": b"",
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    os.truncate(folder / "oversized", fit.MAX_BYTES + 1)
    return folder


@pytest.fixture
def device(start_device):
    return start_device()


@pytest.fixture
def update(cna, images, device):
    def update(*options, image="new"):
        return cna("update", images / image, device.address, *options)

    return update


@pytest.fixture
def updated(images):
    """Whether a device runs the image, confirmed."""

    def updated(device, image="new"):
        sha256 = hashlib.sha256((images / image).read_bytes()).hexdigest()
        return (
            device.state == "running"
            and device.slots[device.running]["sha256"] == sha256
        )

    return updated


def command_line(*words):
    return {
        "args": [sys.executable, "-m", "cna", *map(str, words)],
        "env": os.environ | {"PYTHONPATH": str(Path(fit.__file__).parents[1])},
        "stdout": subprocess.PIPE,
    }


def python(program):
    return shlex.join([sys.executable, "-c", program])


@pytest.mark.parametrize("rules", [NO_RULES, RULES, ONLY_A_DEFAULT])
def test_an_update_ends_confirmed_and_under_the_old_rules(
    update, updated, device, rules
):
    device.rules = rules
    run = update()
    assert (run.status, updated(device), device.on_the_network) == (0, True, True)
    assert device.changes[:5] == FLOW
    assert all(in_force == rules for _, in_force in device.exposed)
    assert run.out.split()[-6:] == ["running", "slot", "b,", "version", "2", "off"]
    assert "sent 100% of 0.6 MiB\n" in run.err
    assert "\r" not in run.err
    assert not list(Path("state/cna").iterdir())


@pytest.mark.parametrize("quarantine", [None, "requested"])
def test_a_device_that_runs_the_image_is_left_alone(update, device, quarantine):
    update()
    device.changes, device.quarantine = [], quarantine
    run = update("--json", "--release")
    assert (run.status, device.changes) == (0, [])
    assert json.loads(run.out)["devices"][0]["result"]["update"]["state"] == "running"
    assert "already runs the image" in run.err


@pytest.mark.parametrize(
    ("before", "options", "released"),
    [
        ("requested", [], False),
        ("after_reset", [], False),
        ("requested", ["--release"], True),
        (None, ["--keep-quarantine"], False),
    ],
)
def test_who_is_released(update, updated, device, before, options, released):
    device.quarantine, device.rules = before, RULES
    assert update(*options).status == 0
    assert (updated(device), device.rules) == (True, RULES)
    assert device.on_the_network == released


def test_rules_that_nobody_knows_are_not_shed(update, updated, device):
    device.rules_lost = True
    error = error_in(update("--release", "--json"))
    assert "cna firewall set" in error["message"]
    assert (updated(device), device.exposed) == (True, [])


def test_an_upload_resumes_for_as_long_as_it_advances(update, updated, device):
    cuts = 2 * job.MAX_TRIES
    device.cuts = [1000] * cuts
    assert (update().status, updated(device)) == (0, True)
    assert device.upload_starts == [1000 * n for n in range(cuts + 1)]


def test_a_silent_link_is_given_up_and_the_upload_repeated(update, updated, device):
    def stall():
        device.stopping.wait()
        lose_link()

    device.before = once(device, "PUT image", stall)
    assert (update("--timeout=2").status, updated(device)) == (0, True)


@pytest.mark.parametrize(("image", "first"), [("new", 70_000), ("newer", 0)])
def test_a_second_run_resumes_only_the_same_image(
    update, updated, device, image, first
):
    device.rules, device.cuts = RULES, [70_000] + [0] * job.MAX_TRIES
    error = error_in(update("--json"))
    assert (error["kind"], error["may_have_acted"]) == ("gave_up", True)
    assert (update(image=image).status, updated(device, image)) == (0, True)
    assert (device.upload_starts[-1], device.counts["POST recover"]) == (first, 1)
    assert (device.rules, device.on_the_network) == (RULES, True)


def test_a_whole_upload_that_was_never_submitted_gets_its_last_byte_again(
    update, updated, device, images
):
    image = (images / "new").read_bytes()
    device.reset("recover")
    device.upload = {"size": len(image), "sha256": hashlib.sha256(image).hexdigest()}
    device.staged[:] = image
    assert (update().status, updated(device)) == (0, True)
    assert device.upload_starts == [len(image) - 1]


@pytest.mark.parametrize("request_name", [*FLOW, "GET firewall", "PUT firewall"])
@pytest.mark.parametrize("when", ["before", "after"])
def test_any_request_or_answer_may_be_lost(update, updated, device, request_name, when):
    device.rules = RULES
    setattr(device, when, once(device, request_name, lose_link))
    assert (update().status, updated(device)) == (0, True)
    assert (device.rules, device.on_the_network, device.boots) == (RULES, True, 4)


@pytest.mark.parametrize("request_name", [*FLOW, "PUT firewall"])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("quarantine", [None, "requested"])
def test_a_power_cut_costs_at_most_a_second_run(
    update, updated, device, request_name, when, quarantine
):
    device.rules, device.quarantine = RULES, quarantine
    setattr(device, when, once(device, request_name, device.cut_power))
    run = update("--json")
    if run.status:
        assert (error_in(run)["kind"], device.running) == ("fell_back", "a")
        assert update().status == 0
    assert updated(device)
    assert (device.rules, device.on_the_network) == (RULES, not quarantine)


def test_a_recovery_that_linux_swallows_is_repeated_under_quarantine(cna, device):
    device.before = once(device, "POST recover", device.reset)
    run = cna("recover", device.address)
    assert (run.status, device.state, device.counts["POST recover"]) == (0, "hold", 2)
    assert device.quarantine
    boots = device.boots
    assert (cna("recover", device.address).status, device.boots) == (0, boots)


def test_a_recovery_does_not_wait_for_a_boot_loader_that_hangs(cna, device):
    device.passing = ["starting"] * 100_000
    assert (cna("recover", device.address, "--wait=5s").status, device.state) == (
        0,
        "hold",
    )


def test_a_device_that_never_comes_back_is_given_up(update, device):
    def hang():
        device.passing = ["starting"] * 100_000

    device.after = once(device, "POST recover", hang)
    error = error_in(update("--wait=1s", "--json"))
    assert error["message"] == "gave up after --wait, 1s: it is still starting"


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        ("unsigned", "it is unsigned"),
        ("altered", "it is altered: its kernel"),
        ("truncated", "it is truncated"),
        ("padded", "it has 1 byte past the end"),
        ("oversized", "it is oversized"),
        ("empty", "it is not a FIT"),
        ("absent", "cannot be read"),
        ("older", "its security version is 0, and the minimum is 1"),
        ("other-board", "for the board toaster, and the device is nitrogen8m"),
    ],
)
def test_a_bad_image_disturbs_no_device(update, device, image, reason):
    run = update(image=image)
    assert (run.status, device.changes) == (1, [])
    assert reason in run.err


@pytest.mark.parametrize("answer_lost", [False, True])
def test_a_devices_refusal_is_shown_and_the_device_put_back(
    update, device, answer_lost
):
    device.rules, device.wrong_key_reason = RULES, "no such\x1b[2J\nkey"
    if answer_lost:
        device.after = once(device, "PUT image", lose_link)
    run = update(image="wrong-key")
    assert (run.status, device.counts["PUT image"]) == (1, 1)
    assert run.err.endswith(
        ": the device refused the image: no such\\x1b[2J\\nkey (wrong_key). "
        "Now: running slot a, version 1\n"
    )
    assert (device.running, device.rules, device.on_the_network) == ("a", RULES, True)


def test_a_refusal_neither_ends_anothers_hold_nor_taints_the_next_image(
    cna, update, updated, device
):
    device.rules = RULES
    cna("recover", device.address)
    error = error_in(update("--json", "--release", image="wrong-key"))
    assert (error["kind"], device.state) == ("image_refused", "hold")
    device.before = once(device, "PUT image", lose_link, count=2)
    assert (update().status, updated(device)) == (0, True)
    assert (device.rules, device.on_the_network) == (RULES, False)


def test_a_quarantined_old_system_is_never_released(update, device):
    device.quarantine = "requested"
    assert update("--release", image="wrong-key").status == 1
    assert (device.running, device.exposed) == ("a", [])


def test_a_device_without_a_valid_slot_is_updated_from_its_hold(
    cna, update, updated, device
):
    device.slots["a"] = dict(EMPTY)
    device.reset()
    assert "no valid slot" in cna("boot", device.address).err
    assert (update().status, updated(device)) == (0, True)
    assert "POST recover" not in device.changes


def test_a_silent_linux_is_reverted(update, device):
    device.new_linux_works, device.rules = False, RULES
    error = error_in(update("--wait=1s", "--json"))
    assert (error["kind"], "moved no frame" in error["message"]) == ("unhealthy", True)
    assert (device.running, device.minimum) == ("a", 1)
    assert (device.rules, device.on_the_network) == (RULES, True)


@pytest.mark.parametrize("reinstall", [False, True])
def test_a_trial_that_crashes_is_not_installed_again(cna, update, device, reinstall):
    if reinstall:
        update()
        cna("recover", device.address)
        device.counts.clear()
    device.new_linux_works = False
    device.before = once(device, "GET status", device.reset, count=20)
    error = error_in(update("--json"))
    assert (error["kind"], device.counts["PUT image"]) == ("fell_back", 1)
    assert "(not_confirmed)" in error["message"]


def test_a_reinstall_that_dies_unseen_is_no_success(cna, update, device):
    update()
    cna("recover", device.address)
    device.counts.clear()
    device.after = once(device, "POST boot", device.reset)
    assert error_in(update("--release", "--json"))["kind"] == "fell_back"
    assert not device.on_the_network


def test_a_hold_that_someone_orders_during_the_trial_stays(update, device):
    def recover(request):
        if device.state == "trial" and not device.passing:
            device.reset("recover")

    device.before = recover
    assert error_in(update("--json"))["kind"] == "fell_back"
    assert (device.state, device.counts["POST boot"]) == ("hold", 1)


def test_boot_tries_a_slot_that_failed_before(cna, device):
    device.state, device.running, device.hold_reason = "hold", None, "no_valid_slot"
    assert (cna("boot", device.address).status, device.running) == (0, "a")


def test_boot_does_not_pass_for_a_linux_that_has_powered_off(cna, device):
    device.powered_off = True
    done = cna("boot", device.address)
    assert done.status != 0 and "use `cna reset`" in done.err


def test_a_check_is_repeated_until_it_passes_and_gets_no_shell(update, updated, device):
    device.new_linux_works, device.rules = False, RULES
    program = (
        "import os, sys; log = open('log', 'a'); first = not log.tell();"
        "print(os.environ['CNA_DEVICE'], *sys.argv[1:], file=log); sys.exit(first)"
    )
    run = update("--check", f"{python(program)} $HOME;x")
    assert (run.status, updated(device), device.on_the_network) == (0, True, True)
    assert Path("log").read_text() == f"{device.address} $HOME;x\n" * 2
    assert device.changes[4:7] == ["PUT firewall", "PUT quarantine", "POST confirm"]


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("exit('no\\x1b web')", "status 1: no\\x1b web"),
        ("import signal; signal.pause()", "did not finish"),
    ],
)
def test_a_check_that_fails_or_hangs_reverts(update, device, program, reason):
    error = error_in(update("--check", python(program), "--wait=2s", "--json"))
    assert reason in error["message"]
    assert (error["kind"], device.running, device.minimum) == ("unhealthy", "a", 1)


@pytest.mark.parametrize("option", ["--check=", "--check=absent x", "--check=true '"])
def test_a_check_that_cannot_run_stops_before_any_device(update, device, option):
    assert (update(option).status, device.connections) == (2, 0)


def test_a_trial_is_confirmed_by_hand(cna, update, updated, device, images):
    device.rules = RULES
    assert update("--no-confirm").status == 0
    assert (device.state, device.on_the_network) == ("trial", True)
    assert "trial slot b, version 2, 10m left" in cna("status", device.address).out
    other = cna("confirm", "--image", images / "newer", device.address)
    assert (other.status, "another image is on trial" in other.err) == (1, True)
    assert (cna("confirm", device.address).status, updated(device)) == (0, True)
    assert (device.rules, device.on_the_network) == (RULES, True)
    assert cna("confirm", "--image", images / "new", device.address).status == 0
    assert "nothing is on trial" in cna("confirm", device.address).err


def test_a_confirmation_that_comes_too_late_fails(cna, update, device):
    update("--no-confirm")
    device.before = once(device, "POST confirm", device.reset)
    assert error_in(cna("confirm", device.address, "--json"))["kind"] == "fell_back"
    assert (device.running, device.on_the_network) == ("a", False)


def test_a_trial_is_reverted_by_hand(cna, update, device):
    device.rules = RULES
    update("--no-confirm")
    assert cna("revert", device.address).status == 0
    assert (device.running, device.rules, device.on_the_network) == ("a", RULES, False)
    assert error_in(cna("revert", device.address, "--json"))["kind"] == "wrong_state"


def test_a_hold_drops_what_an_earlier_one_installed(cna, device):
    device.slots["b"] = device.slots["a"] | {"state": "trial"}
    device.state, device.running = "hold", None
    assert cna("revert", device.address).status == 0
    assert (device.running, device.slots["b"]["state"]) == ("a", "failed")


def test_another_images_trial_is_replaced(update, updated, device):
    update("--no-confirm")
    assert (update(image="newer").status, updated(device, "newer")) == (0, True)


def test_boot_leaves_the_hold_but_not_the_quarantine(cna, device):
    device.rules = RULES
    cna("recover", device.address)
    assert cna("boot", device.address).status == 0
    assert (device.running, device.rules, device.on_the_network) == ("a", RULES, False)


@pytest.mark.parametrize("since", ["nothing", "order", "other device", "day", "damage"])
def test_a_note_releases_only_while_it_is_true(update, device, monkeypatch, since):
    update("--no-confirm", "--keep-quarantine")
    if since == "order":
        device.quarantine = "requested"
    elif since == "other device":
        device.mac = "02:00:00:00:00:03"
    elif since == "day":
        monkeypatch.setattr(notes, "LIFETIME_SECONDS", 0)
    elif since == "damage":
        next(Path("state/cna").iterdir()).write_text("{")
    assert update().status == 0
    assert device.on_the_network == (since == "nothing")


@pytest.mark.parametrize("command", [["update"], ["confirm", "--image"]])
def test_a_note_never_releases_a_system_that_was_confirmed_before(
    cna, update, device, images, command
):
    device.rules = RULES
    update("--no-confirm", "--keep-quarantine")
    device.reset("confirm")
    assert cna(*command, images / "new", device.address).status == 0
    assert (device.rules, device.on_the_network) == (RULES, False)


def test_notes_that_cannot_be_written_stop_nothing(update, updated, device):
    Path("state").write_text("")
    device.rules = RULES
    run = update()
    assert (run.status, updated(device), device.rules) == (0, True, RULES)
    assert "cannot be written" in run.err


def test_a_device_without_updates_is_named(cna, update, device):
    device.enabled = False
    assert "no update.public_key" in update().err
    assert "UPDATE" not in cna("status", device.address).out
    assert device.changes == []


def test_a_lease_is_renewed(cna, device):
    assert "no lease is configured" in cna("lease", device.address).err
    device.lease = 5
    assert cna("lease", device.address).out.endswith("  2h left\n")
    cna("recover", device.address)
    assert cna("lease", device.address).out.endswith("when Linux boots\n")


def test_no_more_than_jobs_devices_are_out_of_service(
    cna, start_device, updated, images
):
    devices = [start_device() for _ in range(6)]
    together = threading.Barrier(2, timeout=60)
    down = []

    def count_and_meet():
        together.wait()
        down.append(sum(not each.on_the_network for each in devices))

    for each in devices:
        each.before = once(each, "PUT image", count_and_meet)
    Path("fleet").write_text("\n".join(each.address for each in devices))
    assert cna("update", images / "new", "--devices=fleet", "--jobs=2").status == 0
    assert (max(down), all(map(updated, devices))) == (2, True)


@pytest.mark.parametrize(("options", "tried"), [([], 1), (["--max-failures=2"], 2)])
def test_a_rollout_stops_after_failures_but_not_for_an_absent_device(
    cna, start_device, images, options, tried
):
    devices = [start_device() for _ in range(3)]
    with socket.socket() as absent:
        absent.bind(("127.0.0.1", 0))
        names = [f"127.0.0.1:{absent.getsockname()[1]}", *(d.address for d in devices)]
        words = [*names, "--jobs=1", "--timeout=2", "--json", *options]
        run = cna("update", images / "wrong-key", *words)
    kinds = [each["error"]["kind"] for each in json.loads(run.out)["devices"]]
    assert kinds[: tried + 1] == ["unreachable"] + ["image_refused"] * tried
    assert set(kinds[tried + 1 :]) == {"not_tried"}
    assert not any(each.connections for each in devices[tried:])


def test_an_interrupted_update_carries_on(update, updated, device, images):
    device.rules, device.new_linux_works = RULES, False
    with subprocess.Popen(
        **command_line("update", images / "new", device.address, "--json"),
        stderr=subprocess.PIPE,
        # A shell has its background jobs ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert any(b"waiting for it to be healthy" in line for line in command.stderr)
        command.send_signal(signal.SIGINT)
        assert json.load(command.stdout)["devices"][0]["error"]["kind"] == "interrupted"
    device.new_linux_works = True
    assert (update().status, updated(device)) == (0, True)
    assert device.counts["PUT image"] == 1
    assert (device.rules, device.on_the_network) == (RULES, True)


def test_a_terminal_gets_a_bar(device, images, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    device.reset("recover")
    near, far = pty.openpty()
    words = command_line("update", images / "new", device.address, "--no-confirm")
    shown = b""
    with (
        subprocess.Popen(**words, stderr=far) as command,
        os.fdopen(near, "rb", 0) as tty,
    ):
        os.close(far)
        # A terminal ends with EIO.
        with contextlib.suppress(OSError):
            while part := tty.read(4096):
                shown += part
    assert command.returncode == 0
    assert b"[" + b"#" * 24 + b"] 100% of 0.6 MiB to 1 device" in shown
    assert b": sent " not in shown
