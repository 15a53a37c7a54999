# SPDX-License-Identifier: BSD-3-Clause
"""HAB's keys and signatures, and the scripts for uuu, judged by NXP's own tools."""

import re
import shutil
import struct
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from test_board_image import FIT_OFFSET, SPL_IVT_OFFSET, agent_config, make_image
from test_board_image import inputs as inputs

from build import binaries, releases
from build.image import hab_keys
from build.image.hardware import Firmware, write_images
from build.image.trust import Trust
from build.image.vendor import VendorFiles
from build.paths import CHECKOUT
from build.step import BuildError
from cna.config import load
from lab import provisioning

TABLE = "crts/SRK_1_2_3_4_table.bin"
INSTALL_KEY, AUTHENTICATE = 0xBE, 0xCA
CSF_ROOM = 0x2000 - 32
UNLOCK_CAAM_MID = bytes.fromhex("b200081d00000001")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """By the guide's own commands, but shorter."""
    folder = tmp_path_factory.mktemp("crts of $o'neil")
    guide = (CHECKOUT / "docs/guide/flashing.md").read_text()
    recipe = re.search(r"```sh\n(umask.*?)```", guide, re.DOTALL)[1]
    recipe = recipe.replace("rsa:4096", "rsa:2048")
    subprocess.run(["sh", "-ec", recipe], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def copy(keys, tmp_path):
    return shutil.copytree(keys, tmp_path / "keys")


def fuses_by_srktool(keys):
    return struct.unpack("<8I", (keys / "crts/SRK_1_2_3_4_fuse.bin").read_bytes())


def test_the_srk_hash_is_srktools(keys, copy):
    assert hab_keys.load(keys).srk_hash == fuses_by_srktool(keys)

    # A % leaves only that key's hash in the table.
    command = ["srktool", "-h", "4", "-d", "sha256", "-t", TABLE]
    command += ["-e", "crts/SRK_1_2_3_4_fuse.bin"]
    command += ["-c", "crts/SRK1_crt.pem,%crts/SRK2_crt.pem"]
    subprocess.run(command, cwd=copy, check=True)
    assert hab_keys.load(copy).srk_hash == fuses_by_srktool(copy)


def test_the_first_srk_with_private_keys_signs(copy):
    (copy / "keys/CSF1_1_key.pem").unlink()
    loaded = hab_keys.load(copy)
    assert (loaded.srk_index, loaded.image.key.name) == (1, "IMG2_1_key.pem")


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (f"rm {TABLE}", "cannot read the SRK table"),
        (f"truncate -s -1 {TABLE}", "is not what `srktool -h 4` writes"),
        (f"cp crts/SRK_1_2_3_4_fuse.bin {TABLE}", "is not what `srktool"),
        (
            f"srktool -h 4 -d sha256 -t {TABLE} -e fuse -c crts/CSF1_1_crt.pem",
            "with the CA flag",
        ),
        ("rm keys/IMG*", "needs crts/CSF1_"),
        ("cp crts/IMG2_1_crt.pem crts/IMG1_1_crt.pem", "is not signed, with SHA-256"),
        ("echo text > crts/IMG1_1_crt.pem", "is not a PEM certificate"),
        ("cp keys/IMG1_1_key.pem keys/CSF1_1_key.pem", "is not the key of CSF1_1"),
        ("echo wrong > keys/key_pass.txt", "first line of keys/key_pass.txt"),
        ("rm keys/key_pass.txt", "cannot read the keys' passphrase"),
        ("touch keys/IMG1_2_key.pem crts/IMG1_2_crt.pem", "Leave the one"),
    ],
)
def test_keys_that_would_ruin_a_closed_part_are_refused(copy, command, problem):
    subprocess.run(command, shell=True, cwd=copy, check=True)
    with pytest.raises(BuildError, match=f"HAB_KEYS: .*{re.escape(problem)}"):
        hab_keys.load(copy)


def test_variables_that_contradict_hab_keys_are_refused(inputs, keys, tmp_path):
    certificate = provisioning.device_certificate(None, "192.0.2.2")
    config = agent_config(tmp_path, certificate, development_key="true")
    for variables, problem in (
        ({"HAB": "0"}, "leave out HAB=0"),
        ({"SERVICE": "agent", "CONFIG": config}, "agent.development_key = false"),
    ):
        result = make_image(inputs, tmp_path / "out", HAB_KEYS=keys, **variables)
        assert (result.returncode != 0, problem in result.stderr) == (True, True)
    assert not (tmp_path / "out").exists()


