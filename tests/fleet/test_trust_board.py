# SPDX-License-Identifier: BSD-3-Clause
"""The trust list in the sandbox, with its stack, its C library and a real courier."""

import pytest
from operators import TRUST, pem
from rogue_driver import wait_until
from transport_pki import authority

from cna import pki
from lab import provisioning


@pytest.mark.long
def test_a_revocation_outlasts_a_power_cut(new_board, tmp_path):
    board = new_board(service="agent", settings={"agent.store": True})
    ca = provisioning.operator().ca.parent
    cert, key = map(str, pki.issue_operator(ca, "bob", tmp_path, role="operator"))
    (tmp_path / "ca.pem").write_text(pem(authority("rsa4096")))

    def as_bob():
        return board.agent.cna("status", "--cert", cert, "--key", key)

    assert as_bob().returncode == 0
    # The answer waits for the store only so long.
    for change in (["add-ca", str(tmp_path / "ca.pem")], ["revoke", "--file", cert]):
        wait_until(
            lambda change=change: board.agent.cna("trust", *change).stderr,
            lambda complaint: not complaint,
        )
    before = board.agent.call("GET", TRUST)
    assert pem(authority("rsa4096")) in before["cas"]
    assert board.agent.status()["service"]["faults"] == 0

    board.power_cycle()
    assert board.agent.call("GET", TRUST) == before
    assert "certificate revoked" in as_bob().stderr
