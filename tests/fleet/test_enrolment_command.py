# SPDX-License-Identifier: BSD-3-Clause
"""`cna enroll`, `cna renew` and `cna settings`, against the agent on the host."""

import json
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest
import store_rig
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from factory_rig import (
    BLANK,
    believing,
    ca_folder,
    certificate_for,
    enrol,
    factory_wire,
    rows_of,
)

from build.paths import CHECKOUT
from cna import cli, pki
from cna.device_key import device_key
from cna.enrolment import inventory
from cna.enrolment.contact import Contact
from lab import provisioning

INVENTORY = Path("fleet.csv")
ENROLL = "enroll --inventory fleet.csv --name gw-{n:02}"


class Crash(BaseException):
    """As if the process had been killed."""


@pytest.fixture
def cna(tmp_path, monkeypatch, capsys):
    operator = provisioning.operator()
    for name in ("ca", "cert", "key"):
        monkeypatch.setenv(f"CNA_{name.upper()}", str(getattr(operator, name)))
    (tmp_path / "ca").symlink_to(ca_folder())
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        capsys.readouterr()
        result = cli.main(words.split())
        out, err = capsys.readouterr()
        assert result == status, out + err
        return err if status else out

    return run


@pytest.fixture
def new_blank(new_device):
    return lambda serial=1, **options: new_device(BLANK, serial=serial, **options)


def states():
    return {name: row["state"] for name, row in rows_of(INVENTORY).items()}


def test_batches_get_names_from_the_plan_or_the_pattern(cna, new_blank):
    devices = [new_blank(serial) for serial in (1, 2, 3)]
    label = bytes(devices[1].chip.linux_mac).hex().upper()
    Path("plan.csv").write_text(f"MAC;Name\n{label};gw-01\n")
    with factory_wire(devices) as (wire, _):
        command = f"{ENROLL} --plan plan.csv --find {wire}"
        cna(f"{command} --count 2 --wait 1m")
        assert list(states().values()) == ["enrolled"] * 2
        cna(f"{command} --count 1 --wait 1m")
        assert "no new device answered" in cna(f"{command} --wait 1s", 1)
        report = json.loads(cna("status --devices fleet.csv --json"))

    rows = rows_of(INVENTORY)
    assert sorted(rows) == ["gw-01", "gw-02", "gw-03"]
    assert rows["gw-01"]["serial"] == "0000000000000002"
    assert len(report["devices"]) == 3
    for device in devices:
        device.cut_power()
        said = device.get("/v1/identity", context=believing())
        key = pki.fingerprint(device_key(device.root_secret).public_key())
        assert rows[said["name"]]["key_sha256"] == key


def test_it_sets_the_clock_and_the_planned_address(cna, new_blank):
    device = new_blank()
    Path("plan.csv").write_text(
        "serial,name,address,gateway\n0x0000000000000001,gw,192.0.2.9/24,192.0.2.1\n"
    )
    with device.serving() as port:
        cna(f"enroll 127.0.0.1:{port} --inventory fleet.csv --plan plan.csv")
    assert device.wait(3.1).ip == rows_of(INVENTORY)["gw"]["address"] == "192.0.2.9"
    assert abs(device.get("/v1/clock", context=believing())["time"] - time.time()) < 600
    assert device.get("/v1/settings", context=believing())["gateway"] == "192.0.2.1"


def test_each_device_that_cannot_be_enrolled_is_named(cna, new_blank, new_device):
    open_part = new_blank(1, origin=0, boot=False)
    open_part.chip.obstacle = 3
    unplanned, elsewhere = new_blank(2), new_blank(3)
    enrol(elsewhere, "theirs")
    Path("plan.csv").write_text("serial,name\n0000000000000009,gw\n")
    with factory_wire([open_part, unplanned, elsewhere]) as (wire, addresses):
        options = "--inventory fleet.csv --plan plan.csv --count 1 --wait 2s"
        err = cna(f"enroll {addresses[2]} --find {wire} {options}", 1)
    assert "0000000000000001: it has no secret of its own: it is an open part" in err
    assert "the plan has no name for the serial 0000000000000002" in err
    assert "it is already enrolled as theirs" in err
    assert "only 0 of 1" in err
    assert not INVENTORY.exists()


def test_a_serial_or_a_key_is_one_devices_only(cna, new_blank):
    first, same_serial, same_key = new_blank(1), new_blank(2, boot=False), new_blank(1)
    same_serial.chip.serial = 1
    same_serial.boot()
    same_key.chip.serial = 3
    same_key.reset()
    with factory_wire([first, same_serial, same_key]) as (_, addresses):
        cna(f"{ENROLL} {addresses[0]}")
        assert "was enrolled" in cna(f"{ENROLL} {addresses[0]}")
        assert "with its serial is gw-01" in cna(f"{ENROLL} {addresses[1]}", 1)
        assert "with its key is gw-01" in cna(f"{ENROLL} {addresses[2]}", 1)
    assert states() == {"gw-01": "enrolled"}


