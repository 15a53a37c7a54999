# SPDX-License-Identifier: BSD-3-Clause
"""A device that ran the release gets today's firmware, and nothing else changes.

It keeps its fuses, RPMB, eMMC and SNVS. Its operator keeps the configuration, the
CA, the rule file, the signing key and the `cna` command.
"""

import copy
import hashlib
import json
import random
import shutil

import device_state
import pytest
from source_trees import TODAY
from tiny_system import PRINTS, tiny_image

from build import releases
from build.firmware import firmware
from cna.config import load
from lab.board import Board

RECORDED = json.loads(device_state.RECORDING.read_text())
TIMEOUT = 120
ATTEMPTS = 5
STORE_ON_OPEN, STORE_ON_CLOSED = "store, open part", "store, closed part"
LAYOUT_2 = "with a firmware key"
NO_SNVS = {"snvs": "00" * 16}
# In the user area.
FIRMWARE_SLOTS, ROOT = range(512 << 10, 7680 << 10), 136 << 20
# In the RPMB's file, after its header: blocks 2 to 4.
BOOT_RECORD = range(0x220, 0x540)


class Device:
    def __init__(self, board, release, site):
        self.board, self._release, self._site = board, release, site

    def cna(self, *arguments, check=True, tree=None):
        """The device's entry in the report of the release's `cna`, or of `tree`'s."""
        done = (tree or self._release).cna(
            *(*arguments, self.board.agent.url, "--json", f"--timeout={TIMEOUT}"),
            *("--ca=ca/ca.pem", "--cert=alice.pem", "--key=alice.key"),
            cwd=self._site,
            check=check,
            XDG_STATE_HOME=str(self._site),
        )
        return json.loads(done.stdout)["devices"][0]

    def status(self):
        # A connection that is made as the board starts may be cut.
        for _ in range(ATTEMPTS):
            if (report := self.cna("status", check=False))["ok"]:
                return report["result"]
        pytest.fail(f"{report}\n{self.board.console.tail()}")


@pytest.fixture
def device(request, release, site, tmp_path):
    folder = shutil.copytree(site, tmp_path / "site")
    (folder / "recorded.pem").write_text(RECORDED["certificate"])
    release.cna("ca", "device", "old", "--renew=recorded.pem", cwd=folder)
    with (folder / "signing.pub").open("a") as keys:
        keys.write(RECORDED["public_key"])
    arguments = {
        "config": folder / "gw-1.toml",
        # These take the place of the lab's own.
        "settings": {
            "agent.operator_ca": folder / "ca/ca.pem",
            "agent.certificate": folder / "old.pem",
            "update.public_key": folder / "signing.pub",
            "update.lease_seconds": 86400,
        },
        "service": "agent",
    }
    if request.param in (STORE_ON_OPEN, STORE_ON_CLOSED):
        arguments["settings"]["agent.store"] = True
        arguments["closed"] = request.param == STORE_ON_CLOSED
    if request.param == LAYOUT_2:
        arguments["settings"] |= releases.firmware_trusted_by_the_lab()
        arguments["settings"]["lockdown.watchdog_seconds"] = 30
    if request.param == "the release's agent":
        config = load(arguments["config"]).derive(arguments["settings"])
        arguments["bl31"] = firmware(config, service=release.root / "apps/agent").bin
    qemu_args = device_state.qemu_args(tmp_path)
    with Board(cores=1, qemu_args=qemu_args, wait=False, **arguments) as board:
        device_state.load(board, tmp_path, RECORDED)
        yield Device(board, release, folder)


@pytest.mark.parametrize(
    "device",
    [
        "today's agent",
        STORE_ON_CLOSED,
        pytest.param(STORE_ON_OPEN, marks=pytest.mark.long),
        pytest.param("the release's agent", marks=pytest.mark.long),
    ],
    indirect=True,
)
def test_a_device_goes_on_where_the_release_left_it(device, release, site, tmp_path):
    console = device.board.console
    count = console.expect(r"boot count (\d+)\s", TIMEOUT)[1]
    assert int(count) == RECORDED["boot_count"] + 1

    # The hold and the lost rules come from SNVS, and the rest from the record.
    console.expect("CNA: holding", TIMEOUT)
    status = device.status()
    assert status["quarantine"]["enabled"]
    assert status["firewall"]["rules_lost"]
    for name in ("state", "hold_reason", "minimum_version", "slots", "last_result"):
        assert status["update"][name] == RECORDED["update"][name]

    device.cna("boot")
    console.expect(PRINTS.format(2), TIMEOUT)

    device.cna("firewall", "set", "site.rules")
    assert device.cna("release")["result"]["enabled"] is False
    image = tiny_image(release, tmp_path, 3, site / "signing.key")
    status = device.cna("update", image, "--check=true")["result"]
    console.expect(PRINTS.format(3), TIMEOUT)
    assert status["update"]["minimum_version"] == 3
    assert status["update"]["slots"]["a"]["state"] == "confirmed"

    checked = release.cna("firewall", "check", "--json", site / "site.rules").stdout
    rules = device.cna("firewall", "show")["result"]["rules"]
    for shown, written in zip(rules, json.loads(checked)["rules"], strict=True):
        assert shown.items() >= written.items()

    device.cna("lease")
    assert device.cna("quarantine", "--for=1h")["result"]["expires_in_seconds"]
    start = console.mark()
    device.cna("reset")
    console.expect(PRINTS.format(3), TIMEOUT, start)

    # A hold quarantines by itself, so the kept quarantine shows only without one.
    flags_only = RECORDED["snvs"][:8].ljust(len(RECORDED["snvs"]), "0")
    start = console.mark()
    device_state.load(device.board, tmp_path, {**RECORDED, "snvs": flags_only})
    console.expect(PRINTS.format(2), TIMEOUT, start)
    assert device.status()["quarantine"]["reason"] == "after_reset"


