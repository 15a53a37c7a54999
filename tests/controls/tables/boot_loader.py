# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot's guards. Each control builds it, and boots a board."""

from control import DROP, FALSE, TRUE, Control

REFUSED = "tests/updates/test_boot_loader_refusals.py::test_refused"
BOOT = "tests/updates/test_boot_loader.py::test_"
LINUX_CANNOT = (
    "tests/updates/test_boot_protection.py::TestWithUpdates::test_linux_cannot"
)

CONTROLS = [
    Control(
        "T33",
        "slot-digest",
        TRUE,
        f"{BOOT}a_slot_with_another_signed_image_falls_back_to_the_spare",
    ),
    Control("T34", "image-signature", TRUE, f"{REFUSED}[version]"),
    Control("T34", "image-hashes", FALSE, f"{REFUSED}[kernel]"),
    Control("T34", "minimum-version", FALSE, f"{REFUSED}[older]"),
    Control(
        "T35",
        "rpmb-key-wiped",
        DROP,
        f"{BOOT}linux_finds_no_key_in_ram_even_if_a_holds_ram_survives",
    ),
    Control("T36", "boot-partitions-protected", DROP, f"{LINUX_CANNOT}[overwrite]"),
    Control(
        "T37",
        "slots-stay-writable",
        DROP,
        f"{LINUX_CANNOT}_write_protect_against_an_update",
    ),
]