def test_a_request_for_another_key_or_name_gets_no_certificate(
    cna, new_blank, monkeypatch
):
    device, other = new_blank(1), new_blank(2)
    ask = Contact.ask

    def request_of(signer, name):
        body = {"name": name, "addresses": [name]}
        return signer.post("/v1/identity/request", body, context=believing())

    forgeries = {
        "another key": request_of(other, "gw-01"),
        "other, than it was told": request_of(device, "gw-02"),
    }
    with device.serving() as port:
        for reason, forged in forgeries.items():

            def answer(self, method, path, body=None, forged=forged):
                return forged if "request" in path else ask(self, method, path, body)

            monkeypatch.setattr(Contact, "ask", answer)
            assert reason in cna(f"{ENROLL} 127.0.0.1:{port}", 1)
    assert states() == {"gw-01": "named"}


def crash_at(patch, step):
    """After one of the requests and of the inventory's writes."""
    steps = count()

    def crashing(function):
        def call(*arguments):
            result = function(*arguments)
            # How often it asks whether all is stored depends on the machine.
            if {"next_boot": True} not in arguments and next(steps) == step:
                raise Crash
            return result

        return call

    patch.setattr(Contact, "ask", crashing(Contact.ask))
    patch.setattr(inventory, "_write", crashing(inventory._write))


def resume_after(step, cna, device, monkeypatch, options=""):
    """False if there is no such step."""
    INVENTORY.unlink(missing_ok=True)
    with factory_wire([device]) as (wire, _):
        command = f"{ENROLL} --find {wire} --count 1 --wait 1m {options}"
        with monkeypatch.context() as patch:
            crash_at(patch, step)
            try:
                cna(command)
                return False
            except Crash:
                pass
        if not INVENTORY.exists() or states() != {"gw-01": "enrolled"}:
            cna(command)
    assert states() == {"gw-01": "enrolled"}
    device.cut_power()
    assert device.get("/v1/identity", context=believing())["name"] == "gw-01"
    assert device.settle().quarantine is None
    return True


def test_it_resumes_from_any_step(cna, new_blank, monkeypatch):
    step = 0
    while resume_after(step, cna, new_blank(), monkeypatch):
        step += 1
    assert step >= 8


@pytest.mark.long
def test_it_resumes_from_any_step_of_the_hold(cna, new_blank, monkeypatch):
    def device():
        return new_blank(helper=False, updates=store_rig.RUNNING)

    step = 0
    while resume_after(step, cna, device(), monkeypatch, "--timeout 5"):
        step += 1
    assert step >= 14


def test_without_the_helper_it_uses_the_hold(cna, new_blank):
    device = new_blank(helper=False, updates=store_rig.RUNNING)
    with device.serving() as port:
        assert "through the hold" in cna(f"{ENROLL} 127.0.0.1:{port} --timeout 5")
    device.cut_power()
    assert device.get("/v1/identity", context=believing())["name"] == "gw-01"
    assert device.settle().quarantine is None


def test_without_either_it_does_not_count_the_device(cna, new_blank):
    device, other = new_blank(1, helper=False), new_blank(2)
    with factory_wire([device, other]) as (_, addresses):
        err = cna(f"{ENROLL} {addresses[0]} --timeout 5", 1)
        assert "has not stored the enrolment, and it has no hold" in err
        assert "gw-01=127.0.0.1" in (err := cna(f"{ENROLL} {addresses[1]}", 1))
        assert "left it unfinished" in err
    assert states() == {"gw-01": "sent", "gw-02": "enrolled"}

    device.helper = True
    device.reset()
    with device.serving() as port:
        assert "Linux is quarantined" in cna(f"{ENROLL} 127.0.0.1:{port}")
    assert rows_of(INVENTORY)["gw-01"]["port"] == str(port)
    assert states() == {"gw-01": "enrolled", "gw-02": "enrolled"}


def sign(request, out, ca=None, encoding=Encoding.PEM, **options):
    """As the user's own CA would."""
    pem = Path(request).read_bytes()
    [names] = x509.load_pem_x509_csr(pem).extensions
    made = pki.device_certificate(
        pki.load_ca(ca or ca_folder()),
        Path(request).stem,
        pki.requested_key(pem),
        [str(name.value) for name in names.value],
        **options,
    )
    Path(out).parent.mkdir(exist_ok=True)
    Path(out).write_bytes(x509.load_pem_x509_certificate(made).public_bytes(encoding))


def test_the_users_own_ca_signs_between_two_runs(cna, new_blank):
    devices = [new_blank(1), new_blank(2)]
    with factory_wire(devices) as (_, addresses):
        both = " ".join(addresses)
        for _ in range(2):
            cna(f"{ENROLL} {both} --csr-dir requests")
        assert set(states().values()) == {"named"}
        assert "lists no devices" in cna("status --devices fleet.csv", 1)

        second = f"enroll --inventory fleet.csv {both} --cert-dir signed"
        sign("requests/gw-01.csr", "signed/1001.cer", encoding=Encoding.DER)
        assert "no certificate for the key of gw-02" in cna(second, 1)
        pki.create_ca(Path("other"))
        sign("requests/gw-02.csr", "signed/1002.pem", Path("other"))
        assert "--ca does not verify for gw-02" in cna(second, 1)
        assert states() == {"gw-01": "enrolled", "gw-02": "named"}
        sign("requests/gw-02.csr", "signed/1002.pem")
        cna(second)
    assert set(states().values()) == {"enrolled"}


