# SPDX-License-Identifier: BSD-3-Clause
"""`cna enroll`, `cna renew` and `cna settings`, against the agent on the host."""

import json
import os
import re
import shutil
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
    shutil.copytree(ca_folder(), tmp_path / "ca")
    monkeypatch.chdir(tmp_path)

    def run(words, status=0):
        capsys.readouterr()
        try:
            result = cli.main(words.split())
        except SystemExit as refusal:
            result = refusal.code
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
        err = cna(f"{command} --wait 1s", 1)
        assert "no new device answered" in err and "One that is enrolled" in err
        report = json.loads(cna("status --devices fleet.csv --json"))

    rows = rows_of(INVENTORY)
    assert sorted(rows) == ["gw-01", "gw-02", "gw-03"]
    assert rows["gw-01"]["serial"] == "0x0000000000000002"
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
        assert "each is named" in cna("status --devices fleet.csv", 1)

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
        assert "it is valid only from" in cna(
            "renew --devices fleet.csv --cert-dir signed", 1
        )

        expired = {"certificate": Path("signed/a.pem").read_text()}
        device.put("/v1/identity", expired, context=believing())
        assert "expired. Renew it with --by-key" in cna("renew --devices fleet.csv", 1)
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
        assert "from the next boot" in cna(f"settings set {here} --name gw-2")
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
        (f"{ENROLL} gw=127.0.0.1:1", "only --plan and --name give names"),
        (f"{ENROLL} 127.0.0.1:1 --ca-dir none", "no such folder"),
        ("enroll 127.0.0.1:1 --name a --inventory ca/../none/a", "cannot be written"),
        ("renew 127.0.0.1:1 --by-key", "needs it from an inventory"),
    ],
)
def test_an_option_is_obeyed_or_refused(cna, words, reason):
    assert reason in cna(words, 1)


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (f"{ENROLL} 127.0.0.1:1 --wait 1s", "--wait needs --find"),
        (f"{ENROLL} 127.0.0.1:1 --csr-dir r --expires-in 1d", "your own CA sets"),
        ("enroll 127.0.0.1:1 --inventory fleet.csv", "give --plan"),
        ("settings set 127.0.0.1:1", "Say what to change"),
        ("settings set 127.0.0.1:1 127.0.0.1:2 --name a", "for one device"),
        ("settings set 127.0.0.1:1 --address 192.0.2.9", "with a prefix"),
        ("ca revoke", "or else --none"),
        ("ca revoke gw --none", "or else --none"),
    ],
)
def test_options_that_do_not_go_together_exit_with_2(cna, words, reason):
    assert reason in cna(words, 2)


def test_a_new_device_and_an_open_part_get_hints(cna, new_blank):
    with new_blank(1).serving() as port:
        assert "as on a new device" in cna(f"status 127.0.0.1:{port}", 1)
    with new_blank(2, origin=0, boot=False).serving() as port:
        assert "An open part" in cna(f"{ENROLL} 127.0.0.1:{port} --timeout 5", 1)


def test_a_shortfall_is_not_counted_as_a_device(cna, new_blank):
    with new_blank().serving() as port:
        command = f"{ENROLL} 127.0.0.1:{port} --count 1"
        cna(command)
        assert cna(command, 1) == "the batch: only 0 of 1: no other is new\n"
        # Bare, as an earlier cna or a person wrote it.
        INVENTORY.write_text(INVENTORY.read_text().replace(",0x", ","))
        assert "was enrolled" in cna(f"{ENROLL} 127.0.0.1:{port}")


def test_an_operator_is_told_its_role(cna):
    assert "role is admin, since no --role was given. It never" in cna("ca operator a")
    assert "role is viewer.\nIt expires" in cna(
        "ca operator b --role viewer --expires-in 1d"
    )


def test_a_ca_that_is_not_in_ca_is_refused_before_any_device(cna, new_blank):
    cna("ca create other --name other")
    with new_blank().serving() as port:
        err = cna(f"{ENROLL} 127.0.0.1:{port} --ca-dir other", 1)
    assert err.startswith("other/ca.pem: ") and "CN=other, is not in --ca" in err
    assert not INVENTORY.exists()


def shell(script):
    subprocess.run(["bash", "-ec", script], check=True)