def images(inputs, folder, keys=None, trust=None, config=None):
    firmware = Firmware(
        bl31=inputs / "initramfs",
        bl31_address=0xBFC00000,
        vendor=VendorFiles(inputs),
        ranks=1,
        hab=True,
        trust=trust,
        hab_keys=keys and hab_keys.load(keys),
        config=config,
    )
    return write_images(folder, firmware, b"slot A")


def signed_parts(flash):
    """Each one's address, offset and size, going by the IVTs as the ROM and SPL do."""
    fit_size = -(-int.from_bytes(flash[FIT_OFFSET + 4 :][:4]) // 0x1000) * 0x1000
    for start, ivt in ((SPL_IVT_OFFSET, 0), (FIT_OFFSET, fit_size)):
        itself, csf = struct.unpack_from("<2I", flash, start + ivt + 20)
        yield itself - ivt, start, csf - itself + ivt


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("kill -SEGV $$", "cst crashed: Segmentation fault"),
        ("echo Undefined error; exit 1", "cst failed: Undefined error"),
        ("echo Unable to open", "cst wrote no CSF for the SPL: Unable to open"),
        (r'printf "\324" >"$4"; truncate -s 8161 "$4"', "has room for 8160"),
    ],
)
def test_nothing_is_written_if_cst_fails(
    inputs, keys, tmp_path, monkeypatch, script, problem
):
    monkeypatch.setattr(binaries, "cst", lambda: ["sh", "-c", script, "cst"])
    with pytest.raises(BuildError, match=problem):
        images(inputs, tmp_path / "out", keys)
    assert not (tmp_path / "out").exists()


def csf_commands(csf):
    at, end = 4, int.from_bytes(csf[1:3])
    while at < end:
        size = int.from_bytes(csf[at + 1 : at + 3])
        yield csf[at : at + size]
        at += size


def pointed_at(csf, command):
    """The table, certificate or signature that a command names, with its header."""
    rest = csf[int.from_bytes(command[8:12]) :]
    return rest[: int.from_bytes(rest[1:3])]


