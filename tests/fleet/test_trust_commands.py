# SPDX-License-Identifier: BSD-3-Clause
"""`cna ca operator`, `cna trust`, `cna clock`, curl and openssl against the agent."""

import json
import re
import shutil
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from cryptography.x509.oid import ExtendedKeyUsageOID as Use
from operators import CLOCK, DAY, TRUST, edit, key_of, pem, person

from build.paths import CHECKOUT
from cna import pki
from cna.cli import main
from cna.fleet.client import Session
from lab import provisioning


class Site:
    """Two devices on loopback, and a folder with their CA."""

    def __init__(self, devices, ports, capsys):
        self.devices, self._capsys = devices, capsys
        self.addresses = [f"127.0.0.1:{port}" for port in ports]

    def run(self, line, *more):
        try:
            status = main([*line.split(), *more])
        except SystemExit as exit:
            status = exit.code
        return status, "".join(self._capsys.readouterr())

    def cna(self, line, who="alice"):
        files = f"--ca ca/ca.pem --cert {who}.pem --key {who}.key"
        return self.run(f"{line} {files}", *self.addresses)

    def done(self, line, who="alice"):
        status, said = self.cna(line, who)
        assert status == 0, said
        return said

    def refused(self, line, who="alice"):
        status, said = self.cna(line, who)
        assert status != 0, said
        return said

    def curl(self, who, path, *options):
        files = f"--cacert ca/ca.pem --cert {who}.pem --key {who}.key".split()
        command = ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", *files]
        url = f"https://{self.addresses[0]}{path}"
        done = subprocess.run([*command, *options, url], capture_output=True, text=True)
        return done.stdout + done.stderr


@pytest.fixture
def site(new_device, tmp_path, monkeypatch, capsys):
    devices = [new_device(), new_device()]
    shutil.copytree(provisioning.operator().ca.parent, tmp_path / "ca")
    with ExitStack() as stack, monkeypatch.context() as patch:
        ports = [stack.enter_context(device.serving()) for device in devices]
        patch.chdir(tmp_path)
        site = Site(devices, ports, capsys)
        for name, role in (("alice", "admin"), ("bob", "operator"), ("eve", "viewer")):
            assert site.run(f"ca operator {name} --role {role}")[0] == 0
        yield site


def test_each_role_that_cna_issues_does_its_part(site):
    site.done("status", "eve")
    assert "needs the role operator" in site.refused("quarantine", "eve")
    site.done("quarantine", "bob")
    assert "needs the role admin" in site.refused("trust revoke --name eve", "bob")
    assert site.curl("eve", "/metrics").endswith("200")
    assert site.curl("eve", "/v1/reset", "-X", "POST").endswith("403")
    # What firmware without roles insists on.
    uses = [pki.usages(pki.load_certificate(Path(f"{n}.pem"))) for n in ("bob", "eve")]
    assert [Use.CLIENT_AUTH in each for each in uses] == [True, False]


def test_the_guides_openssl_recipe_makes_a_viewer(site):
    guide = (CHECKOUT / "docs/guide/operators.md").read_text()
    [recipe] = re.findall(r"```sh\n(openssl .*?)```", guide, re.DOTALL)
    subprocess.run(["sh", "-ec", recipe], check=True, capture_output=True)
    site.done("status", "carol")
    assert "needs the role operator" in site.refused("reset", "carol")


def test_an_operator_is_revoked_and_reinstated_in_each_way(site):
    key = pki.fingerprint(pki.load_certificate(Path("bob.pem")).public_key())
    for how in ("--name bob", "--file bob.pem", f"--fingerprint {key[:16]}"):
        assert len(re.findall(r"yes +3 +1 +yes", site.done(f"trust revoke {how}"))) == 2
        assert site.refused("status", "bob").count("certificate revoked") == 2
        assert "revoked" in site.curl("bob", "/v1/status")
        assert re.search(
            f"revoked (name bob|key {key[:16]})", site.done("trust show", "eve")
        )
        site.done(f"trust reinstate {how}")
        site.done("status", "bob")


