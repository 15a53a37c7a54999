# SPDX-License-Identifier: BSD-3-Clause
"""What no build can tell about a project: who makes it, and its names in NVD."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    maker: str
    homepage: str
    # Its own. Single files may add others.
    licence: str
    # CPE's part:vendor:product. Advisories use former names too.
    products: tuple[str, ...] = ()


@dataclass(frozen=True)
class Copy:
    """One project's files in another's tree."""

    project: str
    # How their names start.
    place: str
    # A file of the tree that names the release, and a pattern that finds it there.
    version: tuple[str, str] | None = None


# By Debian's name, where it has one.
PROJECTS = {
    "arm-trusted-firmware": Project(
        "TrustedFirmware.org",
        "https://www.trustedfirmware.org/projects/tf-a/",
        "BSD-3-Clause",
        ("o:trustedfirmware:trusted_firmware-a", "a:arm:trusted_firmware-a"),
    ),
    "compiler-rt": Project(
        "The LLVM Project",
        "https://compiler-rt.llvm.org/",
        "Apache-2.0 WITH LLVM-exception",
    ),
    "dlmalloc": Project(
        "Doug Lea", "https://gee.cs.oswego.edu/dl/html/malloc.html", "GPL-2.0-or-later"
    ),
    "gcc": Project(
        "Free Software Foundation", "https://gcc.gnu.org/", "GPL-3.0-or-later"
    ),
    "hush": Project("BusyBox", "https://busybox.net/", "GPL-2.0-or-later"),
    "libfdt": Project(
        "The dtc authors",
        "https://git.kernel.org/pub/scm/utils/dtc/dtc.git",
        "GPL-2.0-or-later OR BSD-2-Clause",
    ),
    "libgcc": Project(
        "Free Software Foundation",
        "https://gcc.gnu.org/",
        "GPL-3.0-or-later WITH GCC-exception-3.1",
        ("a:gnu:gcc",),
    ),
    "linux": Project("The Linux authors", "https://www.kernel.org/", "GPL-2.0-only"),
    "lwip": Project(
        "The lwIP developers",
        "https://savannah.nongnu.org/projects/lwip/",
        "BSD-3-Clause",
        ("a:lwip_project:lwip",),
    ),
    "mbedtls": Project(
        "TrustedFirmware.org",
        "https://www.trustedfirmware.org/projects/mbed-tls/",
        "Apache-2.0 OR GPL-2.0-or-later",
        ("a:trustedfirmware:mbed_tls", "a:arm:mbed_tls"),
    ),
    "newlib": Project(
        "The newlib authors",
        "https://sourceware.org/newlib/",
        "BSD-3-Clause",
        ("a:newlib_project:newlib",),
    ),
    "qemu": Project("The QEMU Project", "https://www.qemu.org/", "GPL-2.0-only"),
    "u-boot": Project(
        "The U-Boot authors",
        "https://u-boot.org/",
        "GPL-2.0-or-later",
        ("a:denx:u-boot",),
    ),
    "zlib": Project(
        "Jean-loup Gailly and Mark Adler", "https://zlib.net/", "Zlib", ("a:zlib:zlib",)
    ),
}

# A copy is listed only if one of its source files is in the binary.
COPIES = {
    "arm-trusted-firmware": (
        Copy("compiler-rt", "lib/compiler-rt/"),
        Copy("libfdt", "lib/libfdt/"),
        Copy("zlib", "lib/zlib/", ("lib/zlib/zlib.h", r'ZLIB_VERSION "([\d.]+)"')),
    ),
    "u-boot": (
        Copy(
            "dlmalloc", "common/dlmalloc.c", ("include/malloc.h", r"VERSION ([\d.]+)")
        ),
        Copy("hush", "common/cli_hush.c"),
        Copy("libfdt", "scripts/dtc/libfdt/"),
        Copy("zlib", "lib/zlib/", ("lib/zlib/zlib.c", r"zlib-([\d.]+)")),
    ),
}
