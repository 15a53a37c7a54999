# SPDX-License-Identifier: BSD-3-Clause
"""`cna ca`, and the certificates that the configuration takes."""

import base64
import getpass
import hmac
import re
import ssl
import struct
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest
from cryptography import x509
from loopback_agent import LoopbackAgent, answer, server_context

from cna import config, fuses, pki
from cna.device_key import DEVELOPMENT_SECRET, P256_ORDER, device_key

ADDRESSES = """\
version = 1
trusted = { mac = "02:00:00:00:00:02", ip = "192.0.2.2" }
linux = { mac = "02:00:00:00:00:01" }
"""


@pytest.fixture
def settings(cna):
    """Makes a CA, the operator alice and the device gw-1; gives its cna.toml."""
    assert cna("ca", "create", "ca").status == 0
    assert cna("ca", "operator", "alice").status == 0
    run = cna("ca", "device", "gw-1", "--address", "192.0.2.2")
    Path("site.toml").write_text(ADDRESSES + run.out)
    return config.load("site.toml")


def openssl(*words):
    return subprocess.run(["openssl", *words], capture_output=True).returncode == 0


def verifies(file, purpose, *options):
    strict = ["-x509_strict", "-check_ss_sig", "-auth_level", "3"]
    trust = ["-trusted", "ca/ca.pem", "-purpose", purpose]
    return openssl("verify", *strict, *trust, *options, file)


def certificate(file):
    return pki.load_certificate(Path(file))


def der(file):
    return ssl.PEM_cert_to_DER_cert(Path(file).read_text())


def macro_bytes(settings, name):
    [listed] = re.findall(rf"CNA_CFG_{name} {{(.*)}}", config.c_header(settings))
    return bytes(int(byte, 0) for byte in listed.split(","))


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_openssl_takes_each_certificate_for_its_purpose_alone(settings):
    assert verifies("alice.pem", "sslclient")
    assert not verifies("alice.pem", "sslserver")
    assert verifies("gw-1.pem", "sslserver", "-verify_hostname", "gw-1")
    assert verifies("gw-1.pem", "sslserver", "-verify_ip", "192.0.2.2")
    assert not verifies("gw-1.pem", "sslserver", "-verify_ip", "192.0.2.3")
    assert not verifies("gw-1.pem", "sslclient")


def test_a_ca_from_another_tool_can_issue(cna):
    Path("ca").mkdir()
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    files = ["-keyout", "ca/ca.key", "-out", "ca/ca.pem", "-subj", "/CN=theirs"]
    uses = ["-addext", "keyUsage=keyCertSign", "-addext", "subjectKeyIdentifier=0102"]
    uses += ["-addext", "authorityKeyIdentifier=none"]
    assert openssl("req", "-x509", *key, *files, *uses)
    cna("ca", "operator", "alice")
    assert verifies("alice.pem", "sslclient")


def test_curl_takes_the_certificates(settings):
    tls = server_context(Path("device"), Path("ca"), Path("ca"), ["127.0.0.1"])
    server = LoopbackAgent(tls, answer(b"hello"))
    files = ["--cacert", "ca/ca.pem", "--cert", "alice.pem", "--key", "alice.key"]
    curl = ["curl", "--disable", "--silent", "--noproxy", "*", *files]
    try:
        assert subprocess.check_output([*curl, f"https://{server.address}"]) == b"hello"
    finally:
        server.stop()


def test_the_fuses_hold_the_secret_of_the_certified_key(cna, settings):
    commands = Path("gw-1.fuses").read_text().splitlines()
    words = [int(line.split()[-1], 16) for line in commands if "fuse prog" in line]
    root = struct.pack("<8I", *words[:8])
    assert commands == fuses.u_boot_commands(root)
    seed = int.from_bytes(hmac.digest(root, b"cna device key v1", "sha256"), "big")
    assert (
        device_key(root).private_numbers().private_value == seed % (P256_ORDER - 1) + 1
    )
    assert certificate("gw-1.pem").public_key() == device_key(root).public_key()

    printed = cna("ca", "device", "gw-2").out
    assert "fuse prog" not in printed
    assert certificate("gw-2.pem").public_key() != device_key(root).public_key()


