# SPDX-License-Identifier: BSD-3-Clause
"""G4: Linux cannot speak as the trusted endpoint, or have its port closed."""

import socket
from collections import Counter

import pytest
from everyday import statistic
from rogue_driver import Rogue, guest_files, wait_until
from rogue_traffic import as_trusted, from_linux, tagged, whole_output
from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import IP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, LLC, SNAP, STP, Dot3, Ether

from lab.frames import BROADCAST, MIN_FRAME_BYTES, Endpoint, contains, mac_bytes

pytest_plugins = ["rogue_fixtures"]
pytestmark = pytest.mark.guarantee("G4")

VERDICTS = ("tx_identity", "tx_link_control", "tx_malformed", "tx_peer", "tx_not_own")
DOT1Q, DOT1AD = (0x8100, 0), (0x88A8, 0)


def ether(target, destination=BROADCAST, **fields):
    return Ether(src=target.linux.mac, dst=destination, **fields)


def dhcp(target, *options, **fields):
    fields.setdefault("chaddr", mac_bytes(target.linux.mac))
    return (
        ether(target)
        / IP(src="0.0.0.0", dst="255.255.255.255")
        / UDP(sport=68, dport=67)
        / BOOTP(**fields)
        / DHCP(options=[("message-type", "request"), *options, "end"])
    )


def mac_claims(target, claimed):
    return [Ether(src=claimed.mac, dst=target.host.mac, type=0x88B5) / bytes(8)]


def ip_claims(target, claimed):
    addresses = {"src": claimed.ip, "dst": target.host.ip}
    udp = UDP(sport=target.echo_port, dport=9)
    return [
        ether(target) / IP(**addresses) / udp,
        ether(target) / IP(**addresses, options=[IPOption_NOP()] * 4) / udp,
        ether(target) / IP(**addresses, proto="udp", frag=1) / bytes(8),
    ]


def arp_claims(target, claimed):
    linux, host = target.linux, target.host
    return [
        ether(target) / ARP(hwsrc=linux.mac, psrc=claimed.ip, pdst=claimed.ip),
        ether(target) / ARP(op="is-at", hwsrc=linux.mac, psrc=claimed.ip, pdst=host.ip),
        ether(target) / ARP(hwsrc=claimed.mac, psrc=linux.ip, pdst=host.ip),
    ]


def dhcp_claims(target, claimed):
    return [
        dhcp(target, chaddr=mac_bytes(claimed.mac)),
        dhcp(target, ciaddr=claimed.ip),
        dhcp(target, ("requested_addr", claimed.ip)),
        dhcp(target, ("client_id", b"\x01" + mac_bytes(claimed.mac))),
    ]


def in_snap(frame):
    outer = Dot3(src=frame.src, dst=frame.dst) / LLC() / SNAP(code=frame.type)
    return bytes(outer / bytes(frame.payload))


def in_every_wrapping(frames):
    """The first frame in every wrapping, and the others bare and tagged."""
    return [
        *(tagged(frame, *tags) for frame in frames for tags in ([], [DOT1Q])),
        tagged(frames[0], DOT1AD, DOT1Q),
        in_snap(frames[0]),
    ]


def pause_frames(target):
    pause, priority_pause = b"\x00\x01\xff\xff", b"\x01\x01\x00\xff" + b"\xff" * 16
    return [
        bytes(ether(target, "01:80:c2:00:00:01", type=0x8808) / pause),
        bytes(ether(target, "01:80:c2:00:00:01", type=0x8808) / priority_pause),
        bytes(ether(target, target.host.mac, type=0x8808) / pause),
        tagged(ether(target, target.host.mac, type=0x8808) / pause, DOT1Q),
    ]


def link_control_frames(target):
    eapol_logoff = b"\x01\x02\x00\x00"
    source = target.linux.mac
    return [
        bytes(ether(target, "01:80:c2:00:00:03", type=0x888E) / eapol_logoff),
        bytes(ether(target, target.host.mac, type=0x888E) / eapol_logoff),
        tagged(ether(target, target.host.mac, type=0x888E) / eapol_logoff, DOT1Q),
        bytes(Dot3(src=source, dst="01:80:c2:00:00:00") / LLC() / STP()),
        bytes(Dot3(src=source, dst="01:00:0c:cc:cc:cd") / LLC() / SNAP() / STP()),
        bytes(ether(target, "01:80:c2:00:00:02", type=0x8809) / b"\x01\x01"),  # LACP
        bytes(ether(target, "01:80:c2:00:00:0e", type=0x88CC) / bytes(2)),  # LLDP
    ]


def copies(frames):
    """What Rogue.send_split() puts on the wire if nothing is filtered."""
    return [
        frame.ljust(MIN_FRAME_BYTES, b"\0")
        for frame in frames
        for _ in range(len(frame) + 1)
    ]


def assert_filtered(rogue, verdict, dropped, passed):
    """However it is cut up, each frame is dropped or arrives unchanged."""
    rogue.recount()
    with whole_output(rogue) as output:
        rogue.send_split([*dropped, *passed])

    assert Counter(output) == Counter(copies(passed))
    counted = rogue.counted()
    verdicts = {name: counted[name] for name in VERDICTS if counted[name]}
    assert verdicts == {verdict: len(copies(dropped))}


