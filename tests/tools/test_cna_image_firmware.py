# SPDX-License-Identifier: BSD-3-Clause
"""`cna image firmware` and `recovery`, on stand-ins, with openssl and dtc as judges."""

import hashlib
import json
import re
import struct
import subprocess
from pathlib import Path

import pytest
import small_images
from cryptography.hazmat.primitives.asymmetric import rsa

from build.paths import CHECKOUT
from cna import config, firmware_image
from cna.config import manifest
from cna.firmware_anchor import with_anchor
from cna.image_keys import public_pem
from cna.pki import key_pem

KEYS = {"one": 2048, "two": 3072, "three": 2048, "four": 2048, "five": 2048}
KEYS |= {"linux": 2048}
CONFIG = """version = 1
trusted = { mac = "02:00:00:00:00:02", ip = "10.0.0.2" }
linux.mac = "02:00:00:00:00:01"
memory.secure_mib = 16
lockdown.watchdog_seconds = 30
agent = { store = true, operator_ca = "ca/ca.pem" }
[update]
board = "gateway"
public_key = "linux.pub"
firmware_key = "firmware.pub"
"""
PARTS = ["--bl31=bl31.bin", "--u-boot=u-boot.bin", "--config=site.toml"]
PARTS += ["--security-version=7", "--version=2.0 (rc1)"]
UNSIGNED = ["image", "firmware", *PARTS, "-o", "new.img"]
BUILD = [*UNSIGNED, "--key=one.key"]
RECOVERY = ["image", "recovery", *PARTS, "--spl=spl.bin", "-o", "out"]
ANCHOR = b"CNA SPL anchor 1" + bytes(48 + 4 * 1040)
BANNER = b"U-Boot SPL 2025.01"


def bl31(kind=1, secure_mib=16, text=b"nitrogen8m\0/v1/firmware\0", more=0):
    names = "".join(f"{name}\0" for name in manifest.properties(config.load()))
    marker = struct.pack("<8sBBHI", b"CNA-slot", 1, kind, secure_mib, 1024)
    return bytes(4096 + 16384 - 16) + marker + names.encode() + text + bytes(more)


def u_boot(address=0x40200000, text=b"firmware-security-version\0", nodes="", more=0):
    source = f'/dts-v1/; / {{ model = "ours"; {nodes} }};'.encode()
    tree = subprocess.check_output(["dtc", "-O", "dtb"], input=source)
    size = 128 + more
    # The code has the magic of a device tree too.
    code = struct.pack("<8xQQ", address, size) + tree[:8] + text
    return code.ljust(size, b"\0") + tree


def run(*command, given=None):
    return subprocess.check_output(command, input=given)


def name_of(key):
    der = run("openssl", "pkey", "-pubin", "-in", f"{key}.pub", "-outform", "DER")
    return hashlib.sha256(der).digest()[:8]


def modulus_of(key):
    line = run("openssl", "rsa", "-pubin", "-in", f"{key}.pub", "-noout", "-modulus")
    return bytes.fromhex(line.decode().partition("=")[2])


def is_signed(image, key):
    size = KEYS[key] // 8
    Path("signature").write_bytes(image[-size:])
    verify = ["openssl", "dgst", "-sha256", "-verify", f"{key}.pub"]
    verify += ["-signature", "signature"]
    done = subprocess.run(verify, input=image[:-size], capture_output=True)
    return done.returncode == 0


def value(tree, node, name, kind="s"):
    return run("fdtget", "-t", kind, "-", node, name, given=tree).decode().strip()


def edit(old, new):
    assert old in CONFIG
    Path("site.toml").write_text(CONFIG.replace(old, new))


@pytest.fixture(scope="module")
def keys():
    return {name: rsa.generate_private_key(65537, bits) for name, bits in KEYS.items()}


@pytest.fixture(autouse=True)
def files(operator, keys):
    for name, key in keys.items():
        Path(f"{name}.key").write_bytes(key_pem(key, None))
        Path(f"{name}.pub").write_bytes(public_pem(key.public_key()))
    Path("firmware.pub").write_bytes(run("cat", "one.pub", "two.pub"))
    Path("site.toml").write_text(CONFIG)
    Path("bl31.bin").write_bytes(bl31())
    Path("u-boot.bin").write_bytes(u_boot())
    Path("spl.bin").write_bytes(b"before" + ANCHOR + BANNER)


