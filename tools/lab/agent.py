# SPDX-License-Identifier: BSD-3-Clause
"""An operator of the board's agent: from Python, by `curl`, and by `cna`."""

import http.client
import json
import os
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from build.paths import CHECKOUT
from lab.errors import LabError, Refused, Timeout
from lab.provisioning import Operator
from lab.waiting import Events

DEFAULT_TIMEOUT = 60.0

# slirp repeats a lost SYN only after some seconds, so a new connection is sooner.
_FIRST_PATIENCE = 2.0
_RETRY_SECONDS = 0.1
_CNA_TIMEOUT = 90
_PROGRAM_TIMEOUT = 600


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Agent:
    """`url` is a loopback forward onto the wire. `ca`, `cert` and `key` are files."""

    def __init__(
        self, address: tuple[str, int], operator: Operator, board: Events
    ) -> None:
        self.address = address
        self.url = f"https://{address[0]}:{address[1]}"
        self.operator = operator
        self.ca, self.cert, self.key = operator.ca, operator.cert, operator.key
        self._board = board

    def description(self) -> dict[str, str]:
        """As board.json has it."""
        files = {name: str(file) for name, file in asdict(self.operator).items()}
        return {"url": self.url, **files}

    def tls_context(self) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.ca)
        context.load_cert_chain(self.cert, self.key)
        return context

    def connect(self, timeout: float = DEFAULT_TIMEOUT) -> ssl.SSLSocket:
        """A connection of the operator's, for bytes that request() would not send."""
        with socket.create_connection(self.address, timeout) as tcp:
            return self.tls_context().wrap_socket(tcp, server_hostname=self.address[0])

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Response:
        """Ask once, on a new connection. A body that is not bytes goes as JSON."""
        with self._connection(timeout) as connection:
            return _exchange(connection, method, path, body)

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The JSON of an answer that must be a success."""
        return _accepted(self.request(method, path, body)).json()

    def status(self) -> Any:
        return self.call("GET", "/v1/status")

    def metrics(self) -> dict[str, float]:
        return parse_metrics(_accepted(self.request("GET", "/metrics")).body)

    def quarantine(self, expires_in_seconds: int | None = None) -> Any:
        body: dict[str, object] = {"enabled": True}
        if expires_in_seconds is not None:
            body["expires_in_seconds"] = expires_in_seconds
        return self.call("PUT", "/v1/quarantine", body)

    def release(self) -> Any:
        return self.call("PUT", "/v1/quarantine", {"enabled": False})

    def set_rules(self, rules: Sequence[Mapping[str, object]]) -> Any:
        return self.call("PUT", "/v1/firewall", {"rules": rules})

    def clear_policy(self) -> None:
        """No rules and no quarantine."""
        with self._connection(DEFAULT_TIMEOUT) as connection:
            _accepted(_exchange(connection, "PUT", "/v1/firewall", {"rules": []}))
            _accepted(
                _exchange(connection, "PUT", "/v1/quarantine", {"enabled": False})
            )

    def wait(self, timeout: float = DEFAULT_TIMEOUT) -> Any:
        """Ask for the status until it comes, and return it."""
        deadline = time.monotonic() + timeout
        patience = _FIRST_PATIENCE
        while True:
            self._board.check()
            try:
                answer = self.request("GET", "/v1/status", timeout=patience)
                return _accepted(answer).json()
            except Timeout as error:
                patience *= 2
                failure: LabError = error
            except Refused as error:
                failure = error
            if time.monotonic() > deadline:
                raise Timeout(f"waited {timeout:g} s for the agent: {failure}")
            time.sleep(_RETRY_SECONDS)

    def wait_for_courier(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Wait until a change would be stored at once, if there is a store."""
        deadline = time.monotonic() + timeout
        while (store := self.wait(timeout)["store"])["state"] != "none":
            if store["courier"]:
                return
            if time.monotonic() > deadline:
                raise Timeout(f"waited {timeout:g} s for Linux's helper: {store}")
            time.sleep(_RETRY_SECONDS)

    def curl(
        self, path: str, *options: str, operator: Operator | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run curl, showing the operator's certificate if there is an operator."""
        command = ["curl", "--disable", "--silent", "--show-error", "--noproxy", "*"]
        command += ["--cacert", str(self.ca)]
        if operator:
            command += ["--cert", str(operator.cert), "--key", str(operator.key)]
        return _run([*command, *options, self.url + path])

    def cna(
        self, *arguments: str, timeout: int = _CNA_TIMEOUT
    ) -> subprocess.CompletedProcess[str]:
        """Run `cna ARGUMENTS` on this device, as an operator with no history."""
        with tempfile.TemporaryDirectory(prefix="cna-") as folder:
            board = Path(folder, "board.json")
            board.write_text(json.dumps({"version": 1, "agent": self.description()}))
            options = [f"--board={board}", f"--timeout={timeout}"]
            return run_cna(*arguments, *options, XDG_STATE_HOME=folder)

    @contextmanager
    def _connection(self, timeout: float) -> Iterator[http.client.HTTPSConnection]:
        connection = http.client.HTTPSConnection(
            *self.address, timeout=timeout, context=self.tls_context()
        )
        try:
            with closing(connection):
                yield connection
        except TimeoutError:
            raise Timeout(f"the agent was silent for {timeout:g} s") from None
        except (OSError, http.client.HTTPException) as error:
            raise Refused(f"the connection to the agent failed: {error!r}") from None


def parse_metrics(body: bytes) -> dict[str, float]:
    """Each sample by its name and labels, as they are written."""
    lines = body.decode().splitlines()
    samples = (line.rpartition(" ") for line in lines if line and line[0] != "#")
    return {name: float(value) for name, _, value in samples}


def run_cna(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return _run([sys.executable, "-m", "cna", *arguments], **variables)


def _exchange(
    connection: http.client.HTTPConnection, method: str, path: str, body: object
) -> Response:
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body).encode()
    connection.request(method, path, body)
    answer = connection.getresponse()
    headers = {name.lower(): value for name, value in answer.getheaders()}
    return Response(answer.status, headers, answer.read())


def _accepted(response: Response) -> Response:
    if response.status // 100 != 2:
        raise LabError(f"the agent answered {response.status}: {response.body!r}")
    return response


def _run(command: Sequence[str], **variables: str) -> subprocess.CompletedProcess[str]:
    # The user's CRL is not from the lab's CA.
    variables = {"CNA_CRL": "", **variables}
    try:
        return subprocess.run(
            command,
            env={**os.environ, "PYTHONPATH": str(CHECKOUT / "tools"), **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PROGRAM_TIMEOUT,
        )
    except subprocess.TimeoutExpired as error:
        raise Timeout(str(error)) from None
