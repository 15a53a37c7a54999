# SPDX-License-Identifier: BSD-3-Clause
"""`make image`, with the real SPL and U-Boot but placeholders for NXP's files."""

import gzip
import re
import ssl
import struct
import subprocess

import pytest

from build import linux, releases, uboot
from build.image import factory, hab, layout
from build.image.fit import Linux, linux_fit
from build.image.hardware import Firmware, write_images
from build.image.trust import Trust
from build.image.vendor import HDMI_FIRMWARE, PLACEHOLDER_MARK, VendorFiles
from build.lab_vendor import placeholder, write_vendor_files
from build.paths import CHECKOUT
from build.step import BuildError
from cna import __version__, firmware_tree, fit
from cna.device_key import DEVELOPMENT_SECRET, device_key
from cna.image_keys import key_name
from lab import provisioning

KIB = 1 << 10
MIB = 1 << 20
FIT_OFFSET = 0x57C00
SPL_IVT_OFFSET = 104 * KIB
SPL_ADDRESS = 0x7E1000
BOOTARGS = """-x console=ttymxc0 a="b c" $(touch x) `d` 'e'; \\n"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("in $put's")
    write_vendor_files(folder)
    for name in ("rootfs", "initramfs"):
        (folder / name).write_bytes(placeholder(name))
    return folder


def make_image(inputs, output, **more):
    variables = {
        "VENDOR": inputs,
        "INITRAMFS": inputs / "initramfs",
        "ROOTFS": inputs / "rootfs",
        "BOOTARGS": BOOTARGS,
        "OUTPUT": output,
        **more,
    }
    return subprocess.run(
        [
            "make",
            "image",
            *(f"{name}={value}" for name, value in variables.items() if value),
        ],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def made(inputs, tmp_path_factory):
    """The folder that `make image` filled."""
    output = tmp_path_factory.mktemp("out")
    result = make_image(inputs, output)
    assert result.returncode == 0, result.stderr
    assert "DO NOT FLASH" in result.stderr
    return output


@pytest.fixture(scope="module")
def flash(made):
    return (made / "flash.bin.DO-NOT-FLASH").read_bytes()


def fdt_value(blob, node, name, kind="s"):
    result = subprocess.run(
        ["fdtget", "--type", kind, "-", node, name],
        input=blob,
        capture_output=True,
        check=True,
    )
    return result.stdout.decode().removesuffix("\n")


def fdt_bytes(blob, node):
    return bytes(map(int, fdt_value(blob, node, "data", "bu").split()))


def spl_symbol(inputs, name):
    spl = uboot.build_spl(VendorFiles(inputs).timing_files, ranks=2, hab=False)
    symbols = subprocess.check_output(["nm", spl.with_suffix("")], text=True)
    return int(re.search(rf"^(\w+) . {name}$", symbols, re.MULTILINE)[1], 16)


def loaded_by_rom(flash, address, size):
    """What the boot ROM would put at an address, going by SPL's IVT."""
    _, _, _, _, _, ivt_address = struct.unpack_from("<6I", flash, SPL_IVT_OFFSET)
    start, length = struct.unpack_from("<2I", flash, SPL_IVT_OFFSET + 32)
    assert start <= address <= start + length - size
    offset = SPL_IVT_OFFSET + address - ivt_address
    return flash[offset : offset + size]


def test_images_from_placeholders_are_marked(made, flash):
    assert sorted(path.name for path in made.iterdir()) == [
        "emmc.img.DO-NOT-FLASH",
        "flash.bin.DO-NOT-FLASH",
        "flash.bin.DO-NOT-FLASH.spdx.json",
        "flash.uuu.DO-NOT-FLASH",
        "linux.itb.DO-NOT-FLASH",
        "migrate.uuu.DO-NOT-FLASH",
        "recovery.itb.DO-NOT-FLASH",
    ]
    assert flash.startswith(PLACEHOLDER_MARK)