def openssl_accepts(folder, signature, content, keys, name):
    (folder / "signature").write_bytes(signature[4:])
    (folder / "content").write_bytes(content)
    command = ["openssl", "cms", "-verify", "-binary", "-inform", "DER"]
    command += ["-in", "signature", "-content", "content", "-purpose", "any"]
    command += ["-nointern", "-certfile", keys / f"crts/{name}_crt.pem"]
    command += ["-partial_chain", "-CAfile", keys / "crts/SRK1_crt.pem"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def test_openssl_verifies_both_signatures(inputs, keys, tmp_path):
    firmware_key = {"update.firmware_key": releases.public_key_file(releases.FIRMWARE)}
    config = load().derive(releases.trusted_by_the_lab() | firmware_key)
    plain = images(inputs, tmp_path, config=config).flash.read_bytes()
    flash = images(inputs, tmp_path, keys, config=config).flash.read_bytes()
    parts = list(signed_parts(flash))
    _, spl, spl_size = parts[0]
    modulus = releases.public_key(releases.FIRMWARE).public_numbers().n.to_bytes(256)
    assert modulus in flash[spl : spl + spl_size]
    unsigned = bytearray(flash)
    for _, offset, size in parts:
        unsigned[offset + size : offset + size + CSF_ROOM] = bytes(CSF_ROOM)
    assert unsigned == plain

    certificates = [
        x509.load_pem_x509_certificate((keys / f"crts/{name}_crt.pem").read_bytes())
        for name in ("CSF1_1", "IMG1_1")
    ]
    for address, offset, size in parts:
        csf = flash[offset + size :]
        found = list(csf_commands(csf))
        table, *installed = (pointed_at(csf, c) for c in found if c[0] == INSTALL_KEY)
        assert table == (keys / TABLE).read_bytes()
        for blob, certificate in zip(installed, certificates, strict=True):
            assert blob[4:].startswith(certificate.public_bytes(Encoding.DER))
        assert (UNLOCK_CAAM_MID in found) == (offset == SPL_IVT_OFFSET)

        of_csf, of_data = (each for each in found if each[0] == AUTHENTICATE)
        assert struct.unpack(">2I", of_data[12:]) == (address, size)
        for command, content, name in (
            (of_csf, csf[: int.from_bytes(csf[1:3])], "CSF1_1"),
            (of_data, flash[offset : offset + size], "IMG1_1"),
        ):
            signature = pointed_at(csf, command)
            altered = content[:-1] + bytes([content[-1] ^ 1])
            assert openssl_accepts(tmp_path, signature, content, keys, name)
            assert not openssl_accepts(tmp_path, signature, altered, keys, name)


def dry_run(script):
    """What uuu would send. It looks for no device."""
    (script.parent / "flasher.bin").write_bytes(b"the vendor's U-Boot")
    result = subprocess.run(
        ["uuu", "-dry", script.name],
        cwd=script.parent,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 0, result.stdout
    sent = re.findall(r"^FB[^:]*: (.*)", result.stdout, re.MULTILINE)
    # U-Boot's FASTBOOT_COMMAND_LEN.
    assert max(len(each) for each in sent if each.startswith("ucmd")) <= 64
    return [each.removeprefix("ucmd ") for each in sent]


def test_uuu_takes_the_scripts(inputs, keys, tmp_path):
    made = images(inputs, tmp_path, keys, Trust((releases.public_key(),)))
    flashing, burning, closing = (
        dry_run(made.script(name)) for name in ("flash", "burn-srk-hash", "close")
    )
    size = made.flash.stat().st_size
    compare = f"cmp.b 0x40480000 0x48000000 {size:#x}"
    places = [f"{bank} {word}" for bank in (6, 7) for word in range(4)]
    values = [f"{value:#010x}" for value in fuses_by_srktool(keys)]
    words = [" ".join(pair) for pair in zip(places, values, strict=True)]

    assert f"flash cna {made.flash.name}" in flashing
    assert flashing[-4:-1] == [compare, "mmc partconf 0 1 1 0", "mmc rst-function 0 2"]
    assert not any("fuse" in each for each in flashing)
    user_area = f"flash -raw2sparse emmc {made.emmc.name}"
    assert user_area in flashing
    assert dry_run(made.script("migrate")) == [x for x in flashing if x != user_area]
    assert all(each.startswith("fuse cmp") for each in burning[:8])
    assert burning[8:-1] == [f"fuse prog -y {word}" for word in words]
    assert closing[:8] == [f"fuse cmp {word}" for word in words]
    assert closing[-3:-1] == [compare, "fuse prog -y 1 3 0x02000000"]

    script = made.script("flash")
    script.write_text(script.read_text().replace("FB: ucmd", "FB: ucdm"))
    with pytest.raises(AssertionError, match="ucdm"):
        dry_run(script)


def test_an_unsigned_build_leaves_nothing_permanent(inputs, keys, tmp_path):
    images(inputs, tmp_path, keys)
    made = images(inputs, tmp_path)
    scripts = [made.script("flash"), made.script("migrate")]
    assert sorted(tmp_path.glob("*.uuu*")) == scripts
    assert not any("rst-function" in each for one in scripts for each in dry_run(one))


def test_one_command_makes_a_fleets_release(inputs, keys, tmp_path):
    config = tmp_path / "fleet.toml"
    config.write_text(f"""version = 1
[trusted]
mac = "device"
[linux]
mac = "device"
[memory]
secure_mib = 8
[agent]
dhcp = true
store = true
operator_ca = "{provisioning.operator().ca}"
""")
    result = make_image(inputs, tmp_path, SERVICE="agent", CONFIG=config, HAB_KEYS=keys)
    assert result.returncode == 0, result.stderr
    assert "Warning" not in result.stderr
    assert f"fuse prog -y 7 3 {fuses_by_srktool(keys)[7]:#010x}" in result.stdout
    flash = (tmp_path / "flash.bin.DO-NOT-FLASH").read_bytes()
    assert b"image authentication unsuccessful" in flash[:FIT_OFFSET]
    assert flash.count((keys / TABLE).read_bytes()) == 2
