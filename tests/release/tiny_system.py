# SPDX-License-Identifier: BSD-3-Clause
"""A signed image of the release's making, whose kernel only prints its version."""

PRINTS = "tiny system {}"


def tiny_image(release, folder, version, key):
    (folder / "tiny.dts").write_text(
        "/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; chosen {}; };"
    )
    source = release.root / "tests/updates/tiny_system.S"
    for command in (
        ["aarch64-linux-gnu-gcc", "-c", "-DCONDUCT=idles", source],
        ["aarch64-linux-gnu-objcopy", "-Obinary", "tiny_system.o", "Image"],
        ["dtc", "-o", "tiny.dtb", "tiny.dts"],
    ):
        release.run(*command, cwd=folder)
    with (folder / "Image").open("a") as kernel:
        kernel.write(PRINTS.format(version) + "\n\0")
    image = folder / f"{version}.fit"
    release.cna(
        *("image", "build", "--kernel=Image", "--dtb=tiny.dtb", "-o", image),
        *(f"--key={key}", f"--security-version={version}"),
        cwd=folder,
    )
    return image
