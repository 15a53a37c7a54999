# SPDX-License-Identifier: BSD-3-Clause
"""What was written against the release, or stored by it, must work today.

Every expectation and stored file here comes from the release's own sources.
"""

import pytest
from source_trees import unpack_release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def site(release, tmp_path_factory):
    """An operator's folder, made with the release's `cna`."""
    folder = tmp_path_factory.mktemp("site")
    for command in (
        "ca create ca --encrypt",
        "ca operator alice --encrypt",
        "ca device gw-1 --address 192.0.2.2 --address 127.0.0.1",
        "image key signing --bits 2048 --encrypt",
    ):
        release.cna(*command.split(), cwd=folder)
    (folder / "site.rules").write_text(release.example("cna-command.md", "pf"))
    config = (release.root / "cna.toml").read_text()
    for old, new in {
        "secure_mib = 4": "secure_mib = 8",
        "# operator_ca": "operator_ca",
        '# certificate = "devices/gateway-1.pem"': 'certificate = "gw-1.pem"',
        "# public_key": "public_key",
    }.items():
        config = config.replace(old, new)
    (folder / "gw-1.toml").write_text(config)
    return folder
