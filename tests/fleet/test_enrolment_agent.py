# SPDX-License-Identifier: BSD-3-Clause
"""The agent's side of enrolment, of discovery and of its settings."""

import ssl
import struct

import pytest
import transport_pki
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID
from factory_rig import (
    BLANK,
    QUERY,
    answers_to,
    believing,
    ca_folder,
    certificate_for,
    enrol,
    query_frame,
)
from scapy.layers.dhcp import DHCP
from scapy.layers.l2 import ARP, Ether
from transport_dhcp import DISCOVER, Server
from transport_rig import GATEWAY, IP, ORIGIN_DEVELOPMENT

from cna import pki
from cna.device_key import device_key
from lab.frames import sent_by

SERIAL = 0x0123456789ABCDEF
NEW, ENROLLED, NO_SECRET, DEVELOPMENT_KEY, NOT_READY = 1, 2, 3, 4, 5
OPEN_PART = 3
SERVER, CLIENT = ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH
ELSEWHERE = {"address": "192.0.2.9/24"}
CHANGE_SECONDS = 3.1


@pytest.fixture
def blank(new_device):
    return new_device(BLANK, serial=SERIAL)


def identity(device):
    return device.get("/v1/identity", context=believing())


def answer(device, state, obstacle=0):
    mac = bytes.fromhex(device.trusted.mac.replace(":", ""))
    return b"CNA!" + struct.pack("!BBHQ6sBx", 1, state, 443, SERIAL, mac, obstacle)


def by_serial(serial):
    return (b"CNA?" + struct.pack("!BB2xQ", 1, 1, serial)).ljust(64, b"\0")


def is_from_the_manifests_address(frame):
    packet = Ether(frame)
    return (packet.psrc if ARP in packet else packet.payload.src) == IP


def pem_for(key, **options):
    holder = transport_pki.issue("gw-1", transport_pki.authority(), key, **options)
    return holder.certificate.public_bytes(transport_pki.PEM).decode()


def test_a_new_device_signs_for_the_key_of_its_secret(blank):
    key = device_key(blank.root_secret).public_key()
    said = identity(blank)
    own = x509.load_pem_x509_certificate(said.pop("certificate").encode())
    own.verify_directly_issued_by(own)
    assert own.public_key() == key
    assert said == {
        "version": 1,
        "enrolled": False,
        "name": None,
        "serial": "0123456789abcdef",
        "mac": blank.trusted.mac,
        "linux_mac": bytes(blank.chip.linux_mac).hex(":"),
        "secret": "caam",
        "key_sha256": pki.fingerprint(key),
        "source": "self_signed",
    }

    body = {"name": "gw-1", "addresses": ["gw-1.example", "10.0.0.1", "2001:db8::1"]}
    pem = blank.post("/v1/identity/request", body, context=believing())["request"]
    assert pki.requested_key(pem.encode()) == key
    [names] = x509.load_pem_x509_csr(pem.encode()).extensions
    assert [str(name.value) for name in names.value] == body["addresses"]


def test_an_enrolment_outlasts_a_power_cut_and_its_address_waits_for_one(blank):
    assert enrol(blank, gateway=None, **ELSEWHERE)["stored"]
    assert blank.wait(10).ip == IP
    assert blank.get("/v1/settings")["next_boot"]

    blank.cut_power()
    status = blank.get("/v1/status")
    assert status["address"]["ip"] == "192.0.2.9"
    said = status["identity"]
    assert (said["enrolled"], said["name"], said["source"]) == (True, "gw-1", "store")
    labels = 'name="gw-1",serial="0123456789abcdef",secret="caam",key_sha256='
    line = f'cna_identity_info{{{labels}"{said["key_sha256"]}"}} 1'
    assert {line, "cna_enrolled 1"} <= set(blank.get("/metrics").decode().split("\n"))
    assert "enrolled the device as gw-1" in str(blank.get("/v1/events"))