def test_the_rom_finds_the_hdmi_firmware_and_then_spl(flash):
    assert flash.startswith(placeholder(HDMI_FIRMWARE)[KIB:])
    header, entry = struct.unpack_from("<4sI", flash, SPL_IVT_OFFSET)
    assert (header, entry) == (b"\xd1\x00\x20\x41", SPL_ADDRESS)


@pytest.mark.parametrize(
    ("name", "offset_kib"),
    [("1d_imem", 0), ("1d_dmem", 32), ("2d_imem", 48), ("2d_dmem", 80)],
)
def test_the_ddr_firmware_is_where_spl_looks(inputs, flash, name, offset_kib):
    expected = placeholder(f"lpddr4_pmu_train_{name}.bin")
    address = spl_symbol(inputs, "_end") + offset_kib * KIB
    assert loaded_by_rom(flash, address, len(expected)) == expected


def test_spl_holds_the_users_timings_for_two_ranks(flash):
    assert struct.pack("<I", 0xC0DE0001) in flash[SPL_IVT_OFFSET:FIT_OFFSET]


def test_spl_loads_u_boot_and_enters_bl31_in_the_carve_out(flash):
    fit = flash[FIT_OFFSET:]
    assert fdt_value(fit, "/images/atf", "load", "x") == "bfc00000"
    assert fdt_value(fit, "/images/atf", "entry", "x") == "bfc00000"
    assert fdt_value(fit, "/images/uboot", "load", "x") == "40200000"
    code, tree = firmware_tree.split(fdt_bytes(fit, "/images/uboot"))
    assert uboot.build().bin.read_bytes().startswith(code + tree[:4])
    assert fdt_value(tree, "/cna", "firmware-version") == __version__
    assert fdt_value(tree, "/cna", "firmware-security-version", "u") == "1"


def test_the_emmc_holds_linux_and_the_root_file_system(made):
    slot = (made / "linux.itb.DO-NOT-FLASH").read_bytes()
    with (made / "emmc.img.DO-NOT-FLASH").open("rb") as emmc:
        emmc.seek(layout.FIRMWARE_SLOTS[0])
        assert emmc.read(8 * MIB - emmc.tell()).strip(b"\0") == b""
        assert layout.FIRMWARE_SLOTS[1] + layout.FIRMWARE_SLOT_SIZE <= emmc.tell()
        assert emmc.read(len(slot)) == slot
        emmc.seek(136 * MIB)
        assert emmc.read(MIB).rstrip(b"\0") == placeholder("rootfs")
    assert fdt_bytes(slot, "/images/initramfs") == placeholder("initramfs")
    assert fdt_value(fdt_bytes(slot, "/images/fdt"), "/chosen", "bootargs") == BOOTARGS


def agent_config(folder, certificate, development_key="false"):
    """cna.toml as the lab provisions it, so that the two share one build."""
    agent = f"""development_key = {development_key}
operator_ca = "{provisioning.operator().ca}"
certificate = "{certificate}"
"""
    text = (CHECKOUT / "cna.toml").read_text()
    text = text.replace("\nsecure_mib = 4", "\nsecure_mib = 8")
    text = text.replace("\ndevelopment_key = false", f"\n{agent}")
    (folder / "board.toml").write_text(text)
    return folder / "board.toml"


def test_the_agents_image_has_its_certificate_and_no_secret(inputs, tmp_path):
    root = provisioning.ROOT_SECRET
    certificate = provisioning.device_certificate(root, "192.0.2.2")
    config = agent_config(tmp_path, certificate)
    result = make_image(inputs, tmp_path, SERVICE="agent", CONFIG=config)
    assert result.returncode == 0, result.stderr
    assert "without HAB=1, Linux can get at the fused secret" in result.stderr

    flash = (tmp_path / "flash.bin.DO-NOT-FLASH").read_bytes()
    assert fdt_value(flash[FIT_OFFSET:], "/images/atf", "load", "x") == "bf800000"
    assert ssl.PEM_cert_to_DER_cert(certificate.read_text()) in flash
    key = device_key(root).private_numbers().private_value.to_bytes(32)
    assert not any(secret in flash for secret in (root, key, DEVELOPMENT_SECRET))


