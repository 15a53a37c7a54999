# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot's decisions, whatever becomes of the slots, the record and the card."""

import hashlib
import hmac
import re
import zlib

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from handmade_fits import (
    SIGNATURE,
    device_tree,
    edited,
    handmade,
    with_altered_kernel,
    with_bytes,
)
from lockdown_probes import peek
from raw_emmc import TMP_WRITE_PROTECT
from soc_map import DRAM
from tiny_board import NO_STORE, SLOTS, TinyBoard, tiny_image

from build import releases
from build.firmware import firmware
from build.image import LAB_USER_AREA, layout
from build.image.fit import firmware_fit
from build.image.trust import Trust
from build.paths import CHECKOUT
from build.service import AGENT
from cna import fdt
from lab import lasting, provisioning, record
from lab.record import read_record

MIB = layout.MIB
NOISE = hashlib.shake_128(b"Linux was here").digest(64 << 10)
DEVELOPMENT = {"agent.development_key": True}
STAGING = 0xB800_0000
U_BOOT_ROOM = 32 * MIB


class Device(TinyBoard):
    def offer(self, image):
        """Whether the upload is "installed", or U-Boot is still "holding"."""
        self.update()
        self.board.agent.call("PUT", "/v1/image", image)
        return self.expect(r"CNA: (holding|installed).*\n")[1]

    def upload(self, image):
        assert self.offer(image) == "installed"

    def try_out(self, image):
        self.install(image)
        self.release()
        return self.after("boot")

    def put(self, slot, content):
        self.overwrite(SLOTS[slot].offset, content)

    def summary(self):
        """The slots' states, the minimum version and the last result."""
        update = self.update()
        states = (update["slots"][name]["state"] for name in "ab")
        code = (update["last_result"] or {}).get("code")
        return *states, update["minimum_version"], code

    def reason(self):
        return self.update()["last_result"]["reason"]

    def command_line(self):
        text = self.board.console.text()
        address = re.findall(r"Loading Device Tree to (\w+)", text)[-1]
        tree = fdt.properties(peek(self.board, int(address, 16), 64 << 10))
        return tree["/chosen"]["bootargs"].rstrip(b"\0").decode()


@pytest.fixture
def device(request, new_board):
    return Device(new_board, settings=getattr(request, "param", {}))


@pytest.fixture
def reflash(device, pytestconfig):
    """Gives the device a U-Boot that trusts something else."""
    root = pytestconfig.getoption("firmware_root") or CHECKOUT
    board = device.board

    def flash(trust):
        board.power_off()
        bl31 = firmware(board.config, root, AGENT).bin
        offset = layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET - LAB_USER_AREA
        image = firmware_fit(bl31, board.config.secure_base, trust, root)
        device.overwrite(offset, image)

    return flash


def test_the_first_boot_binds_the_factorys_system(device):
    image = tiny_image(3)
    device.put("a", image)
    assert device.start() == 3
    digest = hashlib.sha256(image).hexdigest()
    kept = read_record(device.board.emmc)
    assert kept.slots["a"] == record.Slot("confirmed", 3, len(image), digest)
    assert device.summary() == ("confirmed", "empty", 3, None)
    assert device.update()["slots"]["a"]["sha256"] == digest
    assert device.update()["boot_protected"]
    assert not device.quarantined()

    assert device.start() == 3
    assert device.written() == ["rpmb 0 1"]


@pytest.mark.long
def test_a_bad_factory_system_holds_until_it_is_flashed_again(device):
    device.put("a", edited("-r", SIGNATURE))
    assert device.start() == "hold"
    assert device.update()["hold_reason"] == "no_valid_slot"
    assert device.reason() == "slot A: it is not signed"

    device.put("a", tiny_image(1))
    assert device.after("boot") == 1
    assert device.summary() == ("confirmed", "empty", 1, None)


def test_no_system_is_the_factorys_once_linux_has_run(device):
    device.put("a", NOISE)
    assert device.start() == "hold"
    device.upload(tiny_image(2))
    assert device.after("boot") == 2
    device.put("a", tiny_image(1))
    assert device.restart() == "hold"


