# SPDX-License-Identifier: BSD-3-Clause
"""A board whose Linux starts no courier, and whose policy is judged from the wire.

With no courier, only U-Boot can have put a policy in force.
"""

import json
import select
import ssl
from pathlib import Path

from raw_rpmb import RpmbFile
from rogue_driver import wait_until

from build import module
from build.cache import cached
from build.step import CROSS_COMPILE
from lab import lasting
from lab.frames import sent_by, udp_to
from lab.target import BOOT_TIMEOUT
from lab.traffic import FLOOD_SINK_MAC

OLD, NEW, OPEN, CUT_OFF = "old rules", "new rules", "no rules", "quarantine"
# Linux tries each port, and what gets out tells the policy.
PORTS = (1001, 1002, 1003)
DROPPED = {OLD: {1001}, NEW: {1002}, OPEN: set(), CUT_OFF: set(PORTS)}
# Enough for a change to take several blocks.
FILLING_RULES = 8
STORE = {"agent.store": True}


def rules(policy):
    (port,) = DROPPED[policy]
    return [
        {
            "direction": "out",
            "action": "drop",
            "protocol": "udp",
            "destination_ports": [each, each],
        }
        for each in range(port, port + 10 * FILLING_RULES + 1, 10)
    ]


def hostile_helper():
    source = Path(__file__).with_name("hostile_helper") / "hostile.c"
    honest = module.FOLDER / "store"

    def produce(step):
        includes = [f"-I{honest}", f"-I{module.FIRMWARE_HEADERS}"]
        sources = [source, honest / "card.c"]
        step.run([f"{CROSS_COMPILE}gcc", "-s", *includes, *sources, "-o", "hostile"])

    inputs = [source, honest, module.FIRMWARE_HEADERS]
    return cached("hostile-helper", inputs, produce) / "hostile"


class StoredBoard:
    def __init__(self, new_board, **arguments):
        self.board = new_board(
            service="agent",
            settings=STORE,
            courier=False,
            cores=1,
            files={"/usr/bin/hostile-helper": hostile_helper()},
            **arguments,
        )
        self.agent = self.board.agent

    def start_helper(self, command="cna-store"):
        self.board.run(
            "modprobe cna net=0 && until [ -c /dev/mmcblk0rpmb ]; do usleep 10000; done"
        )
        return self.board.start(command)

    def is_all_stored(self):
        return not self.agent.call("GET", "/v1/store")["unstored"]

    def has_turned(self):
        """Whether the hostile helper has done a misdeed."""
        return self.board.run("test -e /run/turned", check=False).status == 0

    def break_rpmb(self):
        """With the power off: give the card another key."""
        RpmbFile(bytes(32), 0).save(lasting.rpmb_file(self.board.emmc))

    def store(self, policy):
        """Through a courier that runs already."""
        self.agent.set_rules(rules(policy))
        self.agent.release()
        wait_until(self.is_all_stored, bool)

    def is_powered(self):
        return self.board.get_switch("/machine", "power")

    def set_rules_until_cut(self, policy):
        """Whether the answer said that they are stored. None if no answer came."""
        body = json.dumps({"rules": rules(policy)})
        head = (
            f"PUT /v1/firewall HTTP/1.1\r\nHost: board\r\nContent-Length: {len(body)}"
        )
        with self.agent.connect() as tls:
            tls.sendall(f"{head}\r\nConnection: close\r\n\r\n{body}".encode())
            tls.setblocking(False)
            answer = b""
            while self.is_powered() and not answer.rstrip().endswith(b"}"):
                select.select([tls], [], [], 0.02)
                answer += _what_has_come(tls)
        text = answer.partition(b"\r\n\r\n")[2]
        return json.loads(text)["stored"] if text.rstrip().endswith(b"}") else None

    def after(self, ending):
        """The policy that Linux's first frames meet, after "reset" or "power cut"."""
        board = self.board
        if ending == "power cut":
            board.power_off()
        else:
            # Linux has said all that it had to.
            board.run("ip link set eth0 down")
            board.peer.echo()
        with board.wire.capture(sent_by(board.linux.mac), snap=64) as from_linux:
            start = board.console.mark()
            board.power_on() if ending == "power cut" else board.reset()
            board.wait_shell(start)
            self._try_every_port()
            # The wire keeps order, so an echo comes after all that left before it.
            # An agent that cannot read its store takes an address only after a while.
            board.peer.echo(timeout=BOOT_TIMEOUT)
        frames = from_linux.frames
        dropped = {port for port in PORTS if not any(map(udp_to(port), frames))}
        # ARP passes any rule, but no quarantine.
        assert not (dropped == DROPPED[CUT_OFF] and frames), frames
        return next((name for name in DROPPED if DROPPED[name] == dropped), dropped)

    def _try_every_port(self):
        sink = self.board.segment.spare_ip(4)
        sent = "$(cat /sys/class/net/eth0/statistics/tx_packets)"
        sends = (f"pktgen send --to {sink}:{port} --count 1" for port in PORTS)
        self.board.run(
            f"lab-network wait && arp -s {sink} {FLOOD_SINK_MAC} && "
            f"{' && '.join(sends)} && "
            f"until [ {sent} -ge {len(PORTS)} ]; do usleep 10000; done"
        )


def _what_has_come(tls):
    try:
        return tls.recv(1 << 16)
    except ssl.SSLWantReadError:
        return b""
