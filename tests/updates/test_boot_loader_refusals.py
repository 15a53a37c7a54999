# SPDX-License-Identifier: BSD-3-Clause
"""Bad uploads, all in one hold: each has its code, and U-Boot writes nothing."""

import gzip
from contextlib import ExitStack

import pytest
from conftest import lab_board
from handmade_fits import (
    SIGNATURE,
    compressed,
    device_tree,
    edited,
    handmade,
    nested,
    padded_kernel,
    tiny_kernel,
    with_altered_kernel,
    with_bytes,
)
from tiny_board import HOLDING, TinyBoard, tiny_image

from build import releases
from cna.errors import CnaError
from cna.update.image import read_installable

KERNEL_AT = "load = <0x40400000>; entry = <0x40400000>;"
SIGNED_IMAGES = 'sign-images = "kernel", "ramdisk", "fdt"'


def kernel_at(address):
    return handmade((KERNEL_AT, KERNEL_AT.replace("0x40400000", hex(address))))


def with_load_address(kind):
    return handmade((f'type = "{kind}";', f'type = "{kind}"; load = <0xbf800000>;'))


def packed():
    return gzip.compress(tiny_kernel())


def altered_bomb():
    image = compressed(padded_kernel(129 << 20))
    return with_bytes(image, image.index(b"\x1f\x8b\x08") + 4, b"time")


def with_huge_property():
    image = handmade()
    return with_bytes(image, image.index(b"By hand") - 8, b"\xff\xff\xff\xf4")


def with_huge_property_in_its_tree():
    tree = device_tree("quiet")
    return handmade(
        tree=with_bytes(tree, tree.index(b"quiet") - 8, b"\xff\xff\xff\xf4")
    )