def test_the_agents_image_needs_provisioning(inputs, tmp_path):
    result = make_image(inputs, tmp_path, SERVICE="agent")
    assert result.returncode != 0
    assert "agent.operator_ca: is missing" in result.stderr
    assert not any(tmp_path.iterdir())


def test_the_development_key_is_not_for_signing(inputs, tmp_path):
    certificate = provisioning.device_certificate(None, "192.0.2.2")
    config = agent_config(tmp_path, certificate, development_key="true")
    result = make_image(inputs, tmp_path, SERVICE="agent", CONFIG=config, HAB=1)
    assert result.returncode != 0
    assert "HAB=1 needs agent.development_key = false" in result.stderr


@pytest.fixture(scope="module")
def with_updates(tmp_path_factory):
    """The variables for a board with updates on."""
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.2")
    config = agent_config(tmp_path_factory.mktemp("config"), certificate)
    key = f'[update]\npublic_key = "{releases.public_key_file()}"\n'
    config.write_text(config.read_text().replace("\n[update]\n", f"\n{key}"))
    return {"SERVICE": "agent", "CONFIG": config, "INITRAMFS": None, "BOOTARGS": None}


def ready_made(**release):
    system = Linux(linux.kernel(), linux.stock_device_tree(), None, "")
    return linux_fit(system, releases.release(**release))


def test_u_boot_gets_the_keys_and_slot_a_a_signature(inputs, with_updates, tmp_path):
    signing = {"KEY": releases.private_key_file(), "SECURITY_VERSION": 7}
    variables = {**with_updates, **signing, "INITRAMFS": inputs / "initramfs"}
    result = make_image(inputs, tmp_path, **variables)
    assert result.returncode == 0, result.stderr

    key = releases.public_key()
    slot = tmp_path / "linux.itb.DO-NOT-FLASH"
    described = fit.describe(slot.read_bytes())
    assert (described.security_version, described.board) == (7, "nitrogen8m")
    assert described.key_names == (key_name(key),)
    flash = (tmp_path / "flash.bin.DO-NOT-FLASH").read_bytes()
    assert key.public_numbers().n.to_bytes(256) in flash

    again = tmp_path / "again"
    result = make_image(inputs, again, **with_updates, FIT=slot)
    assert result.returncode == 0, result.stderr
    assert (again / slot.name).read_bytes() == slot.read_bytes()
    assert (again / "flash.bin.DO-NOT-FLASH").read_bytes() == flash


def flipped(image):
    return image[:MIB] + bytes([image[MIB] ^ 1]) + image[MIB + 1 :]


@pytest.mark.parametrize(
    ("image", "problem"),
    [
        (lambda: ready_made(key=None), "is not signed"),
        (lambda: ready_made(key=releases.OTHER), "no key in update.public_key"),
        (lambda: flipped(ready_made()), "has changed since"),
        (lambda: ready_made(board="other"), "is for other, but update.board"),
        (lambda: ready_made()[:-1], "it is truncated"),
        (lambda: ready_made() + b"\0", "has data after"),
        (lambda: b"text", "it is not a FIT"),
        (lambda: b"CNA firmware" + bytes(500), "it is a firmware image"),
    ],
)
def test_a_slot_that_u_boot_would_refuse_is_refused(tmp_path, image, problem):
    (tmp_path / "slot").write_bytes(image())
    trust = Trust((releases.public_key(),))
    with pytest.raises(BuildError, match=problem):
        factory.ready_made(tmp_path / "slot", trust)


