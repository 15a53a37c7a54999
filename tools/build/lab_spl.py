# SPDX-License-Identifier: BSD-3-Clause
"""Build what a lab board with the real SPL needs, ahead of the tests."""

from build import binaries, lab_hab, lab_vendor, uboot
from build.image.hardware import Firmware

if __name__ == "__main__":
    with lab_vendor.vendor_files() as vendor:
        for hab in (False, True):
            print(uboot.build_spl(vendor.timing_files, ranks=Firmware.ranks, hab=hab))
    binaries.cst()
    lab_hab.keys()