def test_an_enrolment_that_was_not_stored_is_lost_whole(new_device):
    device = new_device(BLANK, serial=SERIAL, helper=False)
    assert not enrol(device, **ELSEWHERE)["stored"]
    device.reset()
    said = identity(device)
    assert (said["enrolled"], said["name"], device.settle().ip) == (False, None, IP)


def test_a_second_enrolment_is_refused(blank):
    enrol(blank)
    body = {"name": "thief", "certificate": certificate_for(blank, "thief")}
    for then in (blank.settle, blank.restart, blank.cut_power):
        then()
        assert blank.request("POST", "/v1/enrolment", body)[0] == 409
    assert identity(blank)["name"] == "gw-1"


def test_a_certificate_in_the_manifest_counts_as_an_enrolment(device):
    body = {"name": "thief", "certificate": certificate_for(device, "thief")}
    assert device.request("POST", "/v1/enrolment", body, believing())[0] == 409
    assert identity(device)["source"] == "manifest"
    assert answers_to(device, query_frame(device.host())) == []


def test_only_an_admin_of_the_images_ca_takes_a_new_device(blank, tmp_path):
    body = {"name": "thief", "certificate": certificate_for(blank, "thief")}
    operator = believing(
        *pki.issue_operator(ca_folder(), "o", tmp_path, role="operator")
    )
    for method, path, sent in (
        ("POST", "/v1/enrolment", body),
        ("POST", "/v1/identity/request", {"name": "thief"}),
        ("PUT", "/v1/identity", {"certificate": body["certificate"]}),
        ("PUT", "/v1/settings", ELSEWHERE),
    ):
        assert blank.request(method, path, sent, operator)[0] == 403

    pki.create_ca(tmp_path / "other")
    stranger = believing(*pki.issue_operator(tmp_path / "other", "s", tmp_path))
    with pytest.raises((ssl.SSLError, ConnectionError)):
        blank.request("POST", "/v1/enrolment", body, stranger)
    assert not identity(blank)["enrolled"]


def test_a_certificate_that_could_command_others_is_refused(blank):
    key = device_key(blank.root_secret).public_key()
    for options in ({"uses": (SERVER, CLIENT)}, {"uses": ()}, {"is_ca": True}):
        body = {"name": "gw-1", "certificate": pem_for(key, **options)}
        status, said = blank.request("POST", "/v1/enrolment", body, believing())
        assert (status, "not clientAuth" in str(said)) == (400, True)


def test_a_bad_enrolment_changes_nothing(blank):
    good = {"name": "gw-1", "certificate": certificate_for(blank)}
    for change, reason in (
        ({"certificate": pem_for(None, uses=(SERVER,))}, "not for this device's key"),
        ({"certificate": "gw-1.pem"}, "expected PEM"),
        ({"certificate": good["certificate"] * 8}, "too large"),
        ({"name": None}, "name is missing"),
        ({"name": 'a"b'}, "host name"),
        ({"name": "a..b"}, "host name"),
        ({"name": "a" * 64}, "host name"),
        ({"address": "192.0.2.9"}, "prefix of 1 to 30"),
        ({"address": "2001:db8::1/16"}, "IPv4"),
        ({"address": "192.0.2.255/24"}, "no host"),
        ({"address": "127.0.0.2/8"}, "no host"),
        ({"address": "10.0.0.1/8"}, "gateway: it must be"),
        ({"gateway": IP}, "gateway: it must be"),
        ({"address": "dhcp", "gateway": GATEWAY}, "DHCP gives"),
        ({"vlan": 4095}, "vlan"),
        ({"https_port": 0}, "https_port"),
        ({"version": 2}, "version"),
    ):
        body = good | change
        status, said = blank.request("POST", "/v1/enrolment", body, believing())
        assert (status, reason in said["error"]) == (400, True), said
    for body in ({"name": "a,O=b"}, {"name": "a", "addresses": ["a"] * 9}, {}):
        assert (
            blank.request("POST", "/v1/identity/request", body, believing())[0] == 400
        )
    assert blank.request("PUT", "/v1/identity", good, believing())[0] == 409
    said = identity(blank)
    assert (said["enrolled"], said["name"]) == (False, None)