def test_the_minimum_rises_only_with_the_confirmation(device):
    device.start()
    assert device.command_line() == "rauc.slot=A "
    device.install(handmade(tree=device_tree("quiet -- single")))
    assert device.summary() == ("confirmed", "trial", 1, "installed")
    assert not read_record(device.board.emmc).trial_started

    assert device.after("boot") == 2
    assert device.command_line() == "rauc.slot=B quiet -- single"
    assert read_record(device.board.emmc).trial_started
    assert device.summary() == ("confirmed", "trial", 1, "installed")

    assert device.after("confirm") == 2
    assert device.summary() == ("spare", "confirmed", 2, "confirmed")
    assert device.start() == 2

    # Linux puts the old release back, signed as it is, and has it in both slots.
    device.put("b", tiny_image(1))
    assert device.restart() == "hold"
    assert device.summary() == ("spare", "failed", 2, "slot_damaged")


def test_a_trial_gets_one_boot(device):
    device.start()
    assert device.try_out(tiny_image(2)) == 2
    assert not device.quarantined()
    assert device.start() == 1
    assert device.summary() == ("confirmed", "failed", 1, "not_confirmed")
    assert device.quarantined()

    assert device.try_out(tiny_image(3)) == 3
    assert device.after("revert") == 1
    assert device.summary() == ("confirmed", "failed", 1, "reverted")


def test_a_trial_that_changed_is_not_confirmed(device):
    device.start()
    device.try_out(tiny_image(2))
    device.put("b", with_altered_kernel(tiny_image(2)))
    assert device.after("confirm") == 1
    assert device.summary() == ("confirmed", "failed", 1, "slot_damaged")


def test_a_slot_with_another_signed_image_falls_back_to_the_spare(device):
    installed = handmade(("security-version = <2>", "security-version = <1>"))
    other = handmade(("security-version = <2>", "security-version = <3>"))
    # So that only the digest tells them apart.
    assert len(other) == len(installed)
    device.start()
    device.try_out(installed)
    assert device.after("confirm") == 2
    assert not device.quarantined()

    device.put("b", other)
    assert device.start() == 1
    assert device.summary() == ("confirmed", "failed", 1, "slot_damaged")
    assert "does not hold the image that was installed" in device.reason()
    assert device.quarantined()

    device.install(tiny_image(4))
    assert device.slot("a").startswith(tiny_image(1))


def test_recovery_from_a_wiped_card_reads_nothing_of_it(new_board, tmp_path):
    device = Device(new_board)
    device.start()
    for offset in (0, 8 * MIB - len(NOISE), *(slot.offset for slot in SLOTS.values())):
        device.overwrite(offset, NOISE)
    assert device.restart() == "hold"
    assert device.summary() == ("failed", "empty", 1, "slot_damaged")

    log = tmp_path / "reads"
    for command in (f"logfile {log}", "trace-event sdcard_read_block on"):
        device.board.qmp("human-monitor-command", **{"command-line": command})
    assert device.restart() == "hold"
    image = tiny_image(2)
    device.upload(image)
    # The RPMB's frames show as reads at 0, as the partition table's would.
    reads = [int(at, 16) for at in re.findall(r"addr (0x\w+)", log.read_text())]
    # Nor does the trace name the boot partition, whose firmware U-Boot measures.
    flashed = layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET
    fit = device.read(flashed - LAB_USER_AREA, layout.BOOT_PARTITION_SIZE)
    fit = fit[: fdt.total_size(fit)]
    measured = device.board.agent.wait()["firmware"]["sha256"]
    assert measured == hashlib.sha256(fit).hexdigest()
    start = SLOTS["b"].offset
    assert [at for at in reads if at] == [
        flashed,
        *range(flashed, flashed + len(fit), 512),
        *range(start, start + len(image), 512),
    ]

    assert [device.after("boot"), device.after("confirm")] == [2, 2]
    assert device.summary() == ("failed", "confirmed", 2, "confirmed")


# With a store, the record vouches for a slot's signature.
@pytest.mark.parametrize("device", [NO_STORE], ids=["no store"], indirect=True)
def test_each_boot_checks_the_signature_and_the_board(device, reflash):
    ours, other = (
        releases.public_key(name) for name in (releases.OURS, releases.OTHER)
    )
    assert device.start() == 1
    for trust, code, reason in (
        (Trust((other,)), "slot_damaged", "does not have its key"),
        (Trust((ours,), "another"), "slot_damaged", "and this is another"),
        (None, "no_key", "has no public key"),
    ):
        reflash(trust)
        assert device.start() == "hold"
        assert device.summary()[-1] == code
        assert reason in device.reason()


