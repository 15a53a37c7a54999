# SPDX-License-Identifier: BSD-3-Clause
"""Revoking operators and changing CAs. On the host."""

import json
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from operators import (
    TRUST,
    ask,
    edit,
    edited,
    intermediate,
    key_of,
    names,
    new_ca,
    pem,
    person,
    reissued,
    showing,
    standing,
)
from store_rig import HOLD
from transport_pki import NEW_KEY, as_pem, authority, issue, trusted_cas

REVOKED, UNKNOWN = "certificate revoked", "unknown ca"


def der(holder):
    return ssl.PEM_cert_to_DER_cert(pem(holder))


def add_cas(device, *cas):
    return edit(device, cas=device.get(TRUST)["cas"] + [pem(ca) for ca in cas])


def test_the_list_starts_as_the_manifests(device):
    cas = [pem(authority(kind)) for kind in ("p384", "p256", "rsa4096")]
    assert device.get(TRUST) == {
        "version": 1,
        "revision": 0,
        "lost": False,
        "cas": cas,
        "revoked_names": [],
        "revoked_keys": [],
    }


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_revoked_key_is_refused_in_any_certificate(device, version):
    bob, namesake = person("bob"), person("bob")
    assert edit(device, revoked_keys=[key_of(bob)])["stored"]
    assert standing(device, bob, version=version) == REVOKED
    assert standing(device, person("rob", key=bob.key), version=version) == REVOKED
    assert standing(device, namesake, version=version) == "admin"
    edit(device, revoked_keys=[])
    assert standing(device, bob, version=version) == "admin"


def test_the_start_of_a_fingerprint_is_enough(device):
    bob, carol = person("bob"), person("carol")
    near_miss = f"{int(key_of(carol), 16) ^ 1:064x}"
    edit(device, revoked_keys=[key_of(bob)[:16].upper(), near_miss])
    assert [standing(device, each) for each in (bob, carol)] == [REVOKED, "admin"]


def test_a_revoked_name_is_refused_with_any_key(device):
    edit(device, revoked_names=["bob", 'B. "Bob" \\ Jones'])
    for name in ("bob", 'B. "Bob" \\ Jones'):
        assert standing(device, person(name, "viewer")) == REVOKED
    for name in ("bo", "bobby"):
        assert standing(device, person(name, "viewer")) == "viewer"
    # A forger learns nothing of the list.
    assert standing(device, person("bob", issuer=new_ca())) == UNKNOWN


def test_a_revoked_intermediate_takes_its_operators_along(device):
    team = intermediate()
    bob = person("bob", issuer=team)
    assert standing(device, bob, team) == "admin"
    edit(device, revoked_keys=[key_of(team)])
    assert standing(device, bob, team) == REVOKED
    assert standing(device, bob, reissued(team, authority("rsa4096"))) == REVOKED


def test_a_revocation_ends_open_connections_and_no_others(device):
    host = device.host("192.0.2.50")
    bob, carol = (host.https(showing(person(name))) for name in ("bob", "carol"))
    assert bob.status() and carol.status()
    edit(device, revoked_names=["bob"])
    status, answer = ask(bob, "GET", "/v1/status")
    assert status == 403 and "revoked" in answer["error"]
    assert bob.receive() == b""
    assert carol.status()


def test_a_revocation_stops_a_request_that_has_begun(new_device):
    device = new_device(updates=HOLD)
    host, bob = device.host("192.0.2.50"), showing(person("bob"))
    sessions = {path: host.https(bob) for path in ("/v1/image", "/v1/firewall")}
    body = b'{"rules": [{"direction": "in", "action": "drop"}]}'.rjust(4096)
    for path, session in sessions.items():
        head = f"PUT {path} HTTP/1.1\r\nHost: a\r\nContent-Length: 4096\r\n\r\n"
        session.send(head.encode() + body[:1024])
    edit(device, revoked_names=["bob"])
    for session in sessions.values():
        session.send(body[1024:])
        assert session.answer()[0] == 403
    assert device.get("/v1/update")["upload"]["received"] == 1024
    assert device.settle().rule_count == 0


@pytest.mark.parametrize("event", ["restart", "reset", "cut_power"])
def test_the_list_outlasts(device, event):
    ca, bob = new_ca(), person("bob")
    cas = [pem(ca), pem(authority())]
    before = edit(device, cas=cas, revoked_keys=[key_of(bob)], revoked_names=["eve"])
    getattr(device, event)()
    assert device.get(TRUST) | {"stored": True} == before
    assert standing(device, bob) == standing(device, person("eve")) == REVOKED
    assert standing(device, person("a", "operator", ca)) == "operator"
    assert standing(device, person("a", issuer=authority("p384"))) == UNKNOWN


