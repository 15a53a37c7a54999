# SPDX-License-Identifier: BSD-3-Clause
"""Requests to one agent. They use no proxy and follow no redirect."""

import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from cna import __version__, documents
from cna.documents import Document
from cna.fleet.connection import (
    MAX_ANSWER_BYTES,
    AnswerStream,
    Deadline,
    connect,
    too_large,
)
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind, explain
from cna.output import printable

CHUNK_BYTES = 64 << 10


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: Document | None = None

    @property
    def changes_the_device(self) -> bool:
        return self.method != "GET"


class Session:
    """One connection, never reopened, so all that it reaches is one boot."""

    def __init__(self, device: Device, tls: ssl.SSLContext, deadline: Deadline) -> None:
        self._device = device
        try:
            self._connection = connect(device, tls, deadline)
        except OSError as error:
            raise explain(error, device) from error

    def close(self) -> None:
        self._connection.close()

    def peer_certificate(self) -> bytes:
        """As DER."""
        return self._connection.getpeercert(binary_form=True) or b""

    def ask(self, request: Request, deadline: Deadline, last: bool = False) -> Document:
        headers = ["Connection: close"] if last else []
        body = b""
        if request.body is not None:
            body = json.dumps(request.body, separators=(",", ":")).encode("ascii")
            headers.append("Content-Type: application/json")
        if request.changes_the_device:
            headers.append(f"Content-Length: {len(body)}")
        with self._explained(request):
            self._send(self._head(request, headers) + body, deadline)
            return self._answer(request, deadline)

    def upload(
        self,
        path: str,
        data: bytes,
        sha256: str,
        first: int,
        seconds: float,
        on_progress: Callable[[int], None],
    ) -> Document:
        """PUT `data` from byte `first` on. It may stall for `seconds` at a time."""
        request, size = Request("PUT", path), len(data)
        headers = [
            "Content-Type: application/octet-stream",
            f"Content-Length: {size - first}",
            f"CNA-SHA256: {sha256}",
        ]
        if first:
            headers.append(f"Content-Range: bytes {first}-{size - 1}/{size}")
        with self._explained(request):
            self._send(self._head(request, headers), Deadline(seconds))
            for start in range(first, size, CHUNK_BYTES):
                chunk = data[start : start + CHUNK_BYTES]
                if not self._send(chunk, Deadline(seconds)):
                    break
                on_progress(start + len(chunk))
            return self._answer(request, Deadline(seconds))

    def _head(self, request: Request, headers: Sequence[str]) -> bytes:
        lines = [
            f"{request.method} {request.path} HTTP/1.1",
            f"Host: {self._device.authority}",
            f"User-Agent: cna/{__version__}",
            *headers,
        ]
        return "\r\n".join([*lines, "", ""]).encode("ascii")

    def _send(self, data: bytes, deadline: Deadline) -> bool:
        """A peer that hangs up early has often said why, in an alert or an answer."""
        self._connection.settimeout(deadline.remaining())
        try:
            self._connection.sendall(data)
        except (ConnectionError, ssl.SSLEOFError):
            return False
        return True

    def _answer(self, request: Request, deadline: Deadline) -> Document:
        stream = cast(socket.socket, AnswerStream(self._connection, deadline))
        with http.client.HTTPResponse(stream, method=request.method) as answer:
            answer.begin()
            if (answer.length or 0) > MAX_ANSWER_BYTES:
                raise too_large()
            body = answer.read(MAX_ANSWER_BYTES)
            if answer.length:
                raise bad_answer("it was cut short")
            return _document(answer.status, body)

    @contextlib.contextmanager
    def _explained(self, request: Request) -> Iterator[None]:
        try:
            try:
                yield
            except OSError as error:
                raise explain(error, self._device) from error
            except (http.client.HTTPException, ValueError) as error:
                raise bad_answer("it is not valid HTTP") from error
        except Failure as failure:
            if request.changes_the_device and not _refused(failure):
                failure.may_have_acted = True
            raise


def ask(
    device: Device, request: Request, tls: ssl.SSLContext, seconds: float
) -> Document:
    """The answer's JSON, or a Failure, within `seconds`."""
    deadline = Deadline(seconds)
    with contextlib.closing(Session(device, tls, deadline)) as session:
        return session.ask(request, deadline, last=True)


def bad_answer(reason: object) -> Failure:
    return Failure(Kind.BAD_ANSWER, f"its answer is not understood: {reason}")


def _refused(failure: Failure) -> bool:
    """A 5xx is no refusal: the change may hold, though not across a reset."""
    if failure.http_status:
        return failure.http_status < 500
    return failure.kind == Kind.CERTIFICATE_REFUSED


def _document(status: int, body: bytes) -> Document:
    if 300 <= status < 400:
        raise bad_answer(f"it is a redirect (HTTP {status}), which no agent sends")
    if not 200 <= status < 300:
        raise Failure(Kind.REJECTED, f"HTTP {status}: {_reason(body)}", status)
    try:
        return documents.parse(body) if body else {}
    except ValueError as error:
        raise bad_answer(error) from error


def _reason(body: bytes) -> str:
    try:
        return printable(documents.required(documents.parse(body), "error", str))
    except ValueError:
        return "it gave no reason"
