# SPDX-License-Identifier: BSD-3-Clause
"""Put one request, or one job, to many devices at once."""

import ssl
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from cna.documents import Document
from cna.fleet.client import Request, ask, bad_answer
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind

# Checks an answer, raising ValueError, and puts it into words for the report.
Describe = Callable[[Document], list[str]]


@dataclass(frozen=True)
class Outcome:
    device: Device
    failure: Failure | None = None
    answer: Document = field(default_factory=dict)
    description: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Fleet:
    devices: Sequence[Device]
    tls: ssl.SSLContext
    jobs: int
    timeout: float
    # Set by Ctrl-C, for jobs that take long.
    interrupted: threading.Event = field(default_factory=threading.Event)

    def ask_all(self, request: Request, describe: Describe) -> list[Outcome]:
        return self.run_all(lambda device: self._ask(device, request, describe))

    def run_all(self, job: Callable[[Device], Outcome]) -> list[Outcome]:
        """In the devices' order. After Ctrl-C it starts no more, but still reports."""
        futures: dict[Device, Future[Outcome]] = {}
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                for device in self.devices:
                    futures[device] = pool.submit(job, device)
                wait(futures.values())
            except KeyboardInterrupt:
                pool.shutdown(wait=False, cancel_futures=True)
                self.interrupted.set()
                print("Interrupted: finishing what was started.", file=sys.stderr)
        return [_outcome(device, futures.get(device)) for device in self.devices]

    def _ask(self, device: Device, request: Request, describe: Describe) -> Outcome:
        try:
            answer = ask(device, request, self.tls, self.timeout)
        except Failure as failure:
            return Outcome(device, failure)
        try:
            return Outcome(device, None, answer, describe(answer))
        except ValueError as error:
            unexpected = bad_answer(error)
            unexpected.may_have_acted = request.changes_the_device
            return Outcome(device, unexpected)


def _outcome(device: Device, future: Future[Outcome] | None) -> Outcome:
    if future is None or future.cancelled():
        return Outcome(device, Failure(Kind.NOT_TRIED, "not tried: interrupted"))
    return future.result()
