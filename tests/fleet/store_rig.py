# SPDX-License-Identifier: BSD-3-Clause
"""A whole device on the host: the agent, its chip, its eMMC and both couriers."""

import hashlib
import json
import select
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

import secrets_spec
import store_format
import transport_pki
from courier import Courier
from rpmb_card import Card
from transport_rig import (
    GIVE_SECRETS,
    IP,
    JUMP_CLOCK,
    ORIGIN_CAAM,
    ORIGIN_DEVELOPMENT,
    ORIGIN_FUSES,
    RESET,
    RESTART,
    START_UPDATES,
    Rig,
)

from lab import provisioning
from lab.errors import Timeout
from lab.frames import Endpoint

UNKNOWN, POWER_ON, WATCHDOG, LINUX, MONITOR = range(5)  # enum cna_boot_cause
FAULT, STALL = 22, 23  # enum cna_counter
OFF, STARTING, RUNNING, TRIAL, HOLD, INSTALLING, INSTALLED, RESETTING = range(8)
REQUEST_NONE, REQUEST_HOLD = 0, 1
ANSWER_WAIT_SECONDS = 2


class Device(Rig):
    """Booted, with agent.store on and Linux's helper at work.

    With a `serial` it has its own secret, and its MAC addresses are the chip's.
    `updates` is the state of the updates at the first boot.
    """

    def __init__(
        self,
        changes=None,
        serial=None,
        helper=True,
        card=None,
        updates=OFF,
        origin=None,
        boot=True,
    ):
        self.root_secret = provisioning.ROOT_SECRET
        own = {"agent.store": 1}
        chip = {"origin": ORIGIN_FUSES, "boot_cause": POWER_ON, "serial": serial or 1}
        if serial is not None:
            self.root_secret = hashlib.sha256(b"chip %d" % serial).digest()
            certificate = provisioning.device_certificate(self.root_secret, IP)
            own["agent.certificate"] = transport_pki.der(certificate)
            own["trusted.mac"] = own["linux.mac"] = b""
            low = tuple((serial % 2**32).to_bytes(4, "big"))
            chip |= {"origin": ORIGIN_CAAM, "has_entropy": 1}
            chip |= {"mac": (2, 2, *low), "linux_mac": (2, 1, *low)}
        if origin is not None:
            chip["origin"] = origin
        key = secrets_spec.rpmb_key(self.root_secret)
        chip["rpmb_key"] = tuple(key)
        super().__init__(own | (changes or {}), root_secret=None, chip=chip)
        self.card = card or Card(key)
        self.helper = helper
        self.courier = Courier(self, self.card)  # Linux's
        self.loader = Courier(self, self.card)  # U-Boot
        self.updates = updates
        self._boot_count = self._lives = 0
        self._is_in_background = False
        if boot:
            self.boot()

    def boot(self):
        """U-Boot's part: the boot count, and frames until IDLE. Then the helper's."""
        self.card.write(0, b"cna boot count v1")
        self._boot_count, self._lives = self.card.counter, 0
        self.command(START_UPDATES, self.updates)
        self._begin_life()
        self.loader.forget()
        self.courier.forget()
        if self.has_store:
            self.loader.carry()
            if self.updates not in (HOLD, INSTALLED):
                self.loader.bye()
        self.carry()

    @property
    def has_store(self):
        return self.properties["agent.store"] and self.chip.origin >= ORIGIN_FUSES

    def reset(self, cause=LINUX, changes=None, updates=None, boot=True):
        """SNVS and the RTC stay. `changes` are to the manifest."""
        with self._commanding:
            self._stop(cause, changes, updates, self._next_update_state())
            if boot:
                self.boot()

    def cut_power(self, changes=None, updates=None, boot=True):
        with self._commanding:
            self._stop(POWER_ON, changes, updates, self.updates and RUNNING)
            self.chip.note = self.chip.kept_flags = self.chip.rtc_at_boot_us = 0
            if boot:
                self.boot()

    def restart(self, reason=FAULT, meanwhile=None):
        """Of the agent alone. `meanwhile` may spoil self.machine.lasting."""
        with self._commanding:
            self.command(RESTART, reason)
            if meanwhile:
                meanwhile()
            self._begin_life()

    def stored(self):
        """The bytes of each part on the card, by its name."""
        return store_format.read_parts(self.card, self.root_secret)

    def damage(self, part):
        """Flips a bit of that part on the card. The next boot finds it."""
        root = store_format.newest_root(self.card, self.root_secret)
        self.card.damage(store_format.address(root.sectors[part][0]), offset=20)

    def follow_reset(self):
        """Lets the reset that the agent has accepted come, and boots."""
        for _ in range(100):
            report = self.wait(0.1)
            if report.resets or report.update_state == RESETTING:
                return self.reset(MONITOR)
        raise AssertionError("the agent asks for no reset")

    def carry(self):
        """Lets whichever courier runs do its work. True if that ends in IDLE."""
        with self._commanding:
            if self.has_store and self.updates in (HOLD, INSTALLED):
                return self.loader.carry()
            return bool(self.has_store and self.helper) and self.courier.carry()

    def wait(self, seconds):
        """As pass_time(), with the courier at work."""
        while seconds > 0:
            self.pass_time(min(seconds, 0.5))
            self.carry()
            seconds -= 0.5
        return self.settle()

    def skip(self, seconds):
        """At once, with no runs in between."""
        self.command(JUMP_CLOCK, self.settle().now_us + int(seconds * 1e6))
        self.carry()

    def host(self, ip="192.0.2.100", **options):
        """It talks to the address that the agent has now."""
        agent = Endpoint(self.trusted.mac, self.settle().ip)
        return super().host(ip, **{"agent": agent, **options})

    def request(self, method, path, body=None, context=None, headers=None):
        """The status and the body, parsed if it is JSON, on a new connection."""
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        fields = {"Host": "agent", "Content-Length": len(body), **(headers or {})}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
        if not self._is_in_background:
            self.carry()
        with self.host() as host:
            session = host.https(context).handshake()
            session.send(f"{method} {path} HTTP/1.1\r\n{head}\r\n".encode() + body)
            if method not in ("GET", "HEAD") and not self._is_in_background:
                self.settle()
                if not self.carry() and self.has_store:
                    self.wait(ANSWER_WAIT_SECONDS + 0.1)
            status, answer = session.answer()
            session.tcp.reset()
        with suppress(ValueError):
            answer = json.loads(answer)
        return status, answer

    def get(self, path, **options):
        return self._expect_success("GET", path, None, options)

    def put(self, path, body, **options):
        return self._expect_success("PUT", path, body, options)

    def post(self, path, body=None, **options):
        return self._expect_success("POST", path, body, options)

    @contextmanager
    def serving(self, port=443):
        """Yields a port on loopback that leads to the agent, for a real client.

        Meanwhile time passes, the couriers work, and resets that it asks for come.
        """
        done, failures = threading.Event(), []

        def serve():
            try:
                self._serve(listener, port, done)
            except BaseException as error:
                failures.append(error)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            thread = threading.Thread(target=serve, daemon=True)
            self._is_in_background = True
            thread.start()
            try:
                yield listener.getsockname()[1]
            finally:
                done.set()
                thread.join()
                self._is_in_background = False
        if failures:
            raise failures[0]

    def _serve(self, listener, port, done):
        relays, boot = [], self._boot_count
        while not done.is_set():
            sockets = [listener, *(relay.client for relay in relays if relay.is_open)]
            ready = select.select(sockets, [], [], 0.01)[0]
            with self._commanding:
                if listener in ready:
                    host = self.host("192.0.2.101", https_port=port)
                    relays.append(_Relay(listener.accept()[0], host))
                report = self.pass_time(0 if ready else 0.01)
                self.carry()
                relays = [relay for relay in relays if relay.pump(ready)]
                if report.resets:
                    self.reset(MONITOR)
                # Whoever reset it. Or a client would have to wait out its timeout.
                if boot != self._boot_count:
                    for relay in relays:
                        relay.close()
                    relays, boot = [], self._boot_count
        for relay in relays:
            relay.close()

    def _expect_success(self, method, path, body, options):
        status, answer = self.request(method, path, body, **options)
        assert status in range(200, 300), (status, answer)
        return answer

    def _begin_life(self):
        self._lives += 1
        is_public = self.chip.origin == ORIGIN_DEVELOPMENT
        secrets = secrets_spec.secrets_of(
            self.root_secret, self._boot_count, self._lives, (0, 0), is_public
        )
        self.command(GIVE_SECRETS, secrets=secrets)

    def _next_update_state(self):
        report = self.settle()
        if report.update_state != RESETTING:
            return report.update_state and (HOLD if self.updates == HOLD else RUNNING)
        return HOLD if report.update_request == REQUEST_HOLD else RUNNING

    def _stop(self, cause, changes, updates, usual_updates):
        self.updates = usual_updates if updates is None else updates
        self.command(RESET)
        self.chip.boot_cause = cause
        if changes:
            self.flash(self.properties | changes)


class _Relay(ExitStack):
    """One connection, between a socket and the rig's wire."""

    def __init__(self, client, host):
        super().__init__()
        self.client, self.is_open = self.enter_context(client), True
        self._unsent, self._tcp = b"", None
        with suppress(ConnectionError):
            self._tcp = self.enter_context(host).connect()

    def pump(self, ready):
        """Never waits. False once it is over."""
        with suppress(ConnectionError, Timeout):
            if self._tcp and self._pump(self._tcp, ready):
                return True
        self.close()
        return False

    def _pump(self, tcp, ready):
        if self.client in ready:
            data = self.client.recv(1 << 16)
            if not data:
                tcp.reset()
                return False
            self._unsent += data
        self.client.sendall(tcp.poll())
        room = max(0, tcp.acked + tcp.peer_window - tcp.next)
        tcp.send(self._unsent[:room])
        self._unsent = self._unsent[room:]
        self.is_open = not self._unsent
        return not tcp.ended
