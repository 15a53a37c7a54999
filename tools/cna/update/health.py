# SPDX-License-Identifier: BSD-3-Clause
"""Whether a system on trial deserves to be confirmed."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence

from cna.documents import Document, optional

# A frame that the monitor dropped still shows a kernel whose driver works.
FRAME_COUNTERS = (
    "traffic.linux.tx_frames",
    "traffic.linux.rx_frames",
    "refusals.tx_quarantined",
    "refusals.tx_firewalled",
)
UNFINISHED = "--check did not finish"
QUOTED_BYTES = 200
POLL_SECONDS = 0.05


def complaint_about_frames(status: Document) -> str | None:
    if any(optional(status, counter, int) for counter in FRAME_COUNTERS):
        return None
    return "Linux has moved no frame"


def complaint_of_check(
    command: Sequence[str],
    variables: Mapping[str, str],
    end: float,
    interrupted: threading.Event,
) -> str | None:
    """Run the operator's command, without a shell, until `end` at the latest."""
    with tempfile.TemporaryFile() as output:
        try:
            check = subprocess.Popen(
                command,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        except OSError as error:
            return f"--check cannot be run: {error.strerror}"
        while check.poll() is None:
            if interrupted.wait(POLL_SECONDS) or time.monotonic() >= end:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(check.pid, signal.SIGKILL)
                check.wait()
                return UNFINISHED
        if check.returncode == 0:
            return None
        output.seek(max(0, output.seek(0, os.SEEK_END) - QUOTED_BYTES))
        said = output.read(QUOTED_BYTES).decode(errors="replace").strip()
    ending = f"--check ended with status {check.returncode}"
    return f"{ending}: {said.splitlines()[-1]}" if said else ending