def test_any_one_of_the_keys_will_do(device, reflash, tmp_path):
    spare = rsa.generate_private_key(public_exponent=65537, key_size=4096)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    file = tmp_path / "spare.key"
    file.write_bytes(spare.private_bytes(*pem, serialization.NoEncryption()))
    ours = releases.public_key()
    reflash(Trust((ours, spare.public_key())))
    assert device.start() == 1
    assert device.try_out(handmade(key=file)) == 2


def test_a_failure_in_bootm_holds_or_falls_back(device):
    # U-Boot cannot add the carve-out to this.
    tree = device_tree(more="reserved-memory { #address-cells = <3>; };")
    device.put("a", handmade(tree=tree))
    assert device.start() == "hold"
    assert (
        device.reason() == "slot A: its fdt has a node that cannot be changed for CNA"
    )

    device.upload(tiny_image(3))
    assert [device.after("boot"), device.after("confirm")] == [3, 3]
    newer = ("security-version = <2>", "security-version = <4>")
    assert device.try_out(handmade(newer, tree=tree)) == 3
    assert "=> " not in device.board.console.text()


def test_a_slot_that_is_not_written_is_not_recorded(device):
    device.start()
    device.install(tiny_image(2))
    device.after("recover")
    for switch, reason in (("fail-writes", "written"), ("drop-writes", "read back")):
        device.board.set_switch("/machine/emmc", switch, True)
        assert device.offer(tiny_image(3)) == "holding"
        assert device.summary() == ("confirmed", "empty", 1, "storage_failed")
        assert reason in device.reason()
        assert read_record(device.board.emmc).slots["b"].state == "empty"
        device.board.set_switch("/machine/emmc", switch, False)
    assert device.after("boot") == 1


@pytest.mark.parametrize("settings", [{}, DEVELOPMENT], ids=["fused", "development"])
def test_temporary_write_protection_is_lifted(new_board, settings):
    device = Device(new_board, settings=settings)
    every_group = b"\1" * (1 << 16)
    protection = b"eMMC user WP v1\0" + bytes([0, TMP_WRITE_PROTECT]) + every_group
    device.board.emmc.with_name("emmc.img.user_wp").write_bytes(protection)
    assert device.start() == 1
    assert device.try_out(tiny_image(2)) == 2


def test_a_card_that_linux_could_reset_is_reported(device):
    lasting.ext_csd_file(device.board.emmc).unlink()
    assert device.start() == 1
    assert device.update()["boot_protected"] is False


def test_no_linux_boots_without_a_working_rpmb(device):
    device.start()
    for switch in ("fail-writes", "drop-writes"):
        device.board.set_switch("/machine/rpmb", switch, True)
        since = device.board.console.mark()
        assert device.restart() == "hold"
        assert "holding: the record cannot be used" in device.board.console.text(since)
        device.board.set_switch("/machine/rpmb", switch, False)
        assert device.start() == 1


@pytest.mark.long
def test_a_hold_becomes_reachable_once_the_rpmb_works_again(device):
    device.start()
    device.board.set_switch("/machine/rpmb", "fail-writes", True)
    assert device.after("recover") == "hold"
    device.board.set_switch("/machine/rpmb", "fail-writes", False)
    device.expect(r"CNA: boot count \d+")
    assert device.outcome() == "hold"
    assert device.update()["hold_reason"] == "requested"