@pytest.mark.parametrize(("key", "other"), [("one", "two"), ("two", "one")])
def test_an_image_is_a_head_two_configured_parts_and_a_signature(cna, key, other):
    built = cna(*BUILD, f"--key={key}.key", f"--revoke={other}.pub")
    assert (built.status, built.err) == (0, "")
    image = Path("new.img").read_bytes()
    assert is_signed(image, key)
    assert not is_signed(image[:24] + b"\x08" + image[25:], key)

    cna("manifest", "embed", "site.toml", "bl31.bin", "-o", "expected.bin")
    monitor = Path("expected.bin").read_bytes()
    loader = image[256 + len(monitor) : -KEYS[key] // 8]
    assert image[256:].startswith(monitor)
    assert image[:256] == b"".join(
        [
            b"CNA firmware\0\0\0\0",
            struct.pack("<4I", 1, len(image), 7, KEYS[key] // 8),
            b"gateway".ljust(32, b"\0"),
            b"2.0 (rc1)".ljust(32, b"\0"),
            name_of(key) + name_of(other) + bytes(16),
            struct.pack("<3I", 0xBF000000, len(monitor), len(loader)),
        ]
    ).ljust(256, b"\0")

    code, tree = loader[:128], loader[128:]
    assert (code, value(tree, "/", "model")) == (u_boot()[:128], "ours")
    assert value(tree, "/cna", "board") == "gateway"
    assert value(tree, "/cna", "firmware-version") == "2.0 (rc1)"
    assert value(tree, "/cna", "firmware-security-version", "u") == "7"
    nodes = run("fdtget", "-l", "-", "/signature", given=tree).decode().split()
    assert nodes == [f"key-{name_of('linux').hex()}"]
    assert modulus_of("linux") in tree


def test_show_gives_what_it_was_built_with(cna):
    built = cna(*BUILD, "--revoke=two.pub")
    image = Path("new.img").read_bytes()
    assert built.out == "Wrote new.img.\n" + cna("image", "show", "new.img").out
    assert "Firmware:         2.0 (rc1)\n" in built.out
    assert json.loads(cna("image", "show", "new.img", "--json").out) == {
        "version": 1,
        "kind": "firmware",
        "sha256": hashlib.sha256(image).hexdigest(),
        "size": len(image),
        "board": "gateway",
        "firmware_version": "2.0 (rc1)",
        "security_version": 7,
        "key_name": name_of("one").hex(),
        "revokes": [name_of("two").hex()],
    }


def test_the_sizes_and_magics_are_those_of_the_headers():
    board = CHECKOUT / "boot/u-boot/board/boundary/nitrogen8m"
    text = (board / "firmware_format.h").read_text()
    text += (CHECKOUT / "services/include/cna/firmware.h").read_text()
    macros = dict(re.findall(r"#define (\w+)\s+(0x[0-9a-f]+|\d+|\".*\")", text))
    assert int(macros["CNA_FIRMWARE_MAX"], 0) == firmware_image.MAX_BYTES
    assert int(macros["CNA_FIRMWARE_KEYS_MAX"]) == firmware_image.MAX_REVOKES + 1
    assert int(macros["BL31_LOWEST"], 0) == firmware_image.BL31_LOWEST
    assert int(macros["DRAM_END"], 0) == firmware_image.DRAM_END
    assert int(macros["FIRMWARE_FORMAT"]) == firmware_image.FORMAT_VERSION
    assert macros["FIRMWARE_MAGIC"].encode()[1:-1] == firmware_image.MAGIC.strip(b"\0")


def test_another_program_can_sign(cna):
    assert cna(*UNSIGNED, "--signer=two.pub").status == 0
    assert "it lacks its signature" in cna("image", "show", "new.img").err
    signature = run("openssl", "dgst", "-sha256", "-sign", "two.key", "new.img")
    cna(*BUILD, "--key=two.key", "-o", "ours.img")
    assert Path("new.img").read_bytes() + signature == Path("ours.img").read_bytes()


def test_the_key_may_have_a_passphrase(cna, keys, monkeypatch):
    Path("one.key").write_bytes(key_pem(keys["one"], b"open sesame"))
    assert "Set CNA_IMAGE_PASSPHRASE" in cna(*BUILD).err
    monkeypatch.setenv("CNA_IMAGE_PASSPHRASE", "open sesame")
    assert cna(*BUILD).status == 0
    assert is_signed(Path("new.img").read_bytes(), "one")


def test_an_earlier_manifest_leaves_no_trace(cna):
    cna(*BUILD, "-o", "first.img")
    edit("10.0.0.2", "10.9.9.9")
    assert cna("manifest", "embed", "site.toml", "bl31.bin", "-o", "b.bin").status == 0
    Path("site.toml").write_text(CONFIG)
    cna(*BUILD, "--bl31=b.bin")
    assert Path("new.img").read_bytes() == Path("first.img").read_bytes()


def refusal(cna, *command):
    done = cna(*command)
    assert (done.status, done.out) == (1, "")
    assert not Path("new.img").exists() and not Path("out").exists()
    return done.err


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--bl31=u-boot.bin --u-boot=bl31.bin", "used as BL31: it is U-Boot"),
        ("--u-boot=bl31.bin", "used as U-Boot: it is BL31"),
        ("--u-boot=spl.bin", "used as U-Boot: it is SPL"),
        ("--bl31=site.toml", "no slot for a manifest"),
        ("--bl31=absent", "absent: cannot be read"),
        ("--bl31=/dev/null", "it is empty"),
        ("--bl31=/dev/zero", "it is oversized"),
        ("--key=three.key", "is not in update.firmware_key\n"),
        ("--key=linux.key", "It signs Linux images"),
        ("--key=one.pub", "is not a private key"),
        ("--revoke=firmware.pub", "signs this image, which cannot revoke it"),
        ("--revoke=linux.pub", "Use `cna image-keys revoke`"),
        ("--revoke=two.key", "holds a private key"),
        (
            "--revoke=two.pub --revoke=three.pub --revoke=four.pub --revoke=five.pub",
            "can revoke 3 keys, not 4",
        ),
        ("--version=", "is not a firmware's version"),
        (f"--version={'1' * 32}", "is not a firmware's version"),
        ("--version=1.0-\N{GREEK SMALL LETTER BETA}", "is not a firmware's version"),
        ("--version=1.0\x1b", "is not a firmware's version"),
        ("--out=one.key", "already exists"),
    ],
)
def test_a_wrong_option_is_named(cna, options, reason):
    assert reason in refusal(cna, *BUILD, *options.split())


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("bl31.bin", lambda: bl31(kind=0), "its service is not the agent"),
        ("bl31.bin", lambda: bl31(kind=2), "its service is not the agent"),
        ("bl31.bin", lambda: bl31(text=b"nitrogen8m\0"), "too old for firmware"),
        ("bl31.bin", lambda: bl31(text=b"/v1/firmware\0"), "not for PLAT=nitrogen8m"),
        ("bl31.bin", lambda: bl31(secure_mib=8), "the firmware was built with 8"),
        ("bl31.bin", lambda: b"\x7fELF" + bl31()[4:], "it is an ELF file"),
        ("bl31.bin", lambda: bl31() + u_boot(), "it is a flash.bin or its FIT"),
        ("bl31.bin", lambda: b"CNA firmware" + bytes(9), "a whole firmware image"),
        ("u-boot.bin", lambda: u_boot()[:128], "does not end with a device tree"),
        ("u-boot.bin", lambda: u_boot()[:-1], "does not end with a device tree"),
        ("u-boot.bin", lambda: u_boot(address=0x4A000000), "runs at 0x40200000"),
        ("u-boot.bin", lambda: u_boot(text=b""), "too old for firmware updates"),
        ("u-boot.bin", lambda: u_boot(nodes="cna {};"), "keys or a version already"),
        ("u-boot.bin", lambda: u_boot(nodes="signature {};"), "has keys"),
    ],
)
def test_a_part_that_cannot_work_is_refused(cna, file, content, reason):
    Path(file).write_bytes(content())
    assert reason in refusal(cna, *BUILD)
    assert reason in refusal(cna, *RECOVERY)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('firmware_key = "firmware.pub"', "", "update.firmware_key: is missing"),
        ('public_key = "linux.pub"', "", "needs update.public_key"),
        (CONFIG[CONFIG.index("[update]") :], "", "update.public_key: is missing"),
        ("seconds = 30", "seconds = 0", "needs lockdown.watchdog_seconds"),
        ('"linux.pub"', '"two.pub"', "shares a key with update.public_key"),
        ('"firmware.pub"', '"small.pub"', "whose exponent is 65537"),
        ('"firmware.pub"', "firmware.pub", "put the value in quotes"),
        (', operator_ca = "ca/ca.pem"', "", "agent.operator_ca: is missing"),
    ],
)
def test_a_configuration_that_would_end_updates_is_refused(cna, old, new, reason):
    small = rsa.generate_private_key(3, 2048).public_key()
    Path("small.pub").write_bytes(public_pem(small))
    edit(old, new)
    assert reason in refusal(cna, *BUILD)
    assert reason in refusal(cna, *RECOVERY)


