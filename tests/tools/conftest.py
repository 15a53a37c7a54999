# SPDX-License-Identifier: BSD-3-Clause

import contextlib
import os
from typing import NamedTuple

import pytest
from loopback_agent import server_context
from updatable_agent import UpdatableAgent

from cna import pki
from cna.cli import main
from cna.update import link


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("CNA_CACHE", str(folder))
    return folder


@pytest.fixture
def cna(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder, without the user's credentials."""
    for name in os.environ:
        if name.startswith("CNA_") and name != "CNA_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(word) for word in arguments])
        except SystemExit as exit:
            status = exit.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def operator(cna, tmp_path, monkeypatch):
    """Puts alice's credentials in the environment. Returns the CA's folder."""
    folder = tmp_path / "ca"
    monkeypatch.setenv("CNA_CA", str(pki.create_ca(folder)))
    cert, key = pki.issue_operator(folder, "alice", tmp_path)
    monkeypatch.setenv("CNA_CERT", str(cert))
    monkeypatch.setenv("CNA_KEY", str(key))
    return folder


@pytest.fixture
def start_device(operator, tmp_path, monkeypatch):
    """Starts a device on loopback that takes updates from alice."""
    monkeypatch.setattr(link, "POLL_SECONDS", 0.001)
    tls = server_context(tmp_path / "device", operator, operator, ["127.0.0.1"])
    with contextlib.ExitStack() as cleanup:

        def start(kind=UpdatableAgent):
            device = kind(tls)
            cleanup.callback(device.stop)
            return device

        yield start