@pytest.mark.parametrize("fault", ["misreads", "failed-reads"])
@pytest.mark.parametrize("offset", [0, SLOTS["a"].offset], ids=["rpmb", "slot"])
@pytest.mark.long
def test_two_bad_reads_cost_nothing(device, offset, fault):
    device.start()
    device.board.set_switch("/machine/emmc", "misread-sector", offset // 512)
    device.board.set_switch("/machine/emmc", fault, 2)
    assert device.restart() == 1
    assert device.board.get_switch("/machine/emmc", fault) == 0
    assert device.summary() == ("confirmed", "empty", 1, None)


@pytest.mark.long
def test_a_slot_that_cannot_be_read_holds_and_is_tried_at_the_next_boot(device):
    device.start()
    device.board.set_switch("/machine/emmc", "misread-sector", SLOTS["a"].offset // 512)
    device.board.set_switch("/machine/emmc", "failed-reads", 4)
    assert device.restart() == "hold"
    assert device.reason() == "slot A: it cannot be read"
    assert device.board.get_switch("/machine/emmc", "failed-reads") == 1

    assert device.after("boot") == 1
    assert device.summary()[0] == "confirmed"


def test_no_linux_boots_before_its_trial_is_recorded(new_board):
    device = Device(new_board, settings=DEVELOPMENT)
    device.start()
    device.install(tiny_image(2))
    # The boot count's write is not read back, and the record's is.
    device.board.set_switch("/machine/emmc", "drop-writes", True)
    assert device.after("boot") == "hold"
    assert "the record cannot be written" in device.board.console.text()


def test_a_later_version_of_the_record_is_left_alone(device):
    device.start()
    device.board.power_off()
    file = lasting.rpmb_file(device.board.emmc)
    stored = file.read_bytes()
    start = stored.index(record.FORMAT)
    later = with_bytes(stored[start : start + record.SIZE - 4], 16, b"\2")
    later += zlib.crc32(later).to_bytes(4, "little")
    file.write_bytes(with_bytes(stored, start + 2 * record.SIZE, later))

    assert device.start() == "hold"
    assert device.offer(tiny_image(2)) == "holding"
    assert device.summary() == ("empty", "empty", 0, "record_failed")
    assert "a later boot loader wrote it" in device.reason()
    assert set(device.written()) == {"rpmb 0 1"}


def test_the_development_key_keeps_the_record_in_sectors(new_board):
    device = Device(new_board, settings=DEVELOPMENT)
    emmc = device.board.emmc
    device.start()
    device.try_out(tiny_image(2))
    assert device.after("confirm") == 2
    kept = read_record(emmc, development_key=True)
    assert (kept.sequence, kept.minimum_version) == (4, 2)
    assert not lasting.rpmb_file(emmc).exists()

    # Tearing the confirmation leaves the copy before it: a trial that has started.
    # This tear hits the version, which must not pass for a later one.
    first, second = (offset + 16 for offset in record.SECTOR_OFFSETS)
    device.overwrite(second, b"torn")
    assert device.start() == 1
    assert device.summary() == ("confirmed", "failed", 1, "not_confirmed")

    for offset in (first, second):
        device.overwrite(offset, b"lost")
    assert device.start() == "hold"
    assert "both of its copies are damaged" in device.reason()

    # Noise over the record and the boot count starts both afresh.
    device.overwrite(8 * MIB - len(NOISE), NOISE)
    assert device.start() == 1
    assert device.summary() == ("confirmed", "empty", 1, None)


def key_traces(memory):
    """Half of the key is enough to find it, and HMAC's padded keys count too."""
    half = hmac.digest(provisioning.ROOT_SECRET, b"cna rpmb key v1", "sha256")[:16]
    return sum(
        memory.count(bytes(byte ^ pad for byte in half)) for pad in (0, 0x36, 0x5C)
    )


def test_linux_finds_no_key_in_ram_even_if_a_holds_ram_survives(new_board, tmp_path):
    device = Device(new_board)
    device.start()
    device.install(tiny_image(2))
    hold_area = STAGING - U_BOOT_ROOM
    left = peek(device.board, hold_area, U_BOOT_ROOM)
    assert key_traces(left)
    device.board.power_off()

    # The emulator scrambles RAM at each reset, so the hold's is put back.
    (tmp_path / "ram").write_bytes(left)
    loader = f"loader,file={tmp_path / 'ram'},addr={hold_area:#x},force-raw=on"
    device = Device(
        lambda qemu_args, **more: new_board(
            qemu_args=[*qemu_args, "-device", loader], **more
        )
    )
    assert device.start() == 1
    board = device.board
    assert peek(board, hold_area, MIB) == left[:MIB]
    for address in (DRAM, hold_area, board.config.secure_base - U_BOOT_ROOM):
        assert key_traces(peek(board, address, U_BOOT_ROOM)) == 0
