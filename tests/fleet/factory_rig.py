# SPDX-License-Identifier: BSD-3-Clause
"""New devices on the host, and the ways to them that `cna enroll` needs."""

import csv
import select
import socket
import ssl
import threading
from contextlib import ExitStack, contextmanager

from scapy.layers.inet import UDP
from scapy.layers.l2 import Ether
from transport_rig import IP, catch_up

from cna import pki
from cna.enrolment import discovery
from lab import provisioning
from lab.frames import BROADCAST, udp_to

BLANK = {"agent.certificate": b""}
SUBNET = "192.0.2.255"
ASKING_PORT = 40000
QUERY = b"CNA?\x01".ljust(64, b"\0")


def ca_folder():
    return provisioning.operator().ca.parent


def believing(cert=None, key=None):
    """An operator's TLS that takes any certificate from the device."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    usual = provisioning.operator()
    context.load_cert_chain(cert or usual.cert, key or usual.key)
    return context


def certificate_for(device, name="gw-1"):
    body = {"name": name}
    request = device.post("/v1/identity/request", body, context=believing())["request"]
    key = pki.requested_key(request.encode())
    return pki.device_certificate(
        pki.load_ca(ca_folder()), name, key, [name, IP, "127.0.0.1"]
    ).decode()


def enrol(device, name="gw-1", **settings):
    body = {"name": name, "certificate": certificate_for(device, name), **settings}
    return device.post("/v1/enrolment", body, context=believing())


def query_frame(host, query=QUERY, to=SUBNET):
    frame = host.packet(dst=to) / UDP(sport=ASKING_PORT, dport=discovery.PORT) / query
    if to.endswith(".255"):
        frame[Ether].dst = BROADCAST
    return frame


def answers_to(device, *frames):
    with device.wire.capture(udp_to(ASKING_PORT)) as capture:
        device.wire.send(*frames)
        catch_up(device)
        return [payload_of(frame) for frame in capture.frames]


def payload_of(frame):
    udp = Ether(frame)[UDP]
    return bytes(udp.payload)[: udp.len - 8]


def rows_of(inventory):
    with inventory.open(newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@contextmanager
def factory_wire(devices):
    """Yields an address for --find, and each device's own, all on loopback.

    A query is broadcast to every device. As a NAT would, it puts the port that
    leads to a device in that device's answer.
    """
    with ExitStack() as stack:
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        hosts = [device.host("192.0.2.102") for device in devices]
        ports = [stack.enter_context(device.serving()) for device in devices]
        done, askers = threading.Event(), []

        def answering(port):
            def hear(frame):
                if udp_to(ASKING_PORT)(frame):
                    data = payload_of(frame)
                    udp.sendto(data[:6] + port.to_bytes(2) + data[8:], askers[-1])

            return hear

        def relay():
            while not done.is_set():
                if select.select([udp], [], [], 0.05)[0]:
                    query, asker = udp.recvfrom(2048)
                    askers.append(asker)
                    for host in hosts:
                        host.wire.send(query_frame(host, query))

        for device, port in zip(devices, ports, strict=True):
            stack.enter_context(device.wire.listen(answering(port)))
        thread = threading.Thread(target=relay, daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        yield f"127.0.0.1:{udp.getsockname()[1]}", [f"127.0.0.1:{p}" for p in ports]