def test_a_ca_is_rotated_by_an_admin_of_the_new_one(device):
    ca = new_ca()
    new_admin = person("alice", "admin", ca)
    assert standing(device, new_admin) == UNKNOWN
    old_session = device.host("192.0.2.50").https()
    add_cas(device, ca)
    assert old_session.status()
    edit(device, showing(new_admin), cas=[pem(ca)])
    assert standing(device, person("alice")) == UNKNOWN
    assert ask(old_session, "GET", "/v1/status")[0] == 403


def test_firmware_can_bring_and_drop_a_ca_but_not_undo_a_removal(device):
    added, flashed = new_ca("added"), new_ca("flashed")
    edit(device, cas=[pem(added), pem(authority())])

    def admitted():
        cas = added, flashed, authority(), authority("p384")
        return [standing(device, person("a", issuer=ca)) == "admin" for ca in cas]

    device.cut_power({"agent.operator_ca": der(flashed)})
    assert admitted() == [True, True, False, False]
    edit(device, showing(person("a", issuer=flashed)), revoked_names=["bob"])
    device.cut_power({"agent.operator_ca": trusted_cas()})
    assert admitted() == [True, False, True, False]


def test_an_admin_cannot_lock_themselves_out(device):
    team = intermediate()
    alice = person("alice", issuer=team)
    capped = issue("team", None, team.key, is_ca=True, extra=[names("cna:role:viewer")])
    before = device.get(TRUST)
    for change in (
        {"revoked_names": ["alice"]},
        {"revoked_keys": [key_of(alice)[:16]]},
        {"revoked_keys": [key_of(team)]},
        {"revoked_keys": [key_of(authority("p384"))]},
        {"cas": []},
        {"cas": [pem(new_ca())]},
        {"cas": [*before["cas"], pem(capped)]},
    ):
        status, answer = edited(device, showing(alice, team), **change)
        assert status == 409 and "lock you out" in answer["error"], change
    assert device.get(TRUST) == before
    assert standing(device, alice, team) == "admin"


def test_one_admin_cannot_undo_anothers_revocation_unawares(device):
    read_by_both = device.get(TRUST)
    first = device.put(TRUST, read_by_both | {"revoked_names": ["bob"]})
    late = read_by_both | {"revoked_names": ["eve"]}
    status, answer = device.request("PUT", TRUST, late)
    assert status == 409 and "read it again" in answer["error"]
    # Repeating a request whose answer went missing does no harm.
    assert device.put(TRUST, read_by_both | {"revoked_names": ["bob"]}) == first


def lose_a_revocation(device):
    device.helper = False
    unstored = edit(device, revoked_names=["bob"])
    assert not unstored["stored"]
    assert standing(device, person("bob", "operator")) == REVOKED
    device.helper = True
    device.reset()
    return unstored


def test_an_operator_whose_revocation_was_lost_can_only_watch(device):
    lose_a_revocation(device)
    bob = person("bob", "operator")
    assert device.get("/v1/status")["trust"]["lost"]
    assert b"\ncna_trust_lost 1\n" in device.get("/metrics")
    assert standing(device, bob) == "viewer"
    device.cut_power()
    assert standing(device, bob) == "viewer"
    # Another change does not vouch for the rest.
    assert edit(device, revoked_names=["eve"])["lost"]
    device.cut_power()
    assert standing(device, bob) == "viewer"
    edit(device, lost=False)
    device.cut_power()
    assert standing(device, bob) == "operator"


def test_a_lost_list_can_be_put_back_unless_another_came_since(new_device):
    device = new_device()
    restored = device.put(TRUST, lose_a_revocation(device))
    assert restored["stored"] and not restored["lost"]
    assert standing(device, person("bob")) == REVOKED

    device = new_device()
    unstored = lose_a_revocation(device)
    edit(device, revoked_names=["eve"])
    assert device.request("PUT", TRUST, unstored)[0] == 409


def test_a_damaged_list_leaves_the_firmwares_admins(device):
    edit(device, revoked_names=["bob"])
    device.damage("trust")
    device.cut_power()
    assert device.get(TRUST)["lost"]
    assert standing(device, person("bob", "operator")) == "viewer"
    assert edit(device, revoked_names=["bob"], lost=False)["stored"]
    device.cut_power()
    assert standing(device, person("bob", "operator")) == REVOKED
    assert standing(device, person("carol", "operator")) == "operator"


def test_without_a_store_roles_hold_and_changes_are_refused(new_device):
    device = new_device({"agent.store": 0})
    status, answer = edited(device, revoked_names=["bob"])
    assert status == 409 and "no store" in answer["error"]
    assert standing(device, person("bob", "operator")) == "operator"


def slow_ca():
    modulus = authority("rsa4096").key.public_key().public_numbers().n
    return person(
        "ca", key=rsa.RSAPublicNumbers(2**40 + 1, modulus).public_key(), is_ca=True
    )


def with_names(count):
    return x509.SubjectAlternativeName([x509.DNSName("a")] * count)