def test_a_revocation_that_is_not_stored_fails_until_it_is(site):
    site.devices[1].helper = False
    said = site.refused("trust revoke --name bob")
    assert f"{site.addresses[1]}: the change is in force but not stored" in said
    site.devices[1].reset()
    site.devices[1].helper = True
    assert site.done("trust revoke --name bob").count("may lack a change") == 1
    site.done("trust confirm")
    assert "may lack" not in site.done("trust show")


def test_a_revocation_keeps_one_that_came_in_between(site, monkeypatch):
    device, rival, ask = site.devices[0], person("rival"), Session.ask
    del site.addresses[1:]
    waiting = [key_of(rival)]

    def after_a_rival(session, request, *more):
        if request.method == "PUT" and waiting:
            edit(device, revoked_keys=[waiting.pop()])
        return ask(session, request, *more)

    monkeypatch.setattr(Session, "ask", after_a_rival)
    site.done("trust revoke --name bob")
    trust = device.get(TRUST)
    assert (trust["revoked_names"], trust["revoked_keys"]) == (["bob"], [key_of(rival)])


def test_the_guides_change_of_ca(site):
    site.run("ca create ca2 --name second")
    site.run("ca operator alice --role admin --ca-dir ca2 --out new")
    site.done("trust add-ca ca2/ca.pem")
    assert "lock you out" in site.refused("trust remove-ca --file ca/ca.pem")
    for _ in range(2):
        site.done("trust remove-ca --file ca/ca.pem", "new/alice")
    assert "unknown ca" in site.refused("status", "alice")
    site.done("trust remove-ca --name p384-ca --name rsa4096-ca", "new/alice")
    listed = re.findall(r"CA (\S+), key", site.done("trust show", "new/alice"))
    assert listed == ["second", "second"]


def test_a_slip_does_not_pass_for_a_change(site):
    Path("two.pem").write_text(pem(person("a")) + pem(person("b")))
    site.done("trust revoke --name bob")
    before = site.done("trust show")
    for line, why in {
        "revoke": "Say whom",
        "revoke --name bob.pem": "use --file",
        "revoke --name p384-ca": "remove-ca",
        "revoke --name alice": "lock you out",
        "revoke --file bob.key": "is not a PEM certificate",
        "revoke --file two.pem": "several",
        f"revoke --fingerprint {':'.join(['AB'] * 32)}": "not the certificate's",
        "reinstate --file bob.pem": "revoked too",
        "add-ca bob.pem": "not a CA's",
        "remove-ca --file bob.pem": "not a CA's",
        "remove-ca --name p385-ca": "no CA named",
        f"remove-ca --fingerprint {'0' * 16}": "no CA with",
    }.items():
        assert why in site.refused(f"trust {line}")
    assert site.done("trust show") == before


def test_a_certificate_expires_once_the_clock_is_set(site):
    assert "cna clock" in site.run("ca operator temp --expires-in 2d")[1]
    assert site.done("clock show", "eve").count("not set") == 2
    before = int(time.time())
    devices = json.loads(site.done("clock set --json"))["devices"]
    assert all(before <= each["result"]["time"] <= time.time() + 4 for each in devices)
    site.done("status", "temp")

    site.devices[0].put(CLOCK, {"time": before + 3 * DAY + 1800})
    assert site.refused("status", "temp").count("certificate expired") == 1
    assert "3d ahead" in site.done("clock show")
    site.done("clock unset")
    site.done("status", "temp")


def test_a_devices_certificate_is_not_revoked_as_an_operators(site):
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.1")
    Path("gw.pem").write_bytes(Path(certificate).read_bytes())
    assert "`cna ca revoke --file`" in site.refused("trust revoke --file gw.pem")


def test_reinstating_a_name_says_that_keys_stay_revoked(site):
    site.done("trust revoke --file bob.pem")
    assert "revoked by key stays so" in site.done("trust reinstate --name bob")
    site.done("trust reinstate --file bob.pem")
    assert "warning" not in site.done("trust reinstate --name bob")
