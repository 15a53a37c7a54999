# SPDX-License-Identifier: BSD-3-Clause
"""Enrols the devices that are named or found, several at once."""

import contextlib
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from cna import durations
from cna.enrolment.contact import Admin
from cna.enrolment.discovery import Search, Sighting, State, Target
from cna.enrolment.inventory import Inventory
from cna.enrolment.issuers import Issuer
from cna.enrolment.job import Job, Result
from cna.errors import CnaError
from cna.fleet.devices import Device, parse_device
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome

ASK_SECONDS = 1.0
TICK_SECONDS = 0.05
# Anyone on the wire can answer, with any serial.
MAX_SIGHTINGS = 65536
# In the place of a device, for a failure that is no device's.
WHOLE = Device("", "", 0, "the batch")


@dataclass(frozen=True)
class Limits:
    count: int | None
    jobs: int
    wait: int  # for the next device


class Batch:
    def __init__(
        self,
        admin: Admin,
        inventory: Inventory,
        issuer: Issuer,
        limits: Limits,
        tell: Callable[[Outcome], None],
    ) -> None:
        self._admin, self._inventory, self._issuer = admin, inventory, issuer
        self._limits, self._tell = limits, tell
        self._waiting: deque[Device] = deque()
        self._running: set[Future[Result]] = set()
        self._results: list[Result] = []
        self._done = 0
        self._named: set[tuple[str, int]] = set()
        self._seen: dict[tuple[str, str], Sighting] = {}
        self._active_at = time.monotonic()

    def run(self, named: Sequence[Device], targets: Sequence[Target]) -> list[Outcome]:
        self._waiting.extend(named)
        self._named = {(device.host, device.port) for device in named}
        with ThreadPoolExecutor(self._limits.jobs) as pool:
            try:
                if targets:
                    self._search(pool, targets)
                while self._start_jobs(pool):
                    self._collect(None)
            except KeyboardInterrupt:
                self._admin.interrupted.set()
                print("Interrupted: finishing what was started.", file=sys.stderr)
                while self._running:
                    self._collect(None)
            except CnaError:
                self._admin.interrupted.set()
                raise
        outcomes = [result.outcome for result in self._results]
        outcomes.sort(key=lambda outcome: outcome.device.label)
        return [*outcomes, *self._unfit(), *self._left(), *self._shortfall(targets)]

    def _search(self, pool: ThreadPoolExecutor, targets: Sequence[Target]) -> None:
        with contextlib.closing(Search(targets)) as search:
            ask_at = 0.0
            while self._done != self._limits.count:
                now = time.monotonic()
                if self._start_jobs(pool):
                    self._active_at = now
                elif now - self._active_at >= self._limits.wait:
                    return
                if now >= ask_at:
                    search.ask(entry.serial for entry in self._inventory.unfinished())
                    ask_at = now + ASK_SECONDS
                for sighting in search.listen(TICK_SECONDS):
                    self._consider(sighting)
                self._collect(0)

    def _consider(self, sighting: Sighting) -> None:
        """Each device gets one job in a run, once it is ready for it."""
        key = (sighting.serial, sighting.mac)
        earlier = self._seen.get(key)
        if (earlier and not earlier.problem) or len(self._seen) >= MAX_SIGHTINGS:
            return
        self._seen[key] = sighting
        if not sighting.problem and (sighting.host, sighting.port) not in self._named:
            # What an earlier run began comes before --count is used up.
            if sighting.state == State.ENROLLED:
                self._waiting.appendleft(_device(sighting))
            else:
                self._waiting.append(_device(sighting))

    def _start_jobs(self, pool: ThreadPoolExecutor) -> bool:
        """Whether any is running. Together they can never exceed the count."""
        room = self._limits.jobs
        if self._limits.count:
            room = min(room, self._limits.count - self._done)
        while self._waiting and len(self._running) < room:
            job = Job(
                self._admin, self._inventory, self._issuer, self._waiting.popleft()
            )
            self._running.add(pool.submit(job.run))
        return bool(self._running)

    def _collect(self, seconds: float | None) -> None:
        for future in wait(self._running, seconds, FIRST_COMPLETED).done:
            self._running.remove(future)
            result = future.result()
            self._results.append(result)
            self._done += result.is_progress
            if result.is_progress:
                self._tell(result.outcome)

    def _unfit(self) -> list[Outcome]:
        return [
            Outcome(
                _device(each),
                Failure(Kind.WRONG_STATE, f"serial {each.serial}: {each.problem}"),
            )
            for each in self._seen.values()
            if each.problem
        ]

    def _left(self) -> list[Outcome]:
        met = {result.serial for result in self._results}
        failure = Failure(
            Kind.NOT_TRIED,
            "an earlier run left it unfinished, and this one did not meet it. "
            f"Name its address, or set its state to retired in {self._inventory.path}",
        )
        unfinished = self._inventory.unfinished()
        return [Outcome(e.device, failure) for e in unfinished if e.serial not in met]

    def _shortfall(self, targets: Sequence[Target]) -> list[Outcome]:
        count, waited = self._limits.count, durations.brief(self._limits.wait)
        if self._admin.interrupted.is_set():
            failure = Failure(
                Kind.INTERRUPTED, f"interrupted after {self._done}: run it again"
            )
        elif count and self._done < count:
            why = (
                f"no other answered within --wait, {waited}"
                if targets
                else "no other is new"
            )
            failure = Failure(Kind.GAVE_UP, f"only {self._done} of {count}: {why}")
        elif not self._results and not self._seen:
            failure = Failure(
                Kind.GAVE_UP,
                f"no new device answered within --wait, {waited}. "
                "One that is enrolled does not answer. A new one needs an address "
                "from DHCP, in this computer's subnet",
            )
        else:
            return []
        return [Outcome(WHOLE, failure)]


def _device(sighting: Sighting) -> Device:
    return parse_device(f"{sighting.host}:{sighting.port}")
