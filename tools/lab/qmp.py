# SPDX-License-Identifier: BSD-3-Clause
"""qemu.qmp for callers that block, on a socket that is already connected."""

import asyncio
import socket
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from qemu.qmp import ExecuteError, QMPClient, QMPError

from lab.errors import BoardDied, LabError, Timeout

_TIMEOUT = 60.0


class Qmp:
    def __init__(
        self, connection: socket.socket, explain: Callable[[OSError], BoardDied]
    ) -> None:
        self._explain = explain
        self._client = QMPClient()
        # Not the caller's thread, where the loop would swallow a signal's exception.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        try:
            self._call("its monitor", self._client.connect(connection))
        except BaseException:
            self.close()
            raise

    def execute(self, command: str, arguments: dict[str, Any]) -> Any:
        if self._loop.is_closed():
            raise BoardDied("the board is off")
        request = self._client.execute(command, arguments)
        return self._call(f"{command} {arguments}", request)

    def close(self) -> None:
        if self._loop.is_closed():
            return
        # This repeats whatever ended the connection.
        with suppress(EOFError, OSError, QMPError):
            self._wait(self._client.disconnect())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _call(self, what: str, request: Coroutine[Any, Any, Any]) -> Any:
        try:
            return self._wait(request)
        except TimeoutError:
            raise Timeout(f"QEMU did not answer {what}") from None
        except ExecuteError as error:
            raise LabError(f"QEMU refused {what}: {error}") from None
        except QMPError as error:
            raise self._explain(ConnectionResetError(error)) from None

    def _wait(self, request: Coroutine[Any, Any, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(request, self._loop).result(_TIMEOUT)
