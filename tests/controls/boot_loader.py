# SPDX-License-Identifier: BSD-3-Clause
"""Each guard of U-Boot's verified boot, left out."""

from control import Control

BOARD = "boot/u-boot/board/boundary/nitrogen8m"


def refusal(name, file, old, new, image):
    test = f"tests/updates/test_boot_loader_refusals.py::test_refused[{image}]"
    return Control(f"u-boot-{name}", f"{BOARD}/{file}", old, new, test)


def decision(name, file, old, new, test):
    test = f"tests/updates/test_boot_loader.py::test_{test}"
    return Control(f"u-boot-{name}", f"{BOARD}/{file}", old, new, test)


CHECK, IMAGES = "fit_check.c", "fit_images.c"
MINIMUM = "the_minimum_rises_only_with_the_confirmation"
SPARE = "a_slot_with_another_signed_image_falls_back_to_the_spare"
TRUST = "each_boot_checks_the_signature_and_the_board"
UNWRITTEN = "a_slot_that_is_not_written_is_not_recorded"
KEY = "linux_finds_no_key_in_ram_even_if_a_holds_ram_survives"
LIFTED = "temporary_write_protection_is_lifted"

CONTROLS = [
    refusal("any-signature", CHECK, "!fit_config_verify(fit, conf)", "1", "version"),
    refusal("any-board", CHECK, "strcmp(board, fit_board_name())", "0", "other-board"),
    refusal("any-version", CHECK, "*version < minimum", "0", "older"),
    refusal("any-format", CHECK, "format != FORMAT_VERSION", "0", "later-format"),
    refusal("trailing-bytes", CHECK, "total < size", "0", "trailing-bytes"),
    refusal("any-tree", CHECK, "tags < MAX_TAGS", "1", "too-many-nodes"),
    refusal(
        "any-strings",
        CHECK,
        "!hashed_strings_exist(fit, node)",
        "0",
        "strings-past-the-end",
    ),
    refusal("any-data", IMAGES, "!fit_image_verify(fit, image.node)", "0", "kernel"),
    refusal(
        "external-data",
        IMAGES,
        "has(fit, node, FIT_DATA_POSITION_PROP)",
        "0",
        "external-data",
    ),
    refusal("weak-hash", IMAGES, 'strcmp(algo, "sha256")', "0", "weak-hash"),
    refusal(
        "kernel-anywhere",
        IMAGES,
        "load > KERNEL_AREA_END",
        "0",
        "kernel-in-secure-memory",
    ),
    refusal(
        "kernel-any-size",
        IMAGES,
        "size > KERNEL_AREA_END - load",
        "0",
        "kernel-too-long",
    ),
    refusal(
        "fdt-anywhere", IMAGES, "has(fit, node, FIT_LOAD_PROP)", "0", "fdt-address"
    ),
    refusal("any-architecture", IMAGES, "arch != IH_ARCH_ARM64", "0", "32-bit"),
    refusal("any-cells", IMAGES, "cells == 1 || cells == 2", "1", "odd-cells"),
    refusal("loadables", IMAGES, "!is_known_property(name)", "0", "loadables"),
    decision("no-key-needed", CHECK, "!has_required_key(NULL)", "0", TRUST),
    decision(
        "checks-only-at-install",
        "update_boot.c",
        "return slot_read(slot, image, why) &&",
        "return slot_read(slot, image, why) ||",
        TRUST,
    ),
    decision(
        "any-digest",
        "update_slot.c",
        "memcmp(found.sha256, image->sha256, sizeof(found.sha256))",
        "0",
        SPARE,
    ),
    decision(
        "no-read-back", "update_slot.c", "!slot_read(slot, image, why)", "0", UNWRITTEN
    ),
    decision(
        "idle-slot-stays", "update_hold.c", "record_empty(record, slot);", "", UNWRITTEN
    ),
    decision(
        "minimum-stays", "record.c", "\traise_minimum(record, slot);\n", "", MINIMUM
    ),
    decision(
        "factory-sets-no-minimum",
        "record.c",
        "raise_minimum(record, FACTORY_SLOT);",
        "",
        "the_first_boot_binds_the_factorys_system",
    ),
    decision(
        "factory-for-ever",
        "record.c",
        "fail_slot(record, FACTORY_SLOT);",
        ";",
        "no_system_is_the_factorys_once_linux_has_run",
    ),
    decision(
        "trial-for-ever",
        "record.c",
        "record->trial_started = true;",
        "",
        "a_trial_gets_one_boot",
    ),
    decision("silent-fallback", "update_boot.c", "boot->fell_back = true;", "", SPARE),
    decision(
        "unrecorded-boot",
        "record_store.c",
        "memcmp(&copy, &stored, sizeof(copy))",
        "0",
        "no_linux_boots_before_its_trial_is_recorded",
    ),
    decision(
        "boots-without-a-count",
        "record_store.c",
        "store_failure = reason;",
        "",
        "no_linux_boots_without_a_working_rpmb",
    ),
    decision(
        "any-record-version",
        "record_store.c",
        "copy.version > VERSION",
        "0",
        "a_later_version_of_the_record_is_left_alone",
    ),
    decision(
        "torn-record",
        "record_store.c",
        "copy.crc == checksum(&copy)",
        "1",
        "the_development_key_keeps_the_record_in_sectors",
    ),
    *(
        decision(
            f"no-retry-{what}",
            "emmc.c",
            "attempt >= EMMC_ATTEMPTS",
            "attempt",
            f"two_bad_reads_cost_nothing[{what}]",
        )
        for what in ("rpmb-misreads", "slot-misreads", "slot-failed-reads")
    ),
    decision("hold-keeps-key", "late_init.c", "wipe_hold(hold_top);", ";", KEY),
    decision("boot-keeps-key", "wipe.c", "rpmb_close();", "", KEY),
    decision(
        "card-stays-protected",
        "late_init.c",
        "emmc_unprotect_card();",
        "",
        f"{LIFTED}[fused]",
    ),
    decision(
        "slot-stays-protected",
        "update_slot.c",
        "emmc_unprotect_sectors(SLOT_SECTOR(slot), count);",
        "",
        f"{LIFTED}[fused]",
    ),
    decision(
        "claims-protection",
        "late_init.c",
        "report.flags |= CNA_REPORT_UNPROTECTED;",
        ";",
        "a_card_that_linux_could_reset_is_reported",
    ),
    Control(
        name="u-boot-protects-nothing",
        file=f"{BOARD}/late_init.c",
        old="!emmc_protect_boot()",
        new="0",
        test="tests/updates/test_boot_protection.py"
        "::TestWithUpdates::test_linux_cannot[overwrite]",
    ),
]