def test_the_guides_openssl_command_and_that_cas_crl(cna, new_blank, monkeypatch):
    shell("""
        new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc
            -addext keyUsage=critical,keyCertSign,cRLSign'
        $new -subj /CN=root -keyout root.key -out root.pem
        $new -subj /CN=int -keyout int.key -out int.pem -CA root.pem -CAkey root.key
        mkdir signed
    """)
    guide = (CHECKOUT / "docs/guide/provisioning.md").read_text()
    [signing] = re.findall(
        r"^for request in .*?^done$", guide, re.DOTALL | re.MULTILINE
    )
    with new_blank().serving() as port:
        cna(f"{ENROLL} 127.0.0.1:{port} --csr-dir requests")
        monkeypatch.setenv("CNA_CA", "root.pem")
        second = f"{ENROLL} 127.0.0.1:{port} --cert-dir signed"
        plain = (
            "openssl x509 -req -in requests/gw-01.csr -CA int.pem -CAkey int.key "
            "-out signed/gw-01.pem"
        )
        shell(plain)
        # OpenSSL 3.2 and later make version 3, still without the names.
        is_v1 = (
            pki.load_certificate(Path("signed/gw-01.pem")).version == x509.Version.v1
        )
        assert ("version 1" if is_v1 else "alternative names") in cna(second, 1)
        shell(f"{plain} -extfile <(echo keyUsage=digitalSignature)")
        assert "not among its alternative names" in cna(second, 1)
        shell(signing)
        assert "the CA CN=int is missing" in cna(second, 1)
        shutil.copy("int.pem", "signed")
        cna(second)

        Path("ca.cnf").write_text(
            "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n"
        )
        ca = "openssl ca -config ca.cnf -cert int.pem -keyfile int.key"
        shell(f"""
            touch index
            {ca} -gencrl -crldays 1 -out empty.crl
            {ca} -gencrl -crl_lastupdate 200101000000Z -crl_nextupdate 200102000000Z \
                -out old.crl
            {ca} -revoke signed/gw-01.pem
            {ca} -gencrl -crldays 1 | openssl crl -outform DER -out der.crl
        """)
        status = "status --devices fleet.csv --crl"
        cna(f"{status} empty.crl")
        assert "CRL in --crl has expired" in cna(f"{status} old.crl", 1)
        assert "is revoked" in cna(f"{status} der.crl", 1)
        by_key = "renew --devices fleet.csv --by-key --csr-dir again --crl der.crl"
        assert "is revoked" in cna(by_key, 1)


def test_a_revoked_device_is_refused_with_any_of_its_certificates(
    cna, new_blank, monkeypatch, capsys
):
    stolen, other = new_blank(1), new_blank(2)
    with factory_wire([stolen, other]) as (_, addresses):
        for address in addresses:
            cna(f"{ENROLL} {address}")
        first = stolen.get("/v1/identity", context=believing())["certificate"]
        cna("renew --devices fleet.csv")
        assert cna("ca revoke GW-01").count("Revoked gw-01") == 2

        gone = f"gw-01={addresses[0]}"
        cna(f"status {gone}")
        monkeypatch.setenv("CNA_CRL", "ca/crl.pem")
        for command in ("quarantine", "renew", "store", "trust show"):
            assert "is revoked in --crl" in cna(f"{command} {gone}", 1)
        assert "is revoked in --crl" in cna(f"{ENROLL} {addresses[0]}", 1)
        stolen.put("/v1/identity", {"certificate": first}, context=believing())
        assert cli.main(["status", "--devices", "fleet.csv", "--json"]) == 1
        refused, served = json.loads(capsys.readouterr().out)["devices"]
        assert (refused["error"]["kind"], served["ok"]) == ("revoked", True)

        unlisted = {"certificate": certificate_for(stolen, "gw-01")}
        stolen.put("/v1/identity", unlisted, context=believing())
        err = cna("renew --devices fleet.csv --by-key", 1)
        assert "for its key is revoked" in err and "1 of 2 devices failed" in err

        cna("ca revoke gw-02")
        stolen.put("/v1/identity", {"certificate": first}, context=believing())
        assert cna("status --devices fleet.csv", 1).count("is revoked") == 2


def test_each_ca_needs_its_crl_and_a_crl_file_adds_no_ca(cna, new_blank):
    def join(out, *files, encoding="ascii"):
        text = "".join(Path(file).read_text() for file in files)
        Path(out).write_text(text, encoding, newline="\r\n")

    cna("ca create devices")
    join("both.pem", "ca/ca.pem", "devices/ca.pem")
    with new_blank().serving() as port:
        cna(f"{ENROLL} 127.0.0.1:{port} --ca-dir devices --ca devices/ca.pem")
        cna("ca revoke --none")
        cna("ca revoke --none --ca-dir devices")
        status = "status --devices fleet.csv --ca both.pem --crl"
        assert "no CRL from its CA" in cna(f"{status} ca/crl.pem", 1)
        assert "both.pem: is not a CRL" in cna(f"{status} both.pem", 1)
        join("crls", "ca/crl.pem", "devices/crl.pem", "both.pem", encoding="utf-16")
        cna(f"{status} crls")
        join("crls", "devices/crl.pem", "both.pem")
        assert "not from the CA" in cna("status --devices fleet.csv --crl crls", 1)


def test_a_certificate_is_revoked_by_its_file_as_openssl_sees_it(cna):
    for words in ("device gw", "operator bob", "create other", "revoke --none"):
        cna(f"ca {words}")
    verify = "openssl verify -crl_check -CAfile ca/ca.pem -CRLfile ca/crl.pem gw.pem"
    shell(verify)
    assert "no certificate of 'gw'" in cna("ca revoke gw", 1)
    assert "cna trust revoke" in cna("ca revoke --file bob.pem", 1)
    assert "not from the CA" in cna("ca revoke --file gw.pem --ca-dir other", 1)
    for _ in range(2):
        cna("ca revoke --file gw.pem")
    shell(f"{verify} 2>&1 | grep 'certificate revoked'")

    shutil.copy("ca/crl.pem", "other")
    assert "is not signed by" in cna("ca revoke --none --ca-dir other", 1)
    shell(
        "openssl req -x509 -key other/ca.key -subj /CN=x -out other/ca.pem "
        "-addext keyUsage=keyCertSign"
    )
    assert "lacks cRLSign" in cna("ca revoke --none --ca-dir other", 1)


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