@pytest.mark.parametrize(
    "device",
    [STORE_ON_OPEN, pytest.param(STORE_ON_CLOSED, marks=pytest.mark.long)],
    indirect=True,
)
def test_a_device_that_gains_the_store_keeps_what_it_had(device, tmp_path):
    """Its certificate is the release's, so each answer shows that its key is too."""
    board, console = device.board, device.board.console

    def has_booted(times):
        # The RPMB's counter, on which the seeds rest, counts the store's writes too.
        count = console.expect(r"boot count (\d+)\s", TIMEOUT, start)[1]
        assert int(count) >= RECORDED["boot_count"] + times
        console.expect(PRINTS.format(2), TIMEOUT, start)
        status = device.status()
        assert status["boot_count"] == RECORDED["boot_count"] + times
        assert status["identity"]["secret"] == "fuses"
        for name in ("minimum_version", "slots", "last_result"):
            assert status["update"][name] == RECORDED["update"][name]
        return status

    # It was off while it got the firmware. An empty store is no reason to quarantine.
    board.power_off()
    start = console.mark()
    device_state.load(board, tmp_path, RECORDED | NO_SNVS)
    assert not has_booted(1)["quarantine"]["enabled"]

    # This Linux has no helper, so only the hold can store the rules.
    device.cna("recover")
    assert device.cna("firewall", "set", "site.rules")["result"]["stored"]
    rules = device.cna("firewall", "show")["result"]["rules"]
    board.power_off()
    start = console.mark()
    board.power_on()
    board.qmp("cont")
    assert not has_booted(3)["firewall"]["rules_lost"]
    assert device.cna("firewall", "show")["result"]["rules"] == rules


def restart_from(device, folder, state):
    """After a time without power. It runs the release's second Linux."""
    device.board.power_off()
    start = device.board.console.mark()
    device_state.load(device.board, folder, state | NO_SNVS)
    device.board.console.expect(PRINTS.format(2), TIMEOUT, start)
    return device.status()


def belongings(state):
    """The fuses, the boot record, and the user area but for the firmware's slots."""
    user, rpmb, fuses = (
        {int(at, 16): row for at, row in state["files"][name]["rows"].items()}
        for name in ("user_area", "rpmb", "fuses")
    )
    return (
        fuses,
        {at: row for at, row in rpmb.items() if at in BOOT_RECORD},
        {at: row for at, row in user.items() if at not in FIRMWARE_SLOTS},
    )


@pytest.mark.parametrize("device", [LAYOUT_2], indirect=True)
def test_flash_bin_alone_lets_it_take_a_firmware(device, release, site, tmp_path):
    """Its certificate is the release's, so each answer shows that its key is too."""
    board, used = device.board, copy.deepcopy(RECORDED)
    for at in range(ROOT, ROOT + 4096, device_state.ROW_BYTES):
        row = random.Random(at).randbytes(device_state.ROW_BYTES)
        used["files"]["user_area"]["rows"][f"{at:#x}"] = row.hex()
    flashed = restart_from(device, tmp_path, used)["firmware"]
    assert (flashed["running_slot"], flashed["updates"]) == ("recovery", True)

    file = tmp_path / "firmware.img"
    file.write_bytes(board.firmware_image(2))
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    status = device.cna("update", file, "--check=true", tree=TODAY)["result"]
    assert status["firmware"]["sha256"] == digest
    assert status["firmware"]["minimum_version"] == 2
    for name in ("minimum_version", "slots", "last_result"):
        assert status["update"][name] == RECORDED["update"][name]
    updated = device_state.save(board, tmp_path)
    assert belongings(updated) == belongings(used)

    # The release's `cna` knows nothing of firmware, and has no need to.
    restart_from(device, tmp_path, updated)
    image = tiny_image(release, tmp_path, 3, site / "signing.key")
    status = device.cna("update", image, "--check=true")["result"]
    board.console.expect(PRINTS.format(3), TIMEOUT)
    assert status["update"]["minimum_version"] == 3
    assert status["firmware"]["sha256"] == digest


@pytest.mark.parametrize(
    "device",
    ["today's agent", pytest.param("the release's agent", marks=pytest.mark.long)],
    indirect=True,
)
def test_without_that_step_it_is_offered_no_firmware(device, tmp_path):
    board = device.board
    before = restart_from(device, tmp_path, RECORDED)
    writes = board.get_switch("/machine", "emmc-writes")
    file = tmp_path / "firmware.img"
    file.write_bytes(board.firmware_image(2))

    report = device.cna("update", file, "--check=true", check=False, tree=TODAY)
    assert not report["ok"]
    assert "Move a device to layout 2" in report["error"]["message"]
    after = device.status()
    for name in ("boot_count", "quarantine", "firewall"):
        assert after[name] == before[name]
    assert after["update"]["state"] == "running"
    assert board.get_switch("/machine", "emmc-writes") == writes
