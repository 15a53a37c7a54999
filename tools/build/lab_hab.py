# SPDX-License-Identifier: BSD-3-Clause
"""Throw-away HAB keys for emulated parts, kept unprotected in the cache."""

from build.cache import cached
from build.image import hab_keys
from build.image.hab_keys import PASSPHRASE, TABLE, HabKeys
from build.step import Step

OURS, OTHER = "lab-hab-keys", "lab-other-hab-keys"


def keys(name: str = OURS) -> HabKeys:
    return hab_keys.load(cached(name, [], _produce))


def _produce(step: Step) -> None:
    def issue(name: str, *issuer: str) -> None:
        command = ["openssl", "req", "-x509", "-config", "/dev/null", "-nodes"]
        command += ["-newkey", "rsa:2048", "-days", "7300", "-subj", f"/CN={name}"]
        command += [
            "-addext",
            f"basicConstraints=critical,CA:{str(not issuer).lower()}",
        ]
        command += ["-keyout", f"keys/{name}_key.pem", "-out", f"crts/{name}_crt.pem"]
        step.run([*command, *issuer])

    for folder in ("crts", "keys"):
        (step.out / folder).mkdir()
    (step.out / PASSPHRASE).write_text("unused\nunused\n")
    issue("SRK1")
    for name in ("CSF1_1", "IMG1_1"):
        issue(name, "-CA", "crts/SRK1_crt.pem", "-CAkey", "keys/SRK1_key.pem")
    table = ["-t", TABLE, "-e", "crts/fuses.bin", "-c", "crts/SRK1_crt.pem"]
    step.run(["srktool", "-h", "4", "-d", "sha256", *table])