def test_signing_variables_that_do_not_fit_are_named(inputs, with_updates, tmp_path):
    other_key = releases.private_key_file(releases.OTHER)
    for variables, problem in (
        (with_updates, "slot A must be signed: give FIT=FILE"),
        ({**with_updates, "KEY": other_key}, "is not one of update.public_key"),
        ({"KEY": other_key}, "need update.public_key"),
        ({"FIT": other_key}, "leave out INITRAMFS"),
    ):
        result = make_image(inputs, tmp_path, **variables)
        assert result.returncode != 0
        assert problem in result.stderr
    assert not any(tmp_path.iterdir())


def test_a_kernel_needs_an_initramfs_or_a_root(inputs, tmp_path):
    kernel = tmp_path / "Image.gz"
    kernel.write_bytes(gzip.compress(bytes(0x38) + b"ARM\x64"))
    own = {"KERNEL": kernel, "INITRAMFS": None, "BOOTARGS": "root=PARTLABEL=root"}
    for change, problem in (
        ({"ROOTFS": None}, "KERNEL needs INITRAMFS or ROOTFS"),
        ({"BOOTARGS": None}, "BOOTARGS must name the root"),
        ({"KERNEL": inputs / "rootfs"}, "is not an arm64 Image"),
    ):
        result = make_image(inputs, tmp_path, **own | change)
        assert (result.returncode != 0, problem in result.stderr) == (True, True)

    result = make_image(inputs, tmp_path, **own)
    assert result.returncode == 0, result.stderr
    slot = (tmp_path / "linux.itb.DO-NOT-FLASH").read_bytes()
    assert fdt_bytes(slot, "/images/kernel") == kernel.read_bytes()
    assert b"ramdisk" not in slot


def test_a_root_file_system_must_fit_the_emmc(inputs, tmp_path):
    (tmp_path / "root").write_bytes(bytes(MIB + 1))
    result = make_image(inputs, tmp_path, ROOTFS=tmp_path / "root", EMMC_MIB=138)
    assert result.returncode != 0
    assert f"the root partition holds {MIB}" in result.stderr


def test_a_hab_image_has_an_ivt_where_spl_looks_for_one(inputs, tmp_path):
    filler = inputs / "initramfs"
    firmware = Firmware(filler, 0xBFC00000, VendorFiles(inputs), ranks=1, hab=True)
    system = Linux(linux.kernel(), linux.stock_device_tree(), filler, "")
    path = write_images(tmp_path, firmware, linux_fit(system)).flash
    flash = path.read_bytes()

    spl = flash[SPL_IVT_OFFSET:FIT_OFFSET]
    assert b"image authentication unsuccessful" in spl
    assert struct.pack("<I", 0xC0DE0000) in spl

    options = (CHECKOUT / "boot/hab.config").read_text()
    buffer = int(re.search(r"SPL_LOAD_FIT_ADDRESS=(\w+)", options)[1], 16)
    fit = flash[FIT_OFFSET:]
    ivt_offset = (int.from_bytes(fit[4:8], "big") + 0xFFF) & ~0xFFF
    header, *_, itself, csf = struct.unpack_from("<4s6I", fit, ivt_offset)
    assert header == b"\xd1\x00\x20\x41"
    assert (itself, csf) == (buffer + ivt_offset, buffer + ivt_offset + 32)
    assert len(fit) == ivt_offset + 0x2000

    instructions = hab.signing_instructions(path)
    fit_csf = FIT_OFFSET + ivt_offset + 32
    assert f"{buffer:#x} {FIT_OFFSET:#x} {ivt_offset + 32:#x}" in instructions
    assert f"{SPL_ADDRESS - 0x40:#x} {SPL_IVT_OFFSET:#x}" in instructions
    spl_csf, last_csf = map(int, re.findall(r"at byte (\d+)", instructions))
    assert last_csf == fit_csf
    assert flash[spl_csf : spl_csf + 0x2000] == bytes(0x2000)
    assert flash.index(placeholder("lpddr4_pmu_train_2d_dmem.bin")) < spl_csf