def test_a_released_devices_certificate_can_be_replaced(device):
    assert device.put("/v1/identity", identity(device))["source"] == "manifest"
    new = certificate_for(device, "renewed")
    said = device.put("/v1/identity", {"certificate": new})
    assert said["stored"]
    assert device.put("/v1/identity", said) == said
    device.cut_power()
    shown = device.host().https().handshake().tls.getpeercert(binary_form=True)
    assert shown == ssl.PEM_cert_to_DER_cert(new)


def test_a_device_with_no_store_takes_no_settings(new_device):
    device = new_device({"agent.store": 0})
    status, said = device.request("PUT", "/v1/settings", ELSEWHERE)
    assert (status, "no store" in said["error"]) == (409, True)
    assert answers_to(device, query_frame(device.host(), by_serial(1))) == []


def test_once_enrolled_it_answers_only_those_who_know_its_serial(blank):
    def heard(query, **options):
        return answers_to(blank, query_frame(blank.host(), query, **options))

    for to in ("192.0.2.255", "255.255.255.255", IP):
        assert heard(QUERY, to=to) == [answer(blank, NEW)]
    enrol(blank)
    assert heard(QUERY) == heard(QUERY, to=IP) == heard(by_serial(SERIAL + 1)) == []
    assert heard(by_serial(SERIAL)) == [answer(blank, ENROLLED)]


def test_discovery_amplifies_nothing(blank):
    near, far = blank.host(), blank.host("198.51.100.1")
    with blank.wire.capture(sent_by(blank.trusted.mac)) as sent:
        bad = (QUERY[:-1], b"CNA!" + QUERY[4:], b"CNA?".ljust(64, b"\0"))
        frames = [query_frame(near, query) for query in bad]
        frames.append(query_frame(far, to="255.255.255.255"))
        assert answers_to(blank, *frames) == []
        assert not any(b"CNA!" in frame for frame in sent.frames)
    metrics = blank.get("/metrics", context=believing())
    assert b"\ncna_discovery_refusals_total 4\n" in metrics

    blank.skip(1.1 - blank.settle().now_us % 10**6 / 10**6)
    assert len(answers_to(blank, *[query_frame(near)] * 30)) == 10


def test_a_part_with_no_secret_of_its_own_says_why(new_device):
    device = new_device(BLANK, serial=SERIAL, origin=0, boot=False)
    device.chip.obstacle = OPEN_PART
    said = answers_to(device, query_frame(device.host()))
    assert said == [answer(device, NO_SECRET, OPEN_PART)]

    device = new_device(BLANK, serial=SERIAL, origin=ORIGIN_DEVELOPMENT)
    said = answers_to(device, query_frame(device.host()))
    assert said == [answer(device, DEVELOPMENT_KEY)]
    assert device.request("POST", "/v1/enrolment", {}, believing())[0] == 409


def test_settings_that_nobody_confirms_are_dropped(device):
    before = device.get("/v1/settings")
    said = device.put("/v1/settings", {**ELSEWHERE, "vlan": 7, "trial_seconds": 5})
    assert not said["in_force"] and "stored" not in said
    assert device.wait(CHANGE_SECONDS).ip == "192.0.2.9"
    assert device.host(vlan=7).status()["address"]["vlan"] == 7
    assert device.wait(5).ip == IP
    assert device.get("/v1/settings") == before

    device.put("/v1/settings", ELSEWHERE)
    assert device.wait(CHANGE_SECONDS).ip == "192.0.2.9"
    device.reset()
    assert device.get("/v1/settings") == before