def test_an_image_may_just_fill_its_slot(cna):
    cna(*BUILD, "-o", "small.img")
    room = 3584 * 1024 - Path("small.img").stat().st_size
    Path("bl31.bin").write_bytes(bl31(more=room + 1))
    assert "would be oversized" in refusal(cna, *BUILD)
    assert "would be oversized" in refusal(cna, *UNSIGNED, "--signer=one.pub")
    Path("bl31.bin").write_bytes(bl31(more=room))
    assert cna(*BUILD).status == 0


def test_what_may_be_a_mistake_gets_a_warning(cna):
    edit("memory.", "echo.benchmark = true\nlockdown.caam = false\nmemory.")
    built = cna(*BUILD, "--revoke=three.pub")
    assert built.status == 0
    for words in ("echo.benchmark is on", "lockdown.caam", name_of("three").hex()):
        assert words in built.err


def patched(offset, number):
    return lambda data: data[:offset] + struct.pack("<I", number) + data[offset + 4 :]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data[:100], "it is truncated"),
        (lambda data: data[:-1], "it is truncated by 1 byte\n"),
        (lambda data: data + b"\n", "it is malformed: it has 1 byte past its end"),
        (lambda data: data + bytes(4 << 20), "it is oversized"),
        (patched(16, 2), "its format is 2"),
        (patched(20, 2**32 - 1), "it is oversized"),
        (patched(28, 0), "do not add up"),
        (patched(128, 0x40200000), "BL31 cannot lie at 0x40200000"),
        (patched(128, 0xBFFFF000), "BL31 cannot lie at 0xbffff000"),
        (lambda data: data[:32] + b"x" * 32 + data[64:], "has no end"),
    ],
)
def test_show_names_the_damage(cna, damage, reason):
    cna(*BUILD, "-o", "good.img")
    Path("bad.img").write_bytes(damage(Path("good.img").read_bytes()))
    assert re.search(f"^bad.img: .*{reason}", refusal(cna, "image", "show", "bad.img"))


