# SPDX-License-Identifier: BSD-3-Clause
"""Linux's addresses: changed, leased, and kept apart from the service's."""

import pytest
from everyday import linux_echo, require_service, trusted_traffic
from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import ARP, Ether

from lab.frames import BROADCAST, Endpoint, contains, is_arp, udp_to

MAC_CHANGES = 200
DHCP_SERVER_PORT = 67
DHCP_CLIENT_PORT = 68


def cycle_with_new_macs(target, count):
    with trusted_traffic(target):
        target.run(
            f"""for i in $(seq {count}); do
                ifconfig eth0 down hw ether 02:00:00:00:00:$(printf %02x $i) up || exit
            done""",
            timeout=300,
        )
    target.peer.ping(Endpoint(f"02:00:00:00:00:{count:02x}", target.linux.ip))


@pytest.mark.long
@pytest.mark.guarantee("G6")
def test_down_new_mac_and_up_hundreds_of_times(new_board, pytestconfig):
    # Four emulated cores take five times as long when the host is busy.
    board = new_board(mode=pytestconfig.getoption("mode", "cna"), cores=1)
    cycle_with_new_macs(board, MAC_CHANGES)


@pytest.mark.guarantee("G6")
@pytest.mark.core
def test_down_new_mac_and_up_on_all_cores(target):
    cycle_with_new_macs(target, 10 if "lab" in target.features else MAC_CHANGES)


def test_linux_gets_the_trusted_port_on_its_own_address(target, peer):
    with linux_echo(target, target.echo_port):
        peer.echo(target.linux, attempts=1)
        target.wait_reachable()


@pytest.mark.guarantee("G4", "G6")
def test_linux_ignores_arp_moves_and_claims_the_trusted_address(target, peer, wire):
    require_service(target)
    trusted = target.trusted
    prefix = target.segment.network.prefixlen

    def assert_service_is_found():
        assert peer.arp(trusted.ip, attempts=1) == trusted.mac
        peer.echo(attempts=1)

    target.run("echo 8 > /proc/sys/net/ipv4/conf/eth0/arp_ignore")
    assert_service_is_found()
    target.run("echo 0 > /proc/sys/net/ipv4/conf/eth0/arp_ignore")

    moved = Endpoint(target.linux.mac, target.segment.spare_ip(3))
    target.run(f"ip address flush eth0; ip address add {moved.ip}/{prefix} dev eth0")
    peer.ping(moved)
    assert_service_is_found()

    with wire.capture(is_arp) as capture:
        target.run(f"ip address add {trusted.ip}/{prefix} dev eth0")
        target.run(f"arping -U -c 1 -w 0 -I eth0 -s {trusted.ip} {trusted.ip}")
        assert_service_is_found()
        # Linux has dealt with the request above once it answers this.
        peer.ping(moved)
    messages = [Ether(frame)[ARP] for frame in capture.frames]
    assert {arp.hwsrc for arp in messages if arp.psrc == trusted.ip} == {trusted.mac}


@pytest.mark.parametrize("replies", ["unicast", "broadcast"])
def test_linux_takes_a_dhcp_lease(target, peer, wire, replies):
    leased = Endpoint(target.linux.mac, target.segment.spare_ip(3))
    to = leased if replies == "unicast" else Endpoint(BROADCAST, "255.255.255.255")

    def answer(request, kind):
        asked = Ether(request)[BOOTP]
        options = [
            ("message-type", kind),
            ("server_id", target.host.ip),
            ("lease_time", 3600),
            "end",
        ]
        wire.send(
            peer.ip(to)
            / UDP(sport=DHCP_SERVER_PORT, dport=DHCP_CLIENT_PORT)
            / BOOTP(
                op="BOOTREPLY", xid=asked.xid, chaddr=asked.chaddr, yiaddr=leased.ip
            )
            / DHCP(options=options)
        )

    prefix = target.segment.network.prefixlen
    script = f'#!/bin/sh\n[ "$1" != bound ] || ip address add "$ip/{prefix}" dev eth0\n'
    target.put("/tmp/lease", script.encode())
    target.run("chmod +x /tmp/lease && ip address flush eth0")
    message_type = b"\x35\x01"
    with wire.capture(udp_to(DHCP_SERVER_PORT)) as requests:
        client = target.start("udhcpc -i eth0 -f -q -n -s /tmp/lease")
        answer(requests.expect(contains(message_type + b"\x01")), "offer")
        answer(requests.expect(contains(message_type + b"\x03")), "ack")
        client.wait()
    assert peer.ping(leased)[IP].src == leased.ip
