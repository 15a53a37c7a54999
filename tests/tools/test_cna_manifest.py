# SPDX-License-Identifier: BSD-3-Clause
"""`cna manifest`, on a stand-in for BL31, and with dtc as the judge."""

import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from build.paths import CHECKOUT
from cna import config
from cna.config import manifest, slot

CODE = b"\x1f\x20\x03\xd5" * 2048
ECHO, AGENT = 0, 1


def bl31(kind=ECHO, secure_mib=4, layout=1, without=None):
    names = (name for name in manifest.properties(config.load()) if name != without)
    table = "".join(f"{name}\0" for name in names).encode().ljust(4096, b"\0")
    marker = struct.pack("<8sBBHI", b"CNA-slot", layout, kind, secure_mib, 1024)
    return CODE + bytes(16384 - len(marker)) + marker + table


def decompiled(file, form="dtb"):
    return subprocess.check_output(["dtc", "-I", form, "-O", "dtb", file])


def edit(old, new):
    text = Path("cna.toml").read_text()
    assert old in text
    Path("cna.toml").write_text(text.replace(old, new))


@pytest.fixture(autouse=True)
def files(cna):
    shutil.copy(CHECKOUT / "cna.toml", "cna.toml")
    Path("bl31.bin").write_bytes(bl31())


def test_the_example_is_what_the_shipped_configuration_compiles_to(cna):
    assert cna("manifest", "create", "cna.toml", "-o", "a.dtb").status == 0
    assert decompiled("a.dtb") == decompiled(CHECKOUT / "tf-a-plat/example.dts", "dts")


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({"trusted.ip": "10.1.2.3"}, {"trusted.ip": 0x0A010203}),
        ({"linux.mac": "02:00:00:00:0a:0B"}, {"linux.mac": b"\2\0\0\0\x0a\x0b"}),
        ({"linux.mac": "Device"}, {"linux.mac": b""}),
        ({"service.on_failure": "pass"}, {"service.pass_on_failure": 1}),
        ({"agent.dhcp": True}, {"agent.dhcp": 1, "trusted.ip": 0}),
        ({"agent.gateway": "192.0.2.254"}, {"agent.gateway": 0xC00002FE}),
        (
            {"trusted.addressing": "shared"},
            {
                "trusted.shared": 1,
                "trusted.ip": 0xC0000201,
                "trusted.mac": b"\2CNA\0\1",
            },
        ),
        *(
            ({key: value}, {key: value})
            for key, value in {
                "trusted.echo_port": 9,
                "linux.allow_link_control": True,
                "timer.min_hz": 11,
                "timer.max_hz": 999,
                "transmit.trusted_share_percent": 6,
                "memory.secure_mib": 16,
                "memory.queue_kib": 64,
                "echo.benchmark": True,
                "service.cpu_percent": 7,
                "firewall.quarantine_at_boot": True,
                "agent.prefix_length": 8,
                "agent.vlan": 12,
                "agent.https_port": 8443,
                "update.trial_seconds": 13,
            }.items()
        ),
    ],
)
def test_a_key_changes_just_its_properties(settings, changed):
    before = manifest.properties(config.load())
    assert manifest.properties(config.load().derive(settings)) == before | changed


def test_embedding_changes_only_the_slot_and_replaces_what_was_there(cna):
    assert cna("manifest", "embed", "cna.toml", "bl31.bin", "-o", "a.bin").status == 0
    edit("192.0.2.2", "192.0.2.77")
    # Or `embed` would drop it for echo, and `create` could not.
    edit("store = true", "store = false")
    cna("manifest", "embed", "cna.toml", "a.bin", "-o", "b.bin")
    cna("manifest", "create", "cna.toml", "-o", "b.dtb")
    blob, blank = Path("b.dtb").read_bytes(), bl31()
    assert Path("b.bin").read_bytes() == CODE + blob + blank[len(CODE + blob) :]

    shown = cna("manifest", "show", "b.bin").out
    assert shown == cna("manifest", "show", "b.dtb").out
    rows = dict(line.split(maxsplit=1) for line in shown.splitlines())
    assert rows["trusted.ip"] == "192.0.2.77"
    assert rows["trusted.mac"] == "02:43:4e:41:00:02"
    assert rows["timer.max_hz"] == "10000"