SIGNS_ONLY = x509.KeyUsage(True, *[False] * 8)
P521 = ec.SECP521R1()
BAD_CAS = {
    "not a CA's": lambda: pem(person("bob")),
    "may not sign": lambda: pem(new_ca(extra=[SIGNS_ONLY])),
    "2048 to 4096 bits": lambda: pem(new_ca(key=NEW_KEY["rsa1024"]())),
    "an exponent": lambda: pem(slow_ca()),
    "cannot be read": lambda: pem(new_ca(key=ec.generate_private_key(P521))),
    "unknown role": lambda: pem(new_ca(extra=[names("cna:role:root")])),
    "too many names": lambda: pem(new_ca(extra=[with_names(300)])),
    "too large": lambda: pem(new_ca(extra=[with_names(1300)])),
    "one certificate": lambda: pem(new_ca()) + pem(new_ca()),
    "not a CERTIFICATE": lambda: as_pem(new_ca()).decode(),
    "damaged": lambda: pem(new_ca()).replace("\n", "\nAAAA", 1),
    "expected PEM": lambda: "ca.pem",
    "exceeds 8192": lambda: "x" * 9000,
}
BAD_VALUES = [
    ({"revoked_names": [""]}, "empty"),
    ({"revoked_names": ["Jos\N{LATIN SMALL LETTER E WITH ACUTE}"]}, "not plain ASCII"),
    ({"revoked_names": ["x" * 65]}, "exceeds 64"),
    ({"revoked_keys": ["ab" * 7]}, "hexadecimal"),
    ({"revoked_keys": ["a" * 17]}, "hexadecimal"),
    ({"revoked_keys": ["xy" * 8]}, "hexadecimal"),
    ({"revoked_keys": None}, "an array"),
    ({"version": 2}, "version"),
    ({"revoked": []}, "unknown key"),
]


def test_what_cannot_work_is_refused_with_its_reason(device):
    before, ca = device.get(TRUST), new_ca()
    cases = [({"cas": [*before["cas"], make()]}, why) for why, make in BAD_CAS.items()]
    revoked = {"cas": [*before["cas"], pem(ca)], "revoked_keys": [key_of(ca)]}
    bodies = [
        (before | c, why) for c, why in [*cases, *BAD_VALUES, (revoked, "revoked")]
    ]
    for key in ("revision", "cas", "revoked_names", "revoked_keys"):
        bodies.append(({k: v for k, v in before.items() if k != key}, f"key '{key}'"))
    session = device.host().https()
    for body, why in bodies:
        status, answer = ask(session, "PUT", TRUST, json.dumps(body).encode())
        assert status == 400 and why in answer["error"], (why, answer)
    assert device.get(TRUST) == before


def test_pem_may_have_crlf_and_text_around_it(device):
    ca = new_ca()
    saved = f"Subject: new-ca\n{pem(ca)}\n".replace("\n", "\r\n")
    assert edit(device, cas=[saved, pem(authority())])["cas"][0] == pem(ca)


def test_a_full_list_is_stored_and_leaves_room_for_the_largest_chain(new_device):
    root = authority("rsa4096")
    built_in = b"".join(der(new_ca(f"{n}", key=root.key)) for n in range(2))
    device = new_device({"agent.operator_ca": built_in + der(root) + der(authority())})
    added = [new_ca(f"ca-{n}", extra=[with_names(20)]) for n in range(5)]
    cas = device.get(TRUST)["cas"] + [pem(ca) for ca in added]
    bob = person("bob")
    keys = [f"{n:064x}" for n in range(169)] + [key_of(bob)]
    assert "room for 4 CAs" in edited(device, cas=cas)[1]["error"]
    assert "no room" in edited(device, revoked_keys=[*keys, "f" * 16])[1]["error"]

    between = issue("between", root, root.key, is_ca=True)
    largest = issue("operator", between, root.key), between, root
    assert edit(device, showing(*largest), cas=cas[:-1], revoked_keys=keys)["stored"]
    device.cut_power()
    assert standing(device, bob) == REVOKED
    assert standing(device, person("a", issuer=added[3])) == "admin"
    for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
        assert standing(device, *largest, version=version) == "admin"


def test_the_log_says_who_changed_the_list_and_how(device):
    alice, bob = person("alice"), person("bob")
    cas = [pem(new_ca()), pem(authority()), pem(authority("rsa4096"))]
    edit(
        device,
        showing(alice),
        cas=cas,
        revoked_names=["eve"],
        revoked_keys=[key_of(bob)],
    )
    edit(device, showing(alice), revoked_names=[f"n{n}" for n in range(50)])
    log = json.dumps(device.get("/v1/events"))
    for words in (
        '"alice"',
        key_of(alice)[:16],
        "added the CA new-ca",
        "removed the CA p384-ca",
        f"revoked the key {key_of(bob)}",
        "reinstated the name eve",
        "made 43 more changes",
    ):
        assert words in log
