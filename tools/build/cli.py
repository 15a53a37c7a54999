# SPDX-License-Identifier: BSD-3-Clause
"""What our commands share: plain errors, and a tidy end on a signal."""

import signal
import sys
from collections.abc import Callable
from types import FrameType

from build.step import BuildError
from cna.errors import CnaError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Stopped(BaseException):
    """Raised in the main thread by the first of STOP_SIGNALS."""


def _stop(number: int, frame: FrameType | None) -> None:
    # make passes on a signal that the whole process group got as well, and the
    # second must not interrupt the clean-up.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    raise Stopped


def run(name: str, main: Callable[[], None], status_if_stopped: int) -> int:
    for each in STOP_SIGNALS:
        signal.signal(each, _stop)
    try:
        main()
    except Stopped:
        return status_if_stopped
    except (BuildError, CnaError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    return 0