def test_secrets_are_for_their_owner_alone(settings):
    for file in ("ca/ca.key", "alice.key", "gw-1.fuses"):
        assert Path(file).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("words", "lost"),
    [
        (["create", "ca"], "ca/ca.pem"),
        (["create", "ca"], "ca/ca.key"),
        (["operator", "alice"], "alice.pem"),
        (["operator", "alice"], "alice.key"),
        (["device", "gw-1"], "gw-1.pem"),
        (["device", "gw-1"], "gw-1.fuses"),
    ],
)
def test_nothing_is_overwritten_or_half_made(cna, settings, words, lost):
    Path(lost).unlink()
    before = everything()
    run = cna("ca", *words)
    assert (run.status, everything()) == (1, before)
    assert "already exists" in run.err


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["operator", "../bob"], "cannot be a name"),
        (["operator", "b" * 65], "cannot be a name"),
        (["operator", "bob", "--ca-dir=absent"], "cna ca create"),
        (["operator", "bob", "--out=alice.pem/x"], "cannot be written"),
        (["operator", "bob", "--encrypt"], "Set CNA_KEY_PASSPHRASE"),
        (["device", "gw_2"], "nor a host name"),
        (["device", "gw-2", "--address=192.0.2.256"], "neither an IP address"),
        (["device", "gw-2", "--address=*.example"], "neither an IP address"),
        (["device", "gw-2", "--renew=alice.pem"], "not a device's certificate"),
    ],
)
def test_a_bad_request_writes_nothing(cna, settings, words, reason):
    before = everything()
    run = cna("ca", *words)
    assert (run.status, everything()) == (1, before)
    assert reason in run.err