# By name: how to make the image, its code, and a part of the reason.
BAD_IMAGES = {
    "unsigned": (lambda: edited("-r", SIGNATURE), "unsigned", "not signed"),
    "kernel": (lambda: with_altered_kernel(handmade()), "altered", "kernel"),
    "hash-before-unpacking": (altered_bomb, "altered", "kernel"),
    "initramfs": (
        lambda: edited("-ts", "/images/initramfs", "data", "another"),
        "altered",
        "ramdisk",
    ),
    "version": (
        lambda: edited("/", "cna,security-version", "9"),
        "altered",
        "signature",
    ),
    "board": (lambda: edited("-ts", "/", "cna,board", "x"), "altered", "signature"),
    "format": (lambda: edited("/", "cna,format-version", "2"), "altered", "signature"),
    "wrong-key": (
        lambda: handmade(key=releases.private_key_file(releases.OTHER)),
        "wrong_key",
        "does not have its key",
    ),
    "truncated": (lambda: handmade()[:-1], "truncated", "has only"),
    "half-a-header": (lambda: handmade()[:20], "truncated", "header"),
    "oversized": (
        lambda: with_bytes(handmade(), 4, ((64 << 20) + 1).to_bytes(4)),
        "oversized",
        "67108865",
    ),
    "older": (lambda: tiny_image(0), "older", "is 0, and the minimum is 1"),
    "other-board": (
        lambda: handmade(('"nitrogen8m"', '"nitrogen8m\\n%s"')),
        "other_board",
        "for nitrogen8m?%s, and this is nitrogen8m",
    ),
}
MALFORMED = {
    "one-byte": (lambda: b"x", "not a FIT"),
    "device-tree": (device_tree, "structure"),
    "trailing-bytes": (lambda: handmade() + b"x", "follow the FIT"),
    "too-deep": (lambda: nested(20_000), "structure"),
    "too-many-nodes": (
        lambda: edited("-c", *(f"/images/n{n}" for n in range(300))),
        "structure",
    ),
    "huge-property": (with_huge_property, "structure"),
    "later-format": (
        lambda: handmade(("format-version = <1>", "format-version = <2>")),
        "version 2",
    ),
    "no-version": (lambda: handmade(("cna,security-version = <2>;", "")), "lacks"),
    "two-configurations": (
        lambda: edited("-c", "/configurations/other"),
        "one configuration",
    ),
    "strings-past-the-end": (
        lambda: edited("-tx", SIGNATURE, "hashed-strings", "0", "7fffffff"),
        "signature is incomplete",
    ),
    "external-data": (
        lambda: edited("-tx", "/images/kernel", "data-position", "6f800000"),
        "external data",
    ),
    "weak-hash": (lambda: handmade(('"sha256";', '"crc32";')), "SHA-256"),
    "compressed": (lambda: handmade(('"none"', '"gzip"')), "compression"),
    "lzma": (lambda: handmade(('"none"', '"lzma"')), '"none" or "gzip"'),
    "compressed-initramfs": (
        lambda: compressed(None, ('"none"', '"gzip"')),
        'ramdisk needs compression = "none"',
    ),
    "undeclared-gzip": (lambda: handmade(kernel=packed()), "not an arm64 Image"),
    "bomb": (lambda: compressed(padded_kernel((128 << 20) + 1)), "more than 128 MiB"),
    "gzip-cut-short": (lambda: compressed(packed()[:5000]), "truncated gzip"),
    "gzip-without-trailer": (lambda: compressed(packed()[:-1]), "truncated gzip"),
    "gzip-endless-name": (
        lambda: compressed(b"\x1f\x8b\x08\x08" + b"name" * 9),
        "truncated gzip",
    ),
    "gzip-bad-block": (
        lambda: compressed(with_bytes(packed(), 10, b"\x07")),
        "damaged gzip",
    ),
    "gzip-bad-crc": (
        lambda: compressed(with_bytes(packed(), 5000, b"noise")),
        "damaged gzip",
    ),
    "two-gzip-streams": (lambda: compressed(packed() * 2), "more than one gzip"),
    "gzip-of-nothing": (lambda: compressed(gzip.compress(b"")), "not an arm64 Image"),
    "gzip-of-no-kernel": (
        lambda: compressed(gzip.compress(bytes(64))),
        "not an arm64 Image",
    ),
    "unpacks-over-the-fit": (
        lambda: compressed(padded_kernel((2 << 20) + 1), ("0x40400000", "0x4fe00000")),
        "does not lie",
    ),
    "unpacked-bss-too-long": (
        lambda: compressed(gzip.compress(with_bytes(tiny_kernel(), 19, b"\x10"))),
        "does not lie",
    ),
    "unit-address": (lambda: edited("-c", "/images/spare@1"), "structure"),
    "32-bit": (lambda: handmade(('"arm64"', '"arm"')), "architecture"),
    "not-a-kernel": (lambda: handmade(kernel=bytes(64)), "not an arm64 Image"),
    "kernel-in-secure-memory": (lambda: kernel_at(0xBF80_0000), "does not lie"),
    "kernel-below-ram": (lambda: kernel_at(0x3020_0000), "does not lie"),
    "kernel-too-long": (
        lambda: handmade(kernel=with_bytes(tiny_kernel(), 16, b"\xff" * 8)),
        "does not lie",
    ),
    "entry-elsewhere": (
        lambda: handmade(("entry = <0x40400000>", "entry = <0x40600000>")),
        "load and start",
    ),
    "initramfs-address": (lambda: with_load_address("ramdisk"), "no load address"),
    "fdt-address": (lambda: with_load_address("flat_dt"), "no load address"),
    "loadables": (
        lambda: handmade(
            ('fdt = "fdt";', 'fdt = "fdt"; loadables = "initramfs";'),
            (SIGNED_IMAGES, f'{SIGNED_IMAGES}, "loadables"'),
        ),
        "may not have loadables",
    ),
    "no-fdt": (lambda: handmade(('fdt = "fdt";', ""), (', "fdt"', "")), "missing"),
    "bad-fdt": (lambda: handmade(tree=bytes(64)), "not a device tree"),
    "fdt-property-wraps": (with_huge_property_in_its_tree, "not a device tree"),
    "other-soc": (
        lambda: handmade(tree=device_tree(more='compatible = "fsl,imx8mm";')),
        "not for an i.MX8MQ",
    ),
    "odd-cells": (
        lambda: handmade(tree=device_tree(more="#size-cells = <9>;")),
        "size cells",
    ),
    "long-command-line": (
        lambda: handmade(tree=device_tree("x" * 2036)),
        "command line",
    ),
}
BAD_IMAGES |= {
    name: (make, "malformed", why) for name, (make, why) in MALFORMED.items()
}
# These take the device's keys, name or record.
ONLY_THE_DEVICE_KNOWS = {"version", "board", "wrong-key", "older", "other-board"}
ONLY_THE_DEVICE_KNOWS |= {"strings-past-the-end"}


@pytest.mark.parametrize("name", sorted(BAD_IMAGES.keys() - ONLY_THE_DEVICE_KNOWS))
def test_cna_refuses_it_before_any_contact(name, tmp_path):
    (tmp_path / "fit").write_bytes(BAD_IMAGES[name][0]())
    with pytest.raises(CnaError) as error:
        read_installable(tmp_path / "fit")
    print(error.value)


@pytest.fixture(scope="module")
def tiny(request):
    with ExitStack() as stack:
        tiny = TinyBoard(
            lambda **more: stack.enter_context(lab_board(request.config, **more))
        )
        tiny.power_on()
        tiny.outcome()
        yield tiny


@pytest.fixture
def held(tiny):
    if tiny.update()["state"] != "hold":
        tiny.order("recover")
        tiny.expect(HOLDING)
        tiny.update()
    return tiny


@pytest.mark.parametrize("name", BAD_IMAGES)
def test_refused(held, name):
    make, code, reason = BAD_IMAGES[name]
    board = held.board
    writes = held.written()
    board.agent.call("PUT", "/v1/image", make())
    assert held.expect(r"CNA: (holding|installed|boot count).*\n")[1] == "holding"

    update = held.update()
    assert (update["state"], update["last_result"]["code"]) == ("hold", code)
    assert reason in update["last_result"]["reason"]
    assert held.written() == writes


def test_the_old_system_still_boots(held):
    held.order("boot")
    assert held.outcome() == 1
    assert held.update()["slots"]["b"]["state"] == "empty"