@pytest.mark.parametrize("part", ["kernel", "dtb", "initramfs"])
def test_a_firmware_is_no_part_of_a_linux(cna, tmp_path, part):
    small_images.write_linux(tmp_path)
    cna(*BUILD, "-o", "f.img")
    build = ["image", "build", "--kernel=Image", "--dtb=board.dtb", "--key=linux.key"]
    build += ["--security-version=1", "-o", "new.img", f"--{part}=f.img"]
    assert "f.img, is a firmware image" in refusal(cna, *build)


@pytest.mark.parametrize(("configured", "seconds"), [(30, 30), (2, 10)])
def test_the_anchor_has_the_keys_as_u_boots_rsa_takes_them(cna, configured, seconds):
    edit("seconds = 30", f"seconds = {configured}")
    assert cna(*RECOVERY).status == 0
    spl = Path("out/u-boot-spl.bin").read_bytes()
    assert (spl[:22], spl[6 + len(ANCHOR) :]) == (b"before" + ANCHOR[:16], BANNER)
    assert spl[22:70] == struct.pack("<4I32s", 0, 7, seconds, 2, b"gateway")
    *keys, unused, last = struct.iter_unpack("<8sII512s512s", spl[70 : -len(BANNER)])
    assert unused == last == (bytes(8), 0, 0, bytes(512), bytes(512))
    for key, (name, size, inverse, modulus, square) in zip(KEYS, keys, strict=False):
        assert (name, modulus[:size]) == (name_of(key), modulus_of(key))
        number = int.from_bytes(modulus[:size])
        assert (number * inverse + 1) % 2**32 == 0
        assert int.from_bytes(square[:size]) == 2 ** (16 * size) % number

    cna(*BUILD)
    parts = run("cat", "out/bl31.bin", "out/u-boot.bin")
    assert Path("new.img").read_bytes()[256:-256] == parts


def test_the_development_key_keeps_the_record_out_of_the_rpmb():
    chosen = config.load("site.toml").derive({"agent.development_key": True})
    assert with_anchor(ANCHOR, chosen, 1)[16:20] == struct.pack("<I", 1)


@pytest.mark.parametrize(
    ("spl", "reason"),
    [(b"old", "no anchor"), (ANCHOR[:-1], "no anchor"), (2 * ANCHOR, "2 anchors")],
    ids=["old", "truncated", "twice"],
)
def test_spl_needs_one_whole_anchor(cna, spl, reason):
    Path("spl.bin").write_bytes(spl)
    assert f"used as SPL: it has {reason}" in refusal(cna, *RECOVERY)