def test_a_fleet_gets_new_certificates(cna, new_blank):
    def shown(options=""):
        [entry] = json.loads(cna(f"renew --devices fleet.csv --json {options}"))[
            "devices"
        ]
        return x509.load_pem_x509_certificate(entry["result"]["certificate"].encode())

    device = new_blank()
    with device.serving() as port:
        cna(f"{ENROLL} 127.0.0.1:{port} --expires-in 30d")
        first, second = shown(), shown()
        assert first != second and first.public_key() == second.public_key()
        left = second.not_valid_after_utc - datetime.now(UTC)
        assert timedelta(days=29) < left < timedelta(days=31)

        cna("renew --devices fleet.csv --csr-dir requests")
        past = datetime.now(UTC) - timedelta(hours=1)
        sign("requests/gw-01.csr", "signed/a.pem", expires=past)
        assert "does not verify" in cna(
            "renew --devices fleet.csv --cert-dir signed", 1
        )

        expired = {"certificate": Path("signed/a.pem").read_text()}
        device.put("/v1/identity", expired, context=believing())
        assert "expired" in cna("renew --devices fleet.csv", 1)
        cna("renew --devices fleet.csv --by-key --expires-in 1d")
        cna("status --devices fleet.csv")

        device.put(
            "/v1/identity",
            {"certificate": certificate_for(device, "gw-02")},
            context=believing(),
        )
        names = pki.extension(shown("--by-key"), x509.SubjectAlternativeName)
        assert [name.value for name in names] == ["gw-01"]

        key = rows_of(INVENTORY)["gw-01"]["key_sha256"]
        INVENTORY.write_text(INVENTORY.read_text().replace(key, "0" * 64))
        assert "has another key" in cna("renew --devices fleet.csv --by-key", 1)


def test_settings_are_confirmed_at_the_new_address(cna, device):
    with device.serving() as port:
        here = f"127.0.0.1:{port}"
        out = cna(f"settings set {here} --address 192.0.2.9/24 --name GW --via {here}")
        assert "gw 192.0.2.9/24 192.0.2.254 - 443 in force yes" in " ".join(out.split())
        cna(f"settings set {here} --vlan 7 --next-boot")
        assert "from the next boot" in cna(f"settings show {here}")
    device.cut_power()
    assert device.host(vlan=7).status()["address"]["ip"] == "192.0.2.9"


def test_settings_that_strand_a_device_fail_and_are_undone(cna, device):
    with device.serving() as port:
        here = f"127.0.0.1:{port}"
        err = cna(f"settings set {here} --https-port 8443 --trial 1s --via {here}", 1)
    assert "It goes back to the old ones" in err
    device.wait(5)
    assert device.get("/v1/settings")["https_port"] == 443


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (ENROLL, "Name a device, or give --find"),
        (f"{ENROLL} 127.0.0.1:1 --wait 1s", "--wait needs --find"),
        (f"{ENROLL} gw=127.0.0.1:1", "only --plan and --name give names"),
        (f"{ENROLL} 127.0.0.1:1 --csr-dir r --expires-in 1d", "your own CA sets"),
        (f"{ENROLL} 127.0.0.1:1 --ca-dir none", "no such folder"),
        ("enroll 127.0.0.1:1 --inventory fleet.csv", "Give --plan"),
        ("enroll 127.0.0.1:1 --name a --inventory ca/../none/a", "cannot be written"),
        ("renew 127.0.0.1:1 --by-key", "needs it from an inventory"),
        ("settings set 127.0.0.1:1", "Say what to change"),
        ("settings set 127.0.0.1:1 127.0.0.1:2 --name a", "for one device"),
        ("settings set 127.0.0.1:1 --address 192.0.2.9", "with a prefix"),
    ],
)
def test_an_option_is_obeyed_or_refused(cna, words, reason):
    assert reason in cna(words, 1)


def test_two_runs_cannot_share_an_inventory(cna):
    with inventory.locked(INVENTORY):
        assert "in use by another" in cna(f"{ENROLL} 127.0.0.1:1", 1)


def test_ctrl_c_ends_the_wait_and_reports_what_was_done(cna, new_blank):
    with factory_wire([new_blank()]) as (wire, _):
        words = f"{ENROLL} --find {wire} --count 2 --wait 10m".split()
        with subprocess.Popen(
            [sys.executable, "-m", "cna", *words],
            env={**os.environ, "PYTHONPATH": str(CHECKOUT / "tools")},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            first = process.stderr.readline()
            process.send_signal(signal.SIGINT)
            out, err = process.communicate()
    assert first.endswith(": enrolled\n") and "gw-01" in out
    assert (process.returncode, "interrupted after 1" in err) == (1, True)
