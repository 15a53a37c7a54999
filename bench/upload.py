# SPDX-License-Identifier: BSD-3-Clause
"""A signed image into a holding board, timed by the agent's own clock."""

import http.client
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from bench import peer
from bench.agent import lab_of
from bench.lab_rig import cpu_figures
from bench.rig import TIMEOUT, Figures, Measurement, Rig
from build import releases
from cna.fit import Linux
from lab.agent import Agent, parse_metrics
from lab.errors import LabError, Refused, Timeout

MIB = 32

_UPTIME = "cna_uptime_seconds"
_SERVICE_CPU = "cna_service_cpu_seconds_total"
_POLL_SECONDS = 0.1
# The part of the upload, from its start, in which stays in EL3 are measured.
_METERED_SECONDS = 1.0


def measure(rig: Rig) -> Measurement:
    board = lab_of(rig).board
    image = padded_release(board.system, MIB << 20)
    _enter_hold(board.agent)
    connection = http.client.HTTPSConnection(
        *board.agent.address, timeout=TIMEOUT, context=board.agent.tls_context()
    )
    with closing(connection):
        connection.connect()
        peer.start(board, peer.Plan(0, _METERED_SECONDS, 0), wait_for_board=False)
        before = _metrics(connection)
        _ask(connection, "PUT", "/v1/image", 202, image)
        after = _metrics(connection)
        readings = (_metrics(connection) for _ in _polls("the installation"))
        last = next(each for each in readings if not _is_in(each, "installing"))
    if not _is_in(last, "installed"):
        result = board.agent.call("GET", "/v1/update")["last_result"]
        raise LabError(f"the image was not installed: {result}")
    stays = cpu_figures(peer.finish(board), _METERED_SECONDS)
    figures = timings(len(image), before, after, last)
    return Measurement(figures | {"el3_longest_us": stays["el3_longest_us"]})


def timings(size: int, before: Figures, after: Figures, installed: Figures) -> Figures:
    """From the metrics before the first byte, after the 202, and at the end."""
    return {
        "upload_bytes": size,
        "upload_seconds": after[_UPTIME] - before[_UPTIME],
        "upload_cpu_seconds": after[_SERVICE_CPU] - before[_SERVICE_CPU],
        "install_seconds": installed[_UPTIME] - after[_UPTIME],
    }


def padded_release(linux: Linux, size: int) -> bytes:
    """It would still boot: Linux skips the zeros that follow its initramfs."""
    release = releases.release(releases.FACTORY_VERSION + 1)
    missing = size - len(releases.image(linux, release))
    with tempfile.TemporaryDirectory(prefix="cna-") as folder:
        padded = Path(folder, "initramfs")
        archive = linux.initramfs.read_bytes() if linux.initramfs else b""
        padded.write_bytes(archive + bytes(max(missing, 0)))
        return releases.image(replace(linux, initramfs=padded), release)


def _enter_hold(agent: Agent) -> None:
    agent.wait(TIMEOUT)
    agent.call("POST", "/v1/recover")
    for _ in _polls("the hold"):
        with suppress(Refused):
            if agent.wait(TIMEOUT)["update"]["state"] == "hold":
                return


def _polls(what: str) -> Iterator[None]:
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        yield
        time.sleep(_POLL_SECONDS)
    raise Timeout(f"waited {TIMEOUT:.0f} s for {what}")


def _is_in(metrics: Figures, state: str) -> bool:
    return metrics[f'cna_update_state{{state="{state}"}}'] == 1


def _metrics(connection: http.client.HTTPConnection) -> Figures:
    return parse_metrics(_ask(connection, "GET", "/metrics", 200))


def _ask(
    connection: http.client.HTTPConnection,
    method: str,
    path: str,
    expected: int,
    body: bytes | None = None,
) -> bytes:
    connection.request(method, path, body)
    answer = connection.getresponse()
    text = answer.read()
    if answer.status != expected:
        raise LabError(f"the agent answered {answer.status} to {path}: {text!r}")
    return text