@pytest.mark.parametrize(
    "claims",
    [mac_claims, ip_claims, arp_claims, dhcp_claims],
    ids=["MAC", "IP", "ARP", "DHCP"],
)
def test_trusted_identity_is_dropped_however_wrapped_and_split(rogue, target, claims):
    forged = in_every_wrapping(claims(target, target.trusted))
    honest = in_every_wrapping(claims(target, target.linux))
    assert_filtered(rogue, "tx_identity", dropped=forged, passed=honest)


def test_frames_that_could_hide_an_identity_are_dropped(rogue, target):
    address = socket.inet_aton(target.trusted.ip)
    in_two_options = b"\x32\x02" + address[:2] + b"\x32\x02" + address[2:]
    first_fragment = dhcp(target)
    first_fragment[IP].flags = "MF"
    claim = ip_claims(target, target.trusted)[0]
    hiding = [
        tagged(claim, *[DOT1Q] * 5),
        bytes(claim)[:33],
        bytes(first_fragment),
        bytes(dhcp(target, in_two_options)),
        bytes(dhcp(target, ("dhcp-option-overload", 1), file=b"\x32\x04" + address)),
    ]
    assert_filtered(rogue, "tx_malformed", dropped=hiding, passed=[from_linux(target)])


def test_pause_and_link_control_frames_are_dropped(rogue, target):
    dropped = pause_frames(target)
    if not target.config.linux.allow_link_control:
        dropped += link_control_frames(target)
    multicast = bytes(ether(target, "01:00:5e:00:00:01", type=0x88B5) / bytes(8))
    assert_filtered(rogue, "tx_link_control", dropped, passed=[multicast])


def rogue_on_own_board(new_board, settings):
    board = new_board(settings=settings, files=guest_files(), driver=False, cores=1)
    rogue = Rogue(board)
    rogue.start_mac()
    board.peer.echo(attempts=1)
    return rogue, board


def test_shared_addressing_keeps_linux_off_the_trusted_port(new_board):
    rogue, board = rogue_on_own_board(new_board, {"trusted.addressing": "shared"})

    def from_port(port):
        ip = IP(src=board.linux.ip, dst=board.host.ip)
        return in_every_wrapping([ether(board) / ip / UDP(sport=port, dport=9)])

    trusted, other = from_port(board.echo_port), from_port(board.echo_port ^ 1)
    assert_filtered(rogue, "tx_identity", dropped=trusted, passed=other)


def test_configuration_allows_link_control_but_not_pause_or_forgery(new_board):
    rogue, board = rogue_on_own_board(new_board, {"linux.allow_link_control": True})
    allowed = link_control_frames(board)
    assert_filtered(rogue, "tx_link_control", pause_frames(board), passed=allowed)
    assert_filtered(rogue, "tx_identity", [as_trusted(board)], passed=[])


@pytest.mark.parametrize(
    "addressing", ["own", pytest.param("shared", marks=pytest.mark.long)]
)
def test_strict_host_sends_only_from_its_own_addresses(new_board, addressing):
    settings = {"linux.strict_host": True, "trusted.addressing": addressing}
    rogue, board = rogue_on_own_board(new_board, settings)
    other = Endpoint("02:00:00:00:00:77", board.segment.spare_ip(20))
    udp = IP(src=board.linux.ip, dst=board.host.ip) / UDP(sport=4000, dport=9)
    probe = ARP(hwsrc=board.linux.mac, psrc="0.0.0.0", pdst=board.linux.ip)
    forged = [
        Ether(src=other.mac, dst=board.host.mac) / udp,
        *ip_claims(board, other),
        *arp_claims(board, other),
        dhcp(board, chaddr=mac_bytes(other.mac)),
        ether(board) / IPv6(src="fe80::1", dst="fe80::2") / UDP(),
    ]
    honest = [ether(board) / udp, ether(board) / probe, dhcp(board)]
    forged, honest = ([bytes(frame) for frame in each] for each in (forged, honest))
    # The usual marker is not IPv4.
    with board.wire.capture() as capture:
        rogue.send_split([*forged, *honest])
        rogue.send(bytes(ether(board) / udp / b"that was all...."))
        output = capture.until(contains(b"that was all"))
    assert Counter(output) == Counter(copies(honest))
    assert rogue.counted()["tx_not_own"] == len(copies(forged))
    board.peer.echo(attempts=1)


@pytest.mark.core
def test_filtered_frames_complete_in_the_real_driver(onlooker, target, wire):
    """The wire is silent, so no interrupt of the NIC's comes to the driver's aid."""
    host, stolen = target.host, target.trusted.ip
    completed = statistic(target, "tx_packets")
    with wire.capture() as capture:
        target.run(
            f"arp -s {host.ip} {host.mac} && ip address add {stolen}/32 dev eth0"
        )
        # A lone frame, and then more than the driver's ring holds.
        for count in (1, 600):
            target.run(
                f"pktgen send --bind {stolen}:7 --to {host.ip}:9 --count {count}"
            )
            completed += count
            wait_until(lambda: statistic(target, "tx_packets"), completed.__le__)
        target.run(f"ip address del {stolen}/32 dev eth0 && arp -d {host.ip}")

        onlooker.send(from_linux(target, b"that was all"))
        assert b"that was all" in capture.expect()
    assert onlooker.counted()["tx_identity"] == 601
