# SPDX-License-Identifier: BSD-3-Clause
"""The agent's list of image keys, as admins and the boot loader see it."""

import base64
import json
import struct
from contextlib import closing
from typing import NamedTuple

import courier
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from made_up_keys import endorsed, made_up, site_key, wanted
from store_rig import HOLD, OFF, RUNNING, STARTING, TRIAL
from transport_rig import START_UPDATES
from updatable_device import Operator, UpdatableDevice

from cna.cli import main
from cna.image_keys import key_name, objection_of, public_pem
from cna.pki import key_pem
from cna.update import link
from lab import provisioning

PATH = "/v1/image-keys"
SITE, SPARE, NEW = site_key().public_key(), made_up("spare"), made_up("new", 3072)
SITE_NAME, SPARE_NAME, NEW_NAME = map(key_name, (SITE, SPARE, NEW))
TOPIC = 2
QUESTION = struct.Struct("<4BI32s")
ANSWER = struct.Struct("<3Bx2I2BH256s8s512s")
LOST, UNSTORED, STORED = range(3)


class Answer(NamedTuple):
    state: int
    added_count: int = 0
    revoked: tuple = ()
    name: str = "00" * 8
    piece: bytes = b""


def question(index=0, built_in=(SITE_NAME, SPARE_NAME), version=1):
    names = bytes.fromhex("".join(built_in))
    return QUESTION.pack(TOPIC, version, index, len(built_in), 77, names)


def exchange(device, message):
    return courier.exchange(device.loader, message)


def ask(device, **options):
    raw = exchange(device, question(**options))
    _, version, state, number, _, count, added, size, names, name, key = ANSWER.unpack(
        raw
    )
    assert (version, number) == (1, 77)
    revoked = tuple(names[8 * i : 8 * i + 8].hex() for i in range(count))
    return Answer(state, added, revoked, name.hex(), key[:size])


def boot_linux(device):
    """From STARTING, as U-Boot does."""
    ask(device)
    device.loader.carry()
    device.loader.bye()
    device.courier.forget()
    device.updates = RUNNING
    device.command(START_UPDATES, RUNNING)
    return device


@pytest.fixture
def device(new_device):
    return boot_linux(new_device(updates=STARTING))


def refused_messages(device):
    metrics = device.get("/metrics").decode()
    [line] = [each for each in metrics.splitlines() if "message_topic" in each]
    return int(line.split()[-1])


def test_a_new_device_lists_its_built_in_keys_even_after_a_restart(device):
    device.restart()
    assert device.get(PATH) == {
        "version": 1,
        "accepted": [SITE_NAME, SPARE_NAME],
        "lost": False,
        "built_in": [SITE_NAME, SPARE_NAME],
        "added": [],
        "revoked": [],
    }


def test_a_rotation_outlasts_a_power_cut_and_can_be_put_back(device):
    answer = device.put(PATH, wanted([NEW], [SITE_NAME.upper()]))
    assert answer["stored"] is True
    assert answer["accepted"] == [SPARE_NAME, NEW_NAME]
    assert answer["added"] == [{"name": NEW_NAME} | endorsed(NEW)]
    device.cut_power()
    assert device.get(PATH) | {"stored": True} == answer
    assert device.put(PATH, answer) == answer
    assert device.get("/v1/status")["image_keys"] == {
        "accepted": [SPARE_NAME, NEW_NAME],
        "lost": False,
    }


