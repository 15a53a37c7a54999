# SPDX-License-Identifier: BSD-3-Clause
"""The two releases that the tests make."""

import shutil

from outside_world import make

from build import pins, releases
from build.paths import CHECKOUT
from cna import __version__
from lab import provisioning

RELEASE = f"cna-{__version__}"
BL31 = "firmware/nitrogen8m/bl31.bin"
U_BOOT = "firmware/nitrogen8m/u-boot.bin"
BUILT_FROM = {
    "echo": [pins.TF_A, pins.NEWLIB, pins.U_BOOT],
    "agent": [pins.TF_A, pins.NEWLIB, pins.U_BOOT, pins.MBED_TLS, pins.LWIP],
}


def write_agent_config(folder):
    shutil.copy(provisioning.operator().ca, folder / "ca.pem")
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.2")
    shutil.copy(certificate, folder / "device.pem")
    shutil.copy(releases.public_key_file(), folder / "signing.pub")
    shutil.copy(releases.public_key_file(releases.FIRMWARE), folder / "firmware.pub")
    (folder / "agent.toml").write_text(
        (CHECKOUT / "cna.toml")
        .read_text()
        .replace("secure_mib = 4", "secure_mib = 8")
        .replace("[agent]", '[agent]\noperator_ca = "ca.pem"')
        .replace("[agent]", '[agent]\ncertificate = "device.pem"')
        .replace("# public_key =", "public_key =")
        .replace("# firmware_key =", "firmware_key =")
    )


def make_releases(checkout, **options):
    """One with each service. Returns their folders, and what make printed."""
    write_agent_config(checkout)
    agent = ["SERVICE=agent", "CONFIG=agent.toml", "OUTPUT=for agent"]
    logs = [make(checkout, "dist", *words, **options) for words in ([], agent)]
    folders = {
        "echo": checkout / "dist" / RELEASE,
        "agent": checkout / "for agent" / RELEASE,
    }
    return folders, logs
