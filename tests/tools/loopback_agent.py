# SPDX-License-Identifier: BSD-3-Clause
"""A TLS server on loopback that answers as a test tells it to."""

import contextlib
import http.client
import json
import socketserver
import ssl
import threading
from typing import NamedTuple

from cryptography.hazmat.primitives import serialization

from cna import pki
from cna.device_key import device_key

ROOT_SECRET = bytes(range(32))


class Asked(NamedTuple):
    method: str
    path: str
    body: object


def answer(document, status=200):
    body = document if isinstance(document, bytes) else json.dumps(document).encode()
    return b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body)


def write_device_key(path, root_secret=ROOT_SECRET):
    path.write_bytes(
        device_key(root_secret).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
    )
    return path


def server_context(folder, issuer, operators, names):
    """Certified by the CA in `issuer`, and obeying the one in `operators`."""
    certificate = pki.issue_device(issuer, "dev", ROOT_SECRET, names, folder / "d.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, write_device_key(folder / "d.key"))
    context.load_verify_locations(operators / "ca.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


class LoopbackAgent(socketserver.ThreadingTCPServer):
    """`reply` is bytes, or a function of the request that yields them."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, tls, reply):
        super().__init__(("127.0.0.1", 0), None)
        self.tls, self.reply = tls, reply
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.connections = 0
        self.asked = []
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, plain, _):
        self.connections += 1
        with contextlib.suppress(OSError):
            if self.tls:
                self._serve(plain)
            else:
                plain.recv(4096)
                plain.sendall(self.reply)

    def _serve(self, plain):
        tls = self.tls.wrap_socket(plain, True, do_handshake_on_connect=False)
        with tls, tls.makefile("rb") as stream:
            tls.do_handshake()
            if not (line := stream.readline()):
                return
            method, path, _ = line.decode().split()
            length = int(http.client.parse_headers(stream).get("Content-Length", 0))
            asked = Asked(method, path, json.loads(stream.read(length) or "null"))
            self.asked.append(asked)
            for part in self.reply(asked) if callable(self.reply) else [self.reply]:
                tls.sendall(part)