def test_the_boot_loader_gets_each_key_of_the_fullest_list(device):
    keys = [made_up(bits, bits) for bits in (4096, 2048, 3072)] + [made_up(0, 4096)]
    revoked = tuple(f"{number:016x}" for number in range(2**64 - 32, 2**64))
    # The agent takes any signature of a right size.
    signatures = [bytes([number]) * 512 for number in range(4)]
    added = [
        endorsed(key) | {"endorsement": base64.encodebytes(signature).decode()}
        for key, signature in zip(keys, signatures, strict=True)
    ]
    device.put(PATH, wanted(added, revoked))
    device.wait(5)
    device.cut_power(updates=HOLD)
    for index, key in enumerate(keys):
        modulus = key.public_numbers().n.to_bytes(key.key_size // 8)
        for number, piece in enumerate((modulus, signatures[index])):
            answer = ask(device, index=2 * index + number)
            assert answer == (STORED, 4, revoked, key_name(key), piece)
    assert ask(device, index=8) == Answer(STORED, 4, revoked)
    assert ask(device, index=255) == Answer(STORED, 4, revoked)


def test_a_key_counts_only_once_it_is_stored(device):
    device.reset(updates=HOLD)
    device.loader.conduct = courier.on_writes(courier.fails)
    assert device.put(PATH, wanted([NEW]))["stored"] is False
    assert ask(device) == Answer(UNSTORED)
    device.restart()
    assert ask(device) == Answer(UNSTORED)
    device.loader.conduct = courier.honest
    device.wait(30)
    assert ask(device)[:2] == (STORED, 1)


def test_a_revocation_that_linux_withholds_suspends_every_key(device):
    device.helper = False
    assert device.put(PATH, wanted([], [SITE_NAME]))["stored"] is False
    device.reset(updates=HOLD)
    assert ask(device) == Answer(LOST)

    # Neither a power cut nor putting the list back ends that.
    device.cut_power(updates=HOLD)
    listed = device.put(PATH, device.get(PATH))
    assert (listed["lost"], listed["accepted"]) == (True, [])
    assert ask(device) == Answer(LOST)
    assert b"\ncna_image_keys_lost 1\n" in device.get("/metrics")

    assert device.put(PATH, wanted([], [SITE_NAME]))["accepted"] == [SPARE_NAME]
    assert ask(device) == Answer(STORED, 0, (SITE_NAME,))


def test_a_damaged_list_brings_no_revoked_key_back(device):
    assert device.put(PATH, wanted([], [SITE_NAME]))["stored"]
    device.damage("image_keys")
    for _ in range(2):
        device.cut_power(updates=HOLD)
        assert ask(device) == Answer(LOST)


def test_damage_to_another_part_stops_no_update(device):
    assert device.put(PATH, wanted([], [SITE_NAME]))["stored"]
    assert device.put("/v1/quarantine", {"enabled": True})["stored"]
    device.damage("quarantine")
    device.cut_power(updates=HOLD)
    writes = device.card.counter
    assert ask(device) == Answer(STORED, 0, (SITE_NAME,))
    assert device.card.counter == writes


def test_new_firmware_brings_its_keys_and_lifts_no_revocation(device):
    device.put(PATH, wanted([], [SITE_NAME]))
    device.reset(updates=HOLD)
    ask(device, built_in=[SITE_NAME, NEW_NAME])
    assert device.get(PATH)["accepted"] == [NEW_NAME]


def test_a_key_ends_with_its_endorsers_firmware_but_can_be_put_back(device):
    device.put(PATH, wanted([NEW]))
    device.reset(updates=HOLD)
    ask(device, built_in=[SPARE_NAME])
    listed = device.put(PATH, device.get(PATH))
    assert (listed["accepted"], len(listed["added"])) == ([SPARE_NAME], 1)
    assert device.request("PUT", PATH, wanted([NEW], [SPARE_NAME]))[0] == 409


def test_an_added_key_cannot_endorse_another(device):
    before = device.put(PATH, wanted([NEW]))
    third = endorsed(made_up(3)) | {"endorsed_by": NEW_NAME}
    status, answer = device.request("PUT", PATH, wanted([NEW, third]))
    assert (status, "not endorsed by a built-in" in answer["error"]) == (409, True)
    assert device.get(PATH)["added"] == before["added"]


@pytest.mark.parametrize("state", [RUNNING, TRIAL])
def test_linux_cannot_pose_as_the_boot_loader(device, state):
    device.command(START_UPDATES, state)
    assert exchange(device, question(built_in=[NEW_NAME])) is None
    assert device.get(PATH)["built_in"] == [SITE_NAME, SPARE_NAME]
    assert refused_messages(device) == 1


def test_a_malformed_question_is_counted(device):
    device.reset(updates=HOLD)
    messages = [
        question()[:-1],
        question() + b"\0",
        question(version=2),
        question(built_in=[NEW_NAME] * 5),
    ]
    assert [exchange(device, each) for each in messages] == [None] * 4
    assert refused_messages(device) == 4


def test_the_last_key_cannot_be_revoked(device):
    before = device.get(PATH)
    for body in (wanted([], [SITE_NAME, SPARE_NAME]), wanted() | {"lost": True}):
        status, answer = device.request("PUT", PATH, body)
        assert (status, "no key" in answer["error"]) == (409, True)
    assert device.get(PATH) == before


def pem_of(der):
    text = base64.encodebytes(der).decode()
    return f"-----BEGIN PUBLIC KEY-----\n{text}-----END PUBLIC KEY-----\n"


def test_a_bad_list_changes_nothing(device):
    def one(pem, **more):
        return wanted([endorsed(NEW) | {"public_key": pem, **more}])

    def without(field):
        return wanted([{k: v for k, v in endorsed(NEW).items() if k != field}])

    before = device.get(PATH)
    pem = public_pem(NEW).decode()
    der = base64.b64decode("".join(pem.splitlines()[1:-1]))
    elliptic = ec.generate_private_key(ec.SECP256R1()).public_key()
    unusable = "RSA key of 2048, 3072 or 4096 bits"
    for body, problem in (
        ({"added": []}, "revoked"),
        ({"revoked": []}, "added"),
        (wanted() | {"version": 2}, "version"),
        (wanted() | {"revoke": []}, "unknown key"),
        (wanted([], ["abc"]), "16 hex digits"),
        (wanted([], ["g" * 16]), "16 hex digits"),
        (wanted([], [SITE_NAME] * 2), "twice"),
        (wanted([], [f"{n:016x}" for n in range(33)]), "limit is 32"),
        (wanted([NEW, NEW]), "twice"),
        (wanted(map(made_up, range(5))), "limit is 4"),
        (wanted([NEW], [NEW_NAME]), "both added and revoked"),
        (wanted([made_up(0, 1024)]), unusable),
        (wanted([made_up(0, 2047)]), unusable),
        (wanted([made_up(0, 8192)]), unusable),
        (wanted([made_up(0, exponent=65539)]), unusable),
        (wanted([made_up(0, exponent=2**1023 + 1)]), unusable),
        (one(public_pem(elliptic).decode()), unusable),
        (one(pem_of(der[:33] + b"\x7f" + der[34:])), unusable),
        (without("endorsement"), "endorsement"),
        (without("endorsed_by"), "endorsed_by"),
        (one(pem, endorsement=""), "in base64"),
        (one(pem, endorsement="!" * 344), "in base64"),
        (one(pem, endorsement="A" * 340), "in base64"),
        (one(pem, endorsement="A" * 684), "in base64"),
        (one(pem_of(der[:-6] + b"\2" + der[-5:])), unusable),
        (one(pem * 2), unusable),
        (one(pem, name=SITE_NAME), "not the name"),
        (one("ssh-rsa AAAA"), "expected PEM"),
    ):
        status, answer = device.request("PUT", PATH, body)
        assert (status, problem in answer["error"]) == (400, True), answer
    assert device.get(PATH) == before


@pytest.mark.parametrize(
    ("changes", "updates", "status", "problem"),
    [
        ({"agent.store": 0}, RUNNING, 409, "no store"),
        ({}, OFF, 409, "updates are off"),
        ({}, RUNNING, 503, "has not named its keys"),
    ],
)
def test_no_change_is_taken_that_u_boot_would_not_obey(
    new_device, changes, updates, status, problem
):
    device = new_device(changes, updates=updates)
    got, answer = device.request("PUT", PATH, wanted([NEW]))
    assert (got, problem in answer["error"]) == (status, True)
    assert "image_keys" not in device.get("/v1/status")


def test_cna_foresees_a_refusal_only_when_it_is_sure(device):
    device.put(PATH, wanted([NEW], [SITE_NAME]))
    status = device.get("/v1/status")
    assert f"{SITE_NAME}, is revoked or unknown" in objection_of(status, [SITE_NAME])
    assert objection_of(status, [SITE_NAME, NEW_NAME]) is None
    assert objection_of(status, ["dev"]) is None
    assert objection_of({}, [SITE_NAME]) is None


@pytest.fixture
def cna(device, capsys, tmp_path, monkeypatch):
    """Runs `cna image-keys` against the device, in a folder with the keys' files."""
    operator = provisioning.operator()
    credentials = [f"--{n}={getattr(operator, n)}" for n in ("ca", "cert", "key")]
    for name, key in (("site", SITE), ("new", NEW)):
        (tmp_path / f"{name}.pub").write_bytes(public_pem(key))
    (tmp_path / "site.key").write_bytes(key_pem(site_key(), None))
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        with device.serving() as port:
            target = f"{device.trusted.ip}=127.0.0.1:{port}"
            got = main(["image-keys", *words, target, *credentials])
        printed = "".join(capsys.readouterr())
        assert got == status, printed
        return printed

    return run


def test_cna_rotates_a_key(cna, device):
    added = cna("add", "new.pub", "--signed-by", "site.key")
    assert f"{SITE_NAME},{SPARE_NAME},{NEW_NAME}" in added
    cna("add", "new.pub")
    cna("revoke", "site.pub")
    cna("revoke", SPARE_NAME)
    assert cna("show").split()[-2:] == [NEW_NAME, f"{SITE_NAME},{SPARE_NAME}"]

    assert "would leave no key" in cna("revoke", NEW_NAME, status=1)
    assert "it has no key 0123" in cna("revoke", "0123" * 4, status=1)
    assert "neither a key's name" in cna("revoke", "nothing.pub", status=1)
    assert "--reinstate" in cna("add", "site.pub", status=1)
    cna("add", "site.pub", "--reinstate")
    cna("revoke", NEW_NAME)
    listed = device.get(PATH)
    assert (listed["accepted"], listed["added"]) == ([SITE_NAME], [])


def endorse(*words):
    return main(["image-keys", "endorse", *words])


def test_cna_adds_a_key_that_was_endorsed_offline(cna, device, tmp_path, monkeypatch):
    (tmp_path / "site.key").write_bytes(key_pem(site_key(), b"secret"))
    monkeypatch.setenv("CNA_IMAGE_PASSPHRASE", "secret")
    assert endorse("new.pub", "--signed-by", "site.key") == 0
    (tmp_path / "site.key").unlink()
    file = tmp_path / "new.endorsed"
    file.write_text(file.read_text(), "utf-16", newline="\r\n")
    cna("revoke", "site.pub")
    cna("add", "new.endorsed")
    assert device.get(PATH)["accepted"] == [SPARE_NAME, NEW_NAME]
    cna("revoke", "new.endorsed")
    assert device.get(PATH)["accepted"] == [SPARE_NAME]


def test_cna_sends_no_key_without_a_good_endorsement(cna, device, tmp_path):
    before = device.get(PATH)
    stranger = rsa.generate_private_key(65537, 2048)
    (tmp_path / "stranger.key").write_bytes(key_pem(stranger, None))
    assert "must be endorsed by" in cna("add", "new.pub", status=1)
    for file, signer, problem in (
        ("new.pub", "stranger.key", f"not by one of its built-in keys ({SITE_NAME}"),
        ("new.pub", "site.pub", "not a private key"),
        ("site.pub", "site.key", "cannot endorse itself"),
    ):
        assert problem in cna("add", file, "--signed-by", signer, status=1)

    assert endorse("new.pub", "--signed-by", "site.key", "-o", "good") == 0
    good = json.loads((tmp_path / "good").read_text())
    other_exponent = rsa.RSAPublicNumbers(3, NEW.public_numbers().n).public_key()
    for change, problem in (
        ({"public_key": public_pem(SPARE).decode()}, "does not match its signature"),
        ({"endorser": public_pem(SPARE).decode()}, "does not match its signature"),
        ({"endorsement": "A"}, "does not match its signature"),
        ({"public_key": public_pem(other_exponent).decode()}, "must be 65537"),
        ({"endorser": "site"}, "endorser is not a public key"),
        ({"endorsement": None}, "endorsement is missing"),
        ({"version": 2}, "it is version 2"),
    ):
        (tmp_path / "bad").write_text(json.dumps(good | change))
        assert problem in cna("add", "bad", status=1)
    assert device.get(PATH) == before


def test_cna_makes_room_for_a_revocation_but_keeps_a_built_in_keys(cna, device):
    old = [f"{number:016x}" for number in range(31)]
    device.put(PATH, wanted([NEW], [SITE_NAME, *old]))
    cna("revoke", "new.pub")
    assert device.get(PATH)["revoked"] == [SITE_NAME, *old[1:], NEW_NAME]


def test_cna_store_puts_the_keys_back_through_the_hold(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(link, "POLL_SECONDS", 0.02)
    admin = Operator(tmp_path / "carol", "carol", "admin", capsys, monkeypatch)
    with closing(UpdatableDevice([])) as device:
        device.reset(updates=STARTING)
        boot_linux(device)
        device.helper = False
        answer = device.put(PATH, wanted([NEW], [SITE_NAME]))
        assert answer.pop("stored") is False
        with device.serving() as port:
            assert admin.cna(port, "store").status == 0
        device.cut_power()
        assert (device.holds, device.get(PATH)) == (1, answer)


def test_cna_fails_until_a_lost_revocation_is_repeated_and_confirmed(cna, device):
    device.helper = False
    assert "cna store" in cna("revoke", SITE_NAME, status=1)
    device.reset(updates=HOLD)
    assert "accepts none" in objection_of(device.get("/v1/status"), [SITE_NAME])
    assert "once confirmed" in cna("show")
    assert "image-keys confirm" in cna("revoke", SITE_NAME, status=1)
    cna("confirm")
    assert device.get(PATH)["accepted"] == [SPARE_NAME]
