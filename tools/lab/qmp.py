# SPDX-License-Identifier: BSD-3-Clause
"""A client for QEMU's machine protocol, on a socket that is already connected."""

import json
import socket
import threading
from collections.abc import Callable
from typing import Any

from lab.errors import BoardDied, LabError, Timeout

_TIMEOUT = 60.0


class Qmp:
    def __init__(
        self, connection: socket.socket, explain: Callable[[OSError], BoardDied]
    ) -> None:
        connection.settimeout(_TIMEOUT)
        self._socket = connection
        self._lines = connection.makefile("rb")
        self._explain = explain
        self._lock = threading.Lock()
        self.execute("qmp_capabilities", {})

    def execute(self, command: str, arguments: dict[str, Any]) -> Any:
        request = json.dumps({"execute": command, "arguments": arguments})
        try:
            with self._lock:
                self._socket.sendall(request.encode())
                reply = self._next_reply()
        except TimeoutError:
            raise Timeout(f"QEMU did not answer {command}") from None
        except OSError as error:
            raise self._explain(error) from None
        if "error" in reply:
            raise LabError(f"QEMU refused {request}: {reply['error']['desc']}")
        return reply["return"]

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def _next_reply(self) -> dict[str, Any]:
        for line in self._lines:
            message: dict[str, Any] = json.loads(line)
            if "return" in message or "error" in message:
                return message
        raise ConnectionResetError("QEMU closed its monitor")