@pytest.mark.parametrize(
    ("image", "change", "message"),
    [
        (
            bl31(secure_mib=8),
            None,
            "secure_mib: is 4, but the firmware was built with 8",
        ),
        (bl31(), ("= 1024", "= 64"), "build with QUEUE_KIB=64"),
        (bl31(), ("dhcp = false", "dhcp = true"), "echo service has no DHCP client"),
        (bl31(AGENT, 8), ("mib = 4", "mib = 8"), "agent.operator_ca: is missing"),
        (bl31(), ("max_hz", "maxhz"), "timer.maxhz: unknown key"),
        (bl31(layout=2), None, "bl31.bin: its slot is of a later release"),
        (bl31(without="lockdown.pads"), None, "pads: this firmware is too old"),
        (CODE, None, "bl31.bin: it has no slot"),
        (bl31() * 2, None, "bl31.bin: it has 2 slots"),
    ],
    ids=["size", "queue", "dhcp", "agent", "typo", "later", "older", "released", "two"],
)
def test_what_could_not_boot_is_not_written(cna, image, change, message):
    Path("bl31.bin").write_bytes(image)
    if change:
        edit(*change)
    done = cna("manifest", "embed", "cna.toml", "bl31.bin", "-o", "a.bin")
    assert done.status == 1
    assert message in done.err
    assert not Path("a.bin").exists()


def test_only_a_firmware_that_derives_mac_addresses_is_asked_to(cna):
    edit("02:43:4e:41:00:02", "device")
    assert cna("manifest", "embed", "cna.toml", "bl31.bin", "-o", "a.bin").status == 0
    assert "trusted.mac device" in " ".join(
        cna("manifest", "show", "a.bin").out.split()
    )
    Path("bl31.bin").write_bytes(bl31(without="agent.store"))
    done = cna("manifest", "embed", "cna.toml", "bl31.bin", "-o", "b.bin")
    assert done.status == 1
    assert "trusted.mac: this firmware is too old" in done.err


def test_only_the_agent_gets_the_store():
    chosen = config.load().derive({"agent.store": True})
    stores = [manifest.properties(chosen, s)["agent.store"] for s in slot.SERVICES]
    assert stores == [service == "agent" for service in slot.SERVICES]


def test_a_key_that_is_off_is_left_out_for_a_firmware_that_predates_it(cna):
    Path("bl31.bin").write_bytes(bl31(without="lockdown.plls"))
    assert cna("manifest", "embed", "cna.toml", "bl31.bin", "-o", "a.bin").status == 0
    shown = cna("manifest", "show", "a.bin").out
    assert "lockdown.pads" in shown and "lockdown.plls" not in shown


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bl31(), "it has no manifest yet"),
        (b"", "it has no slot"),
        (manifest.pack({"version": 2}), "it holds no manifest of version 1"),
        (manifest.pack({"version": 1})[:-9], "it is truncated"),
    ],
    ids=["blank", "empty", "later", "truncated"],
)
def test_show_names_what_is_wrong(cna, data, message):
    Path("file").write_bytes(data)
    done = cna("manifest", "show", "file")
    assert done.status == 1
    assert f"file: {message}" in done.err


def test_a_setting_for_evaluation_gets_a_warning(cna):
    edit("benchmark = false", "benchmark = true")
    done = cna("manifest", "create", "cna.toml", "-o", "a.dtb")
    assert "echo.benchmark is on. Never ship" in done.err


def test_without_pylibfdt_the_error_says_how_to_get_it(cna, monkeypatch):
    monkeypatch.setitem(sys.modules, "libfdt", None)
    done = cna("manifest", "create", "cna.toml", "-o", "a.dtb")
    assert done.status == 1
    assert "pip install pylibfdt" in done.err


def test_the_header_compiles_to_the_configured_port(cna):
    edit("echo_port = 7", "echo_port = 99")
    source = cna("config", "header", "cna.toml").out + "CNA_CFG_ECHO_PORT\n"
    assert subprocess.check_output(["cpp", "-P"], input=source, text=True) == "99\n"
