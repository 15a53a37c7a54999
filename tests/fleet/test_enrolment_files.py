# SPDX-License-Identifier: BSD-3-Clause
"""Plans, patterns and inventories, as people and spreadsheets write them."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from build.paths import CHECKOUT
from cna import cli
from cna.enrolment.contact import Identity
from cna.enrolment.inventory import Inventory
from cna.enrolment.plan import Pattern, Place, Plan, read_plan
from cna.errors import CnaError
from cna.fleet.devices import Stage, parse_device, read_devices

EXAMPLE = CHECKOUT / "examples/fleet"
SERIAL = "1a2b3c4d5e6f7081"
FIXED = {"address": "10.0.0.5/24", "gateway": "10.0.0.1", "vlan": 20}
HEAD = "name,serial,address,gateway,vlan\n"
ROW = f"gw,{SERIAL},10.0.0.5/24,10.0.0.1,20\n"
FOUND_AT = parse_device("192.0.2.50")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file.csv"


def new(number):
    macs = f"02:00:00:00:01:{number:02x}", f"02:00:00:00:02:{number:02x}"
    return Identity(False, None, f"{number:016x}", *macs, "caam", f"{number:064x}")


@pytest.mark.parametrize(
    "saved",
    [
        (HEAD + ROW).encode("utf-8-sig"),
        (HEAD + ROW).replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        f"sep=;\nPlan;;;;\n;;;;\n{HEAD}{ROW};;;;\n".replace(",", ";").encode(),
        f"{HEAD}# spare\n GW ,'{SERIAL.upper()},10.0.0.5/24,10.0.0.1,20.0\n".encode(),
        (
            "Serial Number,Host name,IP address,Netmask,Router,VLAN ID,Site\n"
            f'"=""{SERIAL}""",gw,10.0.0.5,255.255.255.0,10.0.0.1,20,"Zürich, Halle 2"\n'
        ).encode("cp1252"),
    ],
)
def test_a_plan_means_the_same_however_it_is_saved(file, saved):
    file.write_bytes(saved)
    assert read_plan(file).places == {SERIAL: Place("gw", FIXED)}


@pytest.mark.parametrize(
    ("old", "written", "reason"),
    [
        (SERIAL, "1.23457E+15", ":2: serial: .* format the column as text"),
        (SERIAL, "", "neither a serial nor a mac"),
        ("gw,", "gw 1,", "cannot be a device's name"),
        ("/24", "", "with a prefix"),
        ("10.0.0.5/24", "10.0.0.255/24", "no host can have"),
        ("10.0.0.5/24", "dhcp", "needs a fixed address"),
        ("10.0.0.1", "10.0.1.1", "not another host of 10.0.0.0/24"),
        (",20", ",4095", "vlan: '4095' is not"),
        (",20", ",2,0", "more cells"),
        ("gateway", "gatway", "Did you mean gateway"),
        ("vlan", "ip", "two columns for address"),
        ("name", "title", "with the headings name"),
        (ROW, ROW + ROW.replace("gw", "other"), f":3: {SERIAL} is on an earlier"),
        (ROW, ROW + ROW.replace("81", "82"), ":3: gw is on an earlier"),
        (ROW, '"' + ROW, "not CSV"),
        (ROW, "", "lists no devices"),
    ],
)
def test_a_bad_plan_is_refused_with_its_line(file, old, written, reason):
    file.write_text((HEAD + ROW).replace(old, written))
    with pytest.raises(CnaError, match=reason):
        read_plan(file)


@pytest.mark.parametrize("text", ["gw-{n:4}", "gw-{id}", "{n}", "gw_{n}", "a{{n}}"])
def test_a_pattern_that_gives_no_host_names_is_refused(text):
    with pytest.raises(ValueError, match=r"can hold only|cannot be"):
        Pattern(text)


def test_no_name_is_given_twice(file):
    plan = Plan({new(9).serial: Place("gw-2", {}), new(8).mac: Place("gw-1", {})})
    first = Inventory(file, plan, Pattern("gw-{n}"))
    first.record(replace(first.admit(new(1), FOUND_AT), stage=Stage.RETIRED))

    later = Inventory(file, plan, Pattern("gw-{n}"))
    names = [later.admit(new(n), FOUND_AT).name for n in (2, 9, 2)]
    assert names == ["gw-4", "gw-2", "gw-4"]
    for inventory, number, reason in (
        (later, 1, "retired"),
        (Inventory(file, Plan(), Pattern("gw-4")), 3, "another device's"),
        (Inventory(file, Plan({new(2).mac: Place("x", {})}), None), 2, "but gw-4 in"),
    ):
        with pytest.raises(ValueError, match=reason):
            inventory.admit(new(number), FOUND_AT)


def test_an_inventory_keeps_the_settings_for_a_run_without_the_plan(file):
    network = {**FIXED, "vlan": None, "https_port": 8443}
    plan = Plan({new(1).linux_mac: Place("gw", network)})
    entry = Inventory(file, plan, None).admit(new(1), FOUND_AT)
    assert Inventory(file, Plan(), None).admit(new(1), FOUND_AT) == entry
    assert (entry.network, entry.device.label) == (network, "gw=10.0.0.5:8443")


def test_devices_reads_each_row_that_may_have_a_certificate(file):
    inventory = Inventory(file, Plan(), Pattern("gw-{n}"))
    for number, stage in enumerate(Stage, 1):
        inventory.record(replace(inventory.admit(new(number), FOUND_AT), stage=stage))
    text = file.read_text().replace("gw-5,192.0.2.50", "gw-5,")
    file.write_text(
        text.replace("version", "version,site").replace(",1\n", ",1,Bern\n")
    )
    labels = [f"gw-{n}=192.0.2.50" for n in (2, 3, 4)] + ["gw-5"]
    assert [device.label for device in read_devices(file)] == labels
    with pytest.raises(CnaError, match="would be lost"):
        Inventory(file, Plan(), None)

    file.write_text(text.replace(",1\n", ",2\n"))
    with pytest.raises(CnaError, match="this cna reads version 1"):
        read_devices(file)


def test_another_file_is_never_taken_for_an_inventory(file):
    file.write_text(HEAD + ROW)
    with pytest.raises(CnaError, match="lacks an inventory's headings"):
        Inventory(file, Plan(), None)


def test_a_list_of_devices_can_come_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"# name,address,port,state,version\ngw=192.0.2.2\n")
    os.close(writing)
    assert read_devices(Path(f"/dev/fd/{reading}")) == [parse_device("gw=192.0.2.2")]
    os.close(reading)


def test_the_example_is_valid(tmp_path, monkeypatch):
    assert len(read_plan(EXAMPLE / "plan.csv").places) == 4
    shutil.copy(EXAMPLE / "cna.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    for words in ("ca create ca", "image key site", "image key firmware-keys"):
        assert cli.main(words.split()) == 0
    assert cli.main(["config", "check", "cna.toml"]) == 0
