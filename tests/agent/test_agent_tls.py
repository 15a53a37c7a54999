# SPDX-License-Identifier: BSD-3-Clause
"""Who gets an answer from the agent, and over what. On the host: see transport_rig."""

import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.x509.oid import ExtendedKeyUsageOID as Use
from scapy.layers.inet import ICMP
from transport_client import STATUS, Tcp, costly_hello, operator_context, tls_context
from transport_pki import NEW_KEY, Holder, authority, issue, load_chain, name_of

from cna import pki
from cna.device_key import device_key
from lab import provisioning
from lab.frames import sent_to

pytest_plugins = ["transport_rig"]

TLS_1_2, TLS_1_3 = ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3
both_versions = pytest.mark.parametrize(
    "version", [TLS_1_2, TLS_1_3], ids=["1.2", "1.3"]
)


def showing(version, *chain):
    context = tls_context(version)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    if chain:
        load_chain(context, *chain)
    return context


def refusals(host):
    counts = host.status()["refusals"]
    return {kind: count for kind, count in counts.items() if count}


@both_versions
def test_an_operator_is_served_over_chacha20(rig, version):
    session = rig.host().https(operator_context(version))
    assert session.status()["boot_count"] == 1
    assert "CHACHA20" in session.tls.cipher()[0]
    assert session.status()["address"]["ip"] == rig.trusted.ip


@both_versions
@pytest.mark.parametrize(
    ("ca", "key"), [("p384", "p384"), ("rsa4096", "rsa"), ("p256", "rsa")]
)
def test_each_trusted_ca_and_kind_of_key_is_accepted(rig, version, ca, key):
    operator = issue("operator", authority(ca), NEW_KEY[key]())
    assert rig.host().status(showing(version, operator))


@both_versions
def test_the_largest_chain_fits(rig, version):
    root = authority("rsa4096")
    between = issue("between", root, root.key, is_ca=True)
    operator = issue("operator", between, root.key)
    assert rig.host().status(showing(version, operator, between, root))


def test_dates_mean_nothing_without_a_clock(rig):
    expired = issue("operator", authority(), year=1960)
    assert rig.host().status(showing(None, expired))


def forged_ca():
    return issue(name_of(authority()), None, is_ca=True)


def signed_by_an_operator():
    operator = issue("operator", authority())
    return issue("friend", operator), operator


def too_deep():
    first = issue("first", authority("p384"), is_ca=True)
    second = issue("second", first, is_ca=True)
    return issue("operator", second), second, first


def the_device_itself():
    file = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.2")
    return [Holder(pki.load_certificate(file), device_key(provisioning.ROOT_SECRET))]


def with_a_slow_key():
    """A good certificate, so only the refusal of its companion can fail it."""
    modulus = authority("rsa4096").key.public_key().public_numbers().n
    slow = rsa.RSAPublicNumbers(2**2000 + 1, modulus).public_key()
    return issue("operator", authority()), issue("slow", authority(), slow, is_ca=True)


BAD_CHAINS = {
    "another CA": lambda: [issue("operator", issue("other", None, is_ca=True))],
    "a CA of the same name": lambda: [issue("operator", ca := forged_ca()), ca],
    "self-signed": lambda: [issue("operator", None)],
    "no stated use": lambda: [issue("operator", authority(), uses=None)],
    "any use": lambda: [issue("o", authority(), uses=[Use.ANY_EXTENDED_KEY_USAGE])],
    "the device's": the_device_itself,
    "signed by an operator": signed_by_an_operator,
    "two intermediates": too_deep,
    "RSA-1024": lambda: [issue("operator", authority(), NEW_KEY["rsa1024"]())],
    "a long exponent": with_a_slow_key,
}


@both_versions
@pytest.mark.parametrize("chain", BAD_CHAINS)
def test_a_bad_certificate_gets_an_alert_and_nothing_else(rig, version, chain):
    host = rig.host()
    with pytest.raises(ssl.SSLError, match="ALERT"):
        host.status(showing(version, *BAD_CHAINS[chain]()))
    assert refusals(host) == {"tls_bad_certificate": 1}


@both_versions
def test_no_certificate_gets_an_alert_and_nothing_else(rig, version):
    host = rig.host()
    with pytest.raises(ssl.SSLError, match="ALERT"):
        host.status(showing(version))
    assert refusals(host) == {"tls_no_certificate": 1}


@pytest.mark.parametrize(
    "names", [["a"] * 1500, ["a" * 60] * 250], ids=["many", "long"]
)
def test_a_certificate_cannot_take_more_than_its_share_of_memory(rig, names):
    bloat = x509.SubjectAlternativeName([x509.DNSName(name) for name in names])
    host = rig.host()
    with pytest.raises((ssl.SSLError, ConnectionResetError)):
        host.status(showing(None, issue("operator", authority(), extra=[bloat])))
    assert refusals(host) == {"tls_too_large": 1}


def test_plain_http_and_other_ciphers_get_nothing(rig):
    host = rig.host()
    with pytest.raises(ConnectionResetError):
        host.connect(STATUS).receive()
    context = tls_context(TLS_1_2, provisioning.operator())
    context.set_ciphers("ALL:!CHACHA20")
    with pytest.raises(ssl.SSLError, match="ALERT_HANDSHAKE_FAILURE"):
        host.status(context)
    assert refusals(host) == {"tls_protocol": 2}


def test_an_altered_record_ends_the_session_unanswered(rig):
    session = rig.host().https()
    record = session.encrypt(STATUS)
    session.tcp.send(record[:-1] + bytes([record[-1] ^ 1]))
    with pytest.raises(ssl.SSLError, match="BAD_RECORD_MAC"):
        session.receive()


def assert_only_ping_works(rig):
    host = rig.host()
    with rig.wire.capture(sent_to(host.mac)) as answers:
        rig.wire.send(host.packet() / ICMP())
        answers.expect()
    with pytest.raises(ConnectionRefusedError):
        host.connect()


def test_connections_are_refused_until_there_is_a_seed(new_rig):
    rig = new_rig(root_secret=None)
    rig.pass_time(5)
    assert_only_ping_works(rig)
    rig.give_secrets(provisioning.ROOT_SECRET)
    rig.pass_time(0.2)
    assert rig.host().status()


def test_a_device_with_another_ones_certificate_refuses_connections(new_rig):
    assert_only_ping_works(new_rig(root_secret=bytes(range(32))))


# The monitor checks only the size of these two properties.
not_der = pytest.mark.parametrize(
    "der", [b"", b"\x30\x82\xff\xff"], ids=["none", "cut"]
)


@not_der
def test_a_device_without_a_usable_certificate_refuses_connections(new_rig, der):
    assert_only_ping_works(new_rig({"agent.certificate": der}))


@not_der
def test_a_device_without_a_usable_ca_admits_nobody(new_rig, der):
    with pytest.raises(ssl.SSLError, match="ALERT"):
        new_rig({"agent.operator_ca": der}).host().status()


def test_sequence_numbers_and_tls_randomness_come_from_the_seed(new_rig):
    def first_words(boot_count):
        tcp = Tcp(new_rig(boot_count=boot_count).host(), port=5000)
        tcp.open()
        sequence = tcp.expected
        tcp.send(costly_hello())
        return sequence, tcp.receive()[11:43]

    # The rig's clock and addresses are the same each time, so only the seed differs.
    first, again, other = first_words(1), first_words(1), first_words(2)
    assert first == again
    assert first[0] != other[0] and first[1] != other[1]
