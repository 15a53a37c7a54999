# SPDX-License-Identifier: BSD-3-Clause
"""The real U-Boot obeys the agent's list of image keys."""

import sys
from base64 import b64encode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.hashes import SHA256
from made_up_keys import endorsed, made_up, site_key, wanted

from build import releases
from cna import fit
from cna.image_keys import key_name

sys.path.append(str(Path(__file__).resolve().parents[1] / "updates"))
from tiny_board import HOLDING, TinyBoard, tiny_image

PATH = "/v1/image-keys"
WITH_STORE = {"agent.store": True, "lockdown.caam": True}


def signed_by(key, version, monkeypatch):
    release = fit.Release(key, fit.DEFAULT_BOARD, version)
    with monkeypatch.context() as patch:
        patch.setattr(releases, "release", lambda _: release)
        return tiny_image.__wrapped__(version)


def refusal(tiny, image):
    tiny.board.agent.call("PUT", "/v1/image", image)
    assert tiny.expect(r"CNA: (holding|installed).*\n")[1] == "holding"
    last = tiny.update()["last_result"]
    return last["code"], last["reason"]


def hold(tiny):
    tiny.order("recover")
    tiny.expect(HOLDING)
    tiny.board.agent.wait()


def test_a_rotation(new_board, monkeypatch):
    old = key_name(releases.public_key())
    new, stranger = (rsa.generate_private_key(65537, bits) for bits in (4096, 2048))
    others = [made_up(bits, bits) for bits in (2048, 3072, 4096)]
    rotated = wanted([*others, new.public_key()], [old])
    tiny = TinyBoard(new_board, settings=WITH_STORE)
    agent = tiny.board.agent
    tiny.power_on()
    assert tiny.outcome() == 1
    assert agent.wait()["image_keys"]["accepted"] == [old]

    # A tiny system is no courier, so the reset loses this.
    assert agent.call("PUT", PATH, rotated)["stored"] is False
    hold(tiny)
    code, reason = refusal(tiny, tiny_image(2))
    assert (code, "was lost" in reason) == ("no_key", True)

    agent.call("PUT", PATH, rotated)
    revoked = "wrong_key", f"its key, {old}, is revoked"
    assert refusal(tiny, tiny_image(2)) == revoked
    assert refusal(tiny, signed_by(stranger, 2, monkeypatch))[0] == "wrong_key"
    image = signed_by(new, 2, monkeypatch)
    assert refusal(tiny, image.replace(b"nitrogen8m", b"nitrogen8x"))[0] == "altered"

    # The factory's system outlives its key.
    tiny.order("boot")
    assert tiny.outcome() == 1
    tiny.install(image)
    tiny.order("boot")
    assert tiny.outcome() == 2
    tiny.order("confirm")
    assert tiny.outcome() == 2

    tiny.power_on()
    assert tiny.outcome() == 2
    hold(tiny)
    assert refusal(tiny, tiny_image(3)) == revoked


def test_only_an_endorsed_key_counts(new_board, monkeypatch):
    """The agent cannot check a signature, so it hands these to U-Boot."""
    new = rsa.generate_private_key(65537, 2048)
    image, name = signed_by(new, 2, monkeypatch), key_name(new.public_key())
    good = endorsed(new.public_key())
    modulus = new.public_key().public_numbers().n.to_bytes(256)
    without_the_text = site_key().sign(modulus, PKCS1v15(), SHA256())
    tiny = TinyBoard(new_board, settings=WITH_STORE)
    tiny.power_on()
    assert tiny.outcome() == 1
    hold(tiny)

    for signature in (
        endorsed(new.public_key(), by=new)["endorsement"],
        endorsed(made_up(0))["endorsement"],
        b64encode(without_the_text).decode(),
        b64encode(b"\xff" * 512).decode(),
    ):
        tiny.board.agent.call("PUT", PATH, wanted([good | {"endorsement": signature}]))
        assert refusal(tiny, image) == (
            "wrong_key",
            f"its key, {name}, is not endorsed by a built-in key",
        )

    # One bad key does not spoil the others.
    bad = endorsed(made_up(0)) | {"endorsement": good["endorsement"]}
    tiny.board.agent.call("PUT", PATH, wanted([bad, good]))
    tiny.upload(image)


@pytest.mark.long
def test_no_key_counts_while_a_change_cannot_be_stored(new_board):
    tiny = TinyBoard(new_board, settings=WITH_STORE)
    tiny.power_on()
    assert tiny.outcome() == 1
    hold(tiny)
    tiny.board.set_switch("/machine/rpmb", "fail-writes", True)
    assert tiny.board.agent.call("PUT", PATH, wanted([made_up(0)]))["stored"] is False
    code, reason = refusal(tiny, tiny_image(2))
    assert (code, "is not stored" in reason) == ("no_key", True)

    tiny.board.set_switch("/machine/rpmb", "fail-writes", False)
    tiny.upload(tiny_image(2))
