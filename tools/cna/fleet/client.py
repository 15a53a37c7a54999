# SPDX-License-Identifier: BSD-3-Clause
"""One request to one agent. It uses no proxy and follows no redirect."""

import contextlib
import http.client
import json
import socket
import ssl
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


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: Document | None = None

    @property
    def changes_the_device(self) -> bool:
        return self.method != "GET"


def ask(
    device: Device, request: Request, tls: ssl.SSLContext, seconds: float
) -> Document:
    """The answer's JSON, or a Failure, within `seconds`."""
    deadline = Deadline(seconds)
    try:
        connection = connect(device, tls, deadline)
    except OSError as error:
        raise explain(error, device) from error
    try:
        with connection:
            return _document(*_exchange(connection, device, request, deadline))
    except Failure as failure:
        failure.may_have_acted = request.changes_the_device and not _refused(failure)
        raise


def bad_answer(reason: object) -> Failure:
    return Failure(Kind.BAD_ANSWER, f"its answer is not understood: {reason}")


def _refused(failure: Failure) -> bool:
    """A 5xx is no refusal: the change may hold, though not across a reset."""
    if failure.http_status:
        return failure.http_status < 500
    return failure.kind == Kind.CERTIFICATE_REFUSED


def _exchange(
    connection: ssl.SSLSocket, device: Device, request: Request, deadline: Deadline
) -> tuple[int, bytes]:
    try:
        connection.settimeout(deadline.remaining())
        # A peer that hangs up early has often said why, in an alert or an answer.
        with contextlib.suppress(ConnectionError, ssl.SSLEOFError):
            connection.sendall(_encode(device, request))
        stream = cast(socket.socket, AnswerStream(connection, deadline))
        with http.client.HTTPResponse(stream, method=request.method) as answer:
            answer.begin()
            if (answer.length or 0) > MAX_ANSWER_BYTES:
                raise too_large()
            body = answer.read(MAX_ANSWER_BYTES)
            if answer.length:
                raise bad_answer("it was cut short")
            return answer.status, body
    except OSError as error:
        raise explain(error, device) from error
    except (http.client.HTTPException, ValueError) as error:
        raise bad_answer("it is not valid HTTP") from error


def _encode(device: Device, request: Request) -> bytes:
    head = [
        f"{request.method} {request.path} HTTP/1.1",
        f"Host: {device.authority}",
        f"User-Agent: cna/{__version__}",
        "Connection: close",
    ]
    body = ""
    if request.body is not None:
        body = json.dumps(request.body, separators=(",", ":"))
        head.append("Content-Type: application/json")
    if request.changes_the_device:
        head.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*head, "", body]).encode("ascii")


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