def test_settings_are_stored_once_they_are_put_again_over_the_new_network(device):
    wanted = {"name": "gw-2", "gateway": "192.0.2.253", **ELSEWHERE}
    device.put("/v1/settings", wanted)
    assert "stored" not in device.put("/v1/settings", wanted)
    peers = {ip for ip, _ in device.wait(CHANGE_SECONDS + 0.2).peers}
    assert "192.0.2.253" in peers and GATEWAY not in peers
    said = device.put("/v1/settings", device.get("/v1/settings"))
    assert said["stored"] and said["trial_expires_in_seconds"] is None
    device.skip(200)
    assert device.wait(CHANGE_SECONDS).ip == "192.0.2.9"

    with device.wire.capture(sent_by(device.trusted.mac)) as sent:
        device.cut_power()
        assert device.get("/v1/settings").items() >= wanted.items()
        assert not any(map(is_from_the_manifests_address, sent.frames))


def test_the_port_moves(device):
    device.put("/v1/settings", {"https_port": 8443, "next_boot": True})
    device.wait(CHANGE_SECONDS)
    assert device.put("/v1/settings", device.get("/v1/settings"))["next_boot"]
    assert not device.put("/v1/settings", {"next_boot": False})["next_boot"]
    for then in (lambda: device.wait(CHANGE_SECONDS), device.cut_power):
        then()
        assert device.host(https_port=8443).status()
        with pytest.raises(ConnectionRefusedError):
            device.host().connect()


def test_a_name_alone_leaves_the_network_to_the_manifest(device):
    assert device.put("/v1/settings", {"name": "gw-2"})["stored"]
    device.reset(changes={"agent.gateway": 0})
    said = device.get("/v1/settings")
    assert (said["name"], said["gateway"]) == ("gw-2", None)


def test_dhcp_hears_the_name_and_can_be_left_again(device):
    name = f"{'a' * 61}.bc"
    device.put("/v1/settings", {"name": name, "address": "dhcp", "next_boot": True})
    server = Server(device.host("192.0.2.1"))
    with device.wire.capture(sent_by(device.trusted.mac)) as sent:
        device.cut_power()
        discover = server.expect(DISCOVER)
        assert not any(map(is_from_the_manifests_address, sent.frames))
    assert ("hostname", name.encode()) in discover[DHCP].options
    server.lease("192.0.2.77", discover)
    assert device.get("/v1/status")["address"]["dhcp"]

    device.put("/v1/settings", ELSEWHERE)
    assert device.wait(CHANGE_SECONDS).ip == "192.0.2.9"
    assert not device.get("/v1/status")["address"]["dhcp"]


def test_it_is_silent_until_the_store_is_read_or_overdue(new_device):
    device = new_device(BLANK, serial=SERIAL, boot=False)
    with device.wire.capture(sent_by(device.trusted.mac)) as sent:
        device.pass_time(25)
        device.wire.send(query_frame(device.host()))
        device.pass_time(6)
        assert answers_to(device, query_frame(device.host())) == [
            answer(device, NOT_READY)
        ]
        answers = [frame for frame in sent.frames if b"CNA!" in frame]
    assert len(answers) == 1


def test_a_new_name_leaves_the_next_boots_network_pending(device):
    device.put("/v1/settings", ELSEWHERE | {"next_boot": True})
    assert device.put("/v1/settings", {"name": "gw-2"})["next_boot"]
    assert device.wait(CHANGE_SECONDS).ip == IP
    device.cut_power()
    assert (device.settle().ip, device.get("/v1/settings")["name"]) == (
        "192.0.2.9",
        "gw-2",
    )


def test_a_certificate_that_would_fill_the_heap_is_refused(blank):
    key = device_key(blank.root_secret).public_key()
    for count, expected in ((300, 400), (40, 200)):
        names = x509.SubjectAlternativeName([x509.DNSName("a")] * count)
        body = {"name": "a", "certificate": pem_for(key, uses=(SERVER,), extra=[names])}
        status, said = blank.request("POST", "/v1/enrolment", body, believing())
        assert (status, "too much memory" in str(said)) == (expected, expected == 400)