def test_keys_take_passphrases_from_the_terminal_or_the_environment(cna, monkeypatch):
    typed = iter(["one", "two", "one", "one", "wrong", "one"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(getpass, "getpass", lambda _: next(typed))
    assert "differ" in cna("ca", "create", "ca", "--encrypt").err
    assert cna("ca", "create", "ca", "--encrypt").status == 0
    assert "wrong passphrase" in cna("ca", "operator", "alice").err
    monkeypatch.setenv("CNA_KEY_PASSPHRASE", "hers")
    assert cna("ca", "operator", "alice").status == 0
    for key, passphrase in (("ca/ca.key", "one"), ("alice.key", "hers")):
        assert openssl("pkey", "-in", key, "-passin", f"pass:{passphrase}")
        assert not openssl("pkey", "-in", key, "-passin", "pass:other")


def test_renewing_keeps_the_key_and_needs_no_secret(cna, settings):
    Path("gw-1.fuses").unlink()
    cna("ca", "create", "next")
    words = ["ca", "device", "gw-1", "--renew=gw-1.pem", "--ca-dir=next"]
    cna(*words, "--out=same")
    cna(*words, "--out=moved", "--address=192.0.2.9")
    for folder, address in (("same", "192.0.2.2"), ("moved", "192.0.2.9")):
        [file] = Path(folder).iterdir()
        new = certificate(file)
        new.verify_directly_issued_by(certificate("next/ca.pem"))
        assert new.public_key() == certificate("gw-1.pem").public_key()
        names = new.extensions.get_extension_for_class(x509.SubjectAlternativeName)
        assert [str(name.value) for name in names.value] == ["gw-1", address]


def test_the_printed_settings_put_the_certificates_in_the_firmware(cna, settings):
    settings.check_agent()
    assert "ready; operator CAs: 1" in cna("config", "check", "site.toml").out
    assert macro_bytes(settings, "AGENT_CERTIFICATE") == der("gw-1.pem")
    assert macro_bytes(settings, "AGENT_OPERATOR_CA") == der("ca/ca.pem")
    assert f"CA_SIZE {len(der('ca/ca.pem'))}\n" in config.c_header(settings)


def test_the_development_key_and_its_setting_go_together(cna, settings):
    printed = cna("ca", "device", "trial", "--development-key").out
    assert not Path("trial.fuses").exists()
    agent = tomllib.loads(printed)["agent"]
    trial = settings.derive({f"agent.{key}": value for key, value in agent.items()})
    assert macro_bytes(trial, "DEVELOPMENT_SECRET") == DEVELOPMENT_SECRET
    expected = device_key(DEVELOPMENT_SECRET).public_key()
    assert certificate("trial.pem").public_key() == expected
    with pytest.raises(config.ConfigError, match="is for the development key"):
        trial.derive({"agent.development_key": False})
    with pytest.raises(config.ConfigError, match="is not for the development key"):
        settings.derive({"agent.development_key": True})


def test_a_file_of_cas_is_found_beside_the_configuration(settings):
    pki.create_ca(Path("next"))
    both = Path("ca/ca.pem").read_text() + "A note\n" + Path("next/ca.pem").read_text()
    Path("next/Both.pem").write_text(both, "utf-16", newline="\r\n")
    Path("next/site.toml").write_text(ADDRESSES + 'agent.operator_ca = "Both.pem"')
    found = macro_bytes(config.load("next/site.toml"), "AGENT_OPERATOR_CA")
    assert found == der("ca/ca.pem") + der("next/ca.pem")


@pytest.mark.parametrize(
    ("key", "parts", "reason"),
    [
        ("operator_ca", ["ca/ca.pem", "ca/ca.key"], "holds a private key"),
        ("operator_ca", ["ca/ca.pem"] * 5, "the limit is 4"),
        ("operator_ca", ["ca/ca.pem", "alice.pem"], "not a CA's"),
        ("operator_ca", [], "not a valid PEM"),
        ("certificate", ["alice.key", "gw-1.pem"], "holds a private key"),
        ("certificate", ["gw-1.pem", "ca/ca.pem"], "and no other"),
        ("certificate", ["ca/ca.pem"], "is a CA's"),
        ("certificate", ["alice.pem"], "serverAuth alone"),
        ("certificate", ["gw-1.fuses"], "not a valid PEM"),
    ],
)
def test_the_wrong_pem_file_stays_out_of_the_firmware(settings, key, parts, reason):
    Path("given.pem").write_text("".join(Path(part).read_text() for part in parts))
    with pytest.raises(
        config.ConfigError, match=rf"agent\.{key}: given.pem .*{reason}"
    ):
        settings.derive({f"agent.{key}": "given.pem"})


def test_a_ca_that_the_agent_cannot_verify_is_refused(settings):
    key = ["-newkey", "ed25519", "-noenc", "-keyout", "ed.key"]
    assert openssl("req", "-x509", *key, "-subj", "/CN=ed", "-out", "ed.pem")
    with pytest.raises(config.ConfigError, match="P-256"):
        settings.derive({"agent.operator_ca": "ed.pem"})


def test_the_agent_names_all_that_it_lacks(settings):
    def lacking(chosen):
        with pytest.raises(config.ConfigError) as error:
            chosen.check_agent()
        return [problem.partition(":")[0] for problem in error.value.problems]

    assert lacking(config.load()) == ["agent.operator_ca", "memory.secure_mib"]
    assert "agent.certificate" in lacking(config.load().derive({"agent.store": False}))
    shared = {"trusted.addressing": "shared", "linux.ip": "192.0.2.1"}
    assert lacking(settings.derive(shared)) == ["trusted.addressing"]
    assert lacking(settings.derive({"trusted.ip": "192.0.2.255"})) == ["trusted.ip"]


def test_a_role_and_an_expiry_are_only_there_if_asked_for(cna, settings):
    assert pki.extension(certificate("alice.pem"), x509.SubjectAlternativeName) is None
    assert certificate("alice.pem").not_valid_after_utc == pki.NEVER

    before = time.time()
    run = cna("ca", "operator", "bob", "--role", "operator", "--expires-in", "1h")
    assert run.status == 0 and verifies("bob.pem", "sslclient")
    [name] = pki.extension(certificate("bob.pem"), x509.SubjectAlternativeName)
    assert name == x509.UniformResourceIdentifier("cna:role:operator")
    issued = certificate("bob.pem").not_valid_after_utc.timestamp() - 3600
    assert before - 1 <= issued <= time.time()

    assert cna("ca", "operator", "eve", "--role", "root").status == 2
    assert cna("ca", "operator", "eve", "--role", "viewer").status == 0
    assert not verifies("eve.pem", "sslserver")


def test_a_request_counts_only_if_its_own_key_signed_it(cna):
    def request(curve):
        key = ["-newkey", "ec", "-pkeyopt", f"ec_paramgen_curve:{curve}", "-noenc"]
        assert openssl("req", *key, "-subj", "/CN=gw-1", "-keyout", "k", "-out", "csr")
        return Path("csr").read_bytes()

    pem = request("P-256")
    assert pki.requested_key(pem) == pki.load_key(Path("k"), None).public_key()
    head, *lines, foot = pem.splitlines()
    altered = base64.b64decode(b"".join(lines)).replace(b"gw-1", b"gw-2")
    for bad, why in (
        (b"\n".join([head, base64.b64encode(altered), foot]), "not signed"),
        (request("P-384"), "not P-256"),
        (b"", "not a PEM"),
    ):
        with pytest.raises(ValueError, match=why):
            pki.requested_key(bad)
