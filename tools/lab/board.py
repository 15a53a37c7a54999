# SPDX-License-Identifier: BSD-3-Clause
"""The emulated Nitrogen8M: one QEMU process, booted from an eMMC image."""

import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from build import lab_hab, releases
from build.debian.kernel import DebianKernel
from build.qemu import qemu
from build.service import AGENT, LINKED
from build.system import build_emmc, build_linux, load_config, source_root
from cna.fit import Linux
from cna.fuses import fuse_words
from lab import firmware_images, lasting, provisioning
from lab.agent import Agent
from lab.cable import Cable
from lab.errors import BoardDied, LabError
from lab.extra_files import Files, contents
from lab.part import Part
from lab.peer import DEFAULT_TIMEOUT
from lab.process import Process
from lab.qmp import Qmp
from lab.target import LONG_BOOT_TIMEOUT, MODES, Target
from lab.tcp_host import AgentForward

_COURIER_PID = "/run/courier.pid"
_SEND_TIMEOUT = 60.0
# QEMU queues, and then drops, what does not fit in a socket's buffer.
_FROM_BOARD_BUFFER_BYTES = 4 << 20
# Small, so that a question does not wait behind much of a flood.
_TO_BOARD_BUFFER_BYTES = 32 << 10


class Board(Target):
    """docs/reference/lab.md describes the arguments."""

    features = frozenset({"lab", "reset"})

    def __init__(
        self,
        mode: str = "cna",
        *,
        config: Path | None = None,
        settings: Mapping[str, Any] | None = None,
        service: str | Path = LINKED,
        updates: bool = False,
        firmware_updates: bool = False,
        spl: bool = False,
        hab: bool = False,
        firmware_root: Path | None = None,
        bl31: Path | None = None,
        cores: int = 4,
        icount: str | None = None,
        machine: Mapping[str, str] | None = None,
        qemu_args: Sequence[str] = (),
        kernel_args: str = "",
        netdev: str | None = None,
        files: Files | None = None,
        driver: bool = True,
        module: bool = False,
        kernel: DebianKernel | None = None,
        modules: Sequence[str] = (),
        dtb: Path | None = None,
        system: Linux | None = None,
        slot: bytes | None = None,
        rootfs: Path | None = None,
        ipv6: bool = False,
        answer_arp: bool = True,
        answer_dhcp: bool = True,
        emmc: Path | None = None,
        closed: bool = False,
        serial: int = 1,
        fused_mac: int = 0,
        fleet: bool = False,
        courier: bool = True,
        root_secret: bytes | None = None,
        operator: provisioning.Operator | None = None,
        qmp_socket: socket.socket | None = None,
        wait: bool = True,
    ) -> None:
        if mode not in MODES:
            raise LabError(f"the mode is one of {', '.join(MODES)}, not {mode!r}")
        if module and mode != "cna":
            raise LabError('cna.ko needs the monitor, and so the mode "cna"')
        if kernel and mode == "native":
            raise LabError('the mode "native" needs a patched driver: leave out kernel')
        if modules and not kernel:
            raise LabError("modules are those of one of Debian's kernels: give kernel")
        if fleet and (mode, service) != ("cna", AGENT):
            raise LabError('fleet needs the mode "cna" and the service "agent"')
        if not courier:
            kernel_args = f"lab.courier=0 {kernel_args}"
        has_parts = kernel or dtb or kernel_args or files or module or ipv6
        if sum(map(bool, (system, slot, has_parts))) > 1:
            raise LabError(
                "system or slot is the whole of Linux, so leave out the other, and "
                "kernel, dtb, kernel_args, files, module, ipv6 and courier"
            )
        if emmc and rootfs:
            raise LabError("emmc has its own root partition, so leave out rootfs")
        if firmware_updates and (mode, service) != ("cna", AGENT):
            raise LabError(
                'firmware_updates needs the mode "cna" and the service "agent"'
            )
        if firmware_updates:
            updates = True
            settings = {**releases.firmware_trusted_by_the_lab(), **(settings or {})}
        if updates:
            settings = {**releases.trusted_by_the_lab(), **(settings or {})}
        chosen = load_config(config, settings, service)
        # Only SPL chooses a firmware, and only HAB lets a closed part run it.
        spl = spl or hab or bool(chosen.update.firmware_key and service == AGENT)
        hab_keys = lab_hab.keys() if hab or (spl and closed) else None
        self.part = Part(closed, serial, fused_mac)
        self.is_of_a_fleet = fleet
        own_secret = None if root_secret else self.part.own_secret(chosen)
        if fleet:
            chosen = provisioning.for_a_fleet(chosen, keep=settings or {})
            operator = operator or provisioning.operator()
        elif mode == "cna" and service == AGENT:
            chosen, certified, ours = provisioning.provision(
                chosen, root_secret or own_secret, keep=settings or {}
            )
            root_secret = None if own_secret else certified
            operator = operator or ours
        elif updates and not (chosen.agent.development_key or own_secret):
            # U-Boot's record of the slots needs a secret.
            root_secret = root_secret or provisioning.ROOT_SECRET
        super().__init__(chosen, mode, driver, self.part)
        self.service = service
        self._sources = source_root(firmware_root)
        if system or kernel:
            self.boot_timeout = LONG_BOOT_TIMEOUT
        self._agent: Agent | None = None
        self._netdev = netdev
        self._qmp_socket = qmp_socket
        self._power = ExitStack()
        self._switched: dict[tuple[str, str], Any] = {}
        with self._cleanup as cleanup:
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="cna-"))
            self._slot = (
                slot
                or system
                or build_linux(
                    Path(folder),
                    self.config,
                    mode,
                    # Linux would wait 5 s for each core that is not there.
                    kernel_args=f"nr_cpus={cores} {kernel_args}",
                    driver=driver,
                    module=module,
                    kernel=kernel,
                    modules=modules,
                    dtb=dtb,
                    ipv6=ipv6,
                    files=contents(files),
                )
            )
            self.emmc = emmc or build_emmc(
                Path(folder),
                self.config,
                mode,
                self._slot,
                service=service,
                firmware_root=firmware_root,
                bl31=bl31,
                rootfs=rootfs,
                marked=system is None,
                spl=spl,
                hab_keys=hab_keys,
            )
            fuses = fuse_words(root_secret) if root_secret is not None else {}
            fuses |= lasting.srk_hash_words(hab_keys.srk_hash) if hab_keys else {}
            if fuses:
                lasting.write_fuses(lasting.fuses_file(self.emmc), fuses)
            if updates:
                lasting.provision_for_updates(self.emmc)
            properties = {
                **self.part.machine_properties(),
                **lasting.machine_properties(self.emmc),
                **({"boot-rom": "on"} if spl else {}),
                **(machine or {}),
            }
            self._command = _command(self.emmc, cores, icount, properties, qemu_args)
            cleanup.callback(self.power_off)
            if answer_arp:
                cleanup.enter_context(self.peer.answering_arp())
            if operator and netdev is None:
                port, vlan = chosen.agent.https_port, chosen.agent.vlan
                forward = AgentForward(self.wire, self.segment, port, vlan, answer_dhcp)
                cleanup.enter_context(closing(forward))
                ip, near = forward.address(port)
                host = provisioning.ENROLLED_NAME if fleet else ip
                self._agent = Agent((host, near), operator, self.wire.events)
            self.power_on()
            if wait:
                self.wait_ready()
            self._cleanup = cleanup.pop_all()

    @property
    def agent(self) -> Agent:
        if self._agent is None:
            raise LabError('only a board with service="agent" and a wire has an agent')
        return self._agent

    @property
    def system(self) -> Linux:
        """What slot A holds at first, and what a test makes releases of."""
        if isinstance(self._slot, bytes):
            raise LabError("this board's slot was ready-made, so it has no parts")
        return self._slot

    def firmware_image(
        self,
        security_version: int = 2,
        version: str | None = None,
        conduct: str | None = None,
        settings: Mapping[str, Any] | None = None,
        *,
        key: str | None = releases.FIRMWARE,
        revokes: Sequence[str] = (),
    ) -> bytes:
        """This board's firmware as an update, with `settings` changed."""
        if self.service != AGENT:
            raise LabError('only a board with service="agent" takes a firmware')
        config = self.config.derive(settings or {})
        return firmware_images.image(
            config, self._sources, security_version, version, conduct, key, revokes
        )

    def power_on(self) -> None:
        console, far_console = _socket_pair()
        cable, far_cable = _socket_pair()
        monitor, far_monitor = _socket_pair()
        for near_end in (console, cable, monitor):
            self._power.enter_context(near_end)
        stream = f"stream,id=wire,addr.type=fd,addr.str={far_cable.fileno()}"
        connections = [
            *("-chardev", f"socket,id=console,fd={far_console.fileno()}"),
            *("-serial", "chardev:console"),
            *("-chardev", f"socket,id=qmp,fd={far_monitor.fileno()}"),
            *("-mon", "chardev=qmp,mode=control"),
            *("-netdev", self._netdev or stream),
            *("-net", "nic,netdev=wire"),
        ]
        far_ends = [far_console, far_cable, far_monitor]
        if self._qmp_socket:
            far_ends.append(server := self._qmp_socket.dup())
            users = f"socket,id=users,fd={server.fileno()},server=on,wait=off"
            connections += ["-chardev", users, "-mon", "chardev=users,mode=control"]
        self._process = Process([*self._command, *connections], far_ends)
        self._power.callback(self._process.close)
        self.console.plug(console.fileno())
        self._power.callback(self.console.unplug)
        if self._netdev is None:
            self.wire.plug(Cable(cable, self._is_stopped))
            self._power.callback(self.wire.unplug)
        # Runs first, and so frees any thread that is blocked on a socket.
        self._power.callback(self._process.kill)
        self._qmp = Qmp(monitor, self._explain)
        self._power.callback(self._qmp.close)

    def power_off(self) -> None:
        self._power.close()
        self._switched.clear()

    def power_cycle(self, wait: bool = True) -> None:
        """Start a new QEMU on the same eMMC."""
        self.power_off()
        start = self.console.mark()
        self.power_on()
        if wait:
            self.wait_ready(since=start)

    def reset(self) -> None:
        self.qmp("system_reset")

    def wait_ready(self, since: int = 0) -> None:
        super().wait_ready(since)
        self.wait_for_courier()

    def wait_for_courier(self) -> None:
        """If Linux has started the store's helper, wait until the agent hears it."""
        if not self._agent or self.is_of_a_fleet or not self.config.agent.has_store:
            return
        if self.run(f"test -s {_COURIER_PID}", check=False).status == 0:
            self._agent.wait_for_courier()

    def wait_reachable(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        if self.is_of_a_fleet and self._netdev is None:
            # Until it is enrolled, it has no certificate that an operator accepts.
            self.peer.echo(timeout=self.boot_timeout)
        elif self._agent:
            quarantined = self._agent.wait()["quarantine"]["enabled"]
            if self.has_driver and quarantined:
                self.run("lab-network wait", timeout)
            elif self.has_driver:
                self.peer.ping(self.linux, timeout=timeout)
        elif self._netdev is None:
            super().wait_reachable(timeout)
        elif self.has_driver:
            self.run("lab-network wait", timeout)

    def restore(self, timeout: float = DEFAULT_TIMEOUT) -> None:
        while self._switched:
            (path, name), value = self._switched.popitem()
            self.qmp("qom-set", path=path, property=name, value=value)
        if self._agent is None:
            super().restore(timeout)
            return
        self.run("lab-restore", timeout)
        self._agent.clear_policy()
        if self.has_driver:
            self.peer.ping(self.linux, timeout=timeout)

    @property
    def alive(self) -> bool:
        return self._process.alive

    @property
    def pid(self) -> int:
        return self._process.pid

    def stderr(self) -> str:
        return self._process.stderr()

    def wait_exit(self, timeout: float | None = 30) -> tuple[int, str]:
        """Wait for QEMU to end by itself. Returns its status and its stderr."""
        return self._process.wait(timeout), self.stderr()

    def qmp(self, command: str, /, **arguments: Any) -> Any:
        return self._qmp.execute(command, arguments)

    def get_switch(self, path: str, name: str) -> Any:
        return self.qmp("qom-get", path=path, property=name)

    def set_switch(self, path: str, name: str, value: Any) -> None:
        """Set a property of the machine, until restore()."""
        # A switch that triggers an action may have no value to go back to.
        with suppress(LabError):
            self._switched.setdefault((path, name), self.get_switch(path, name))
        self.qmp("qom-set", path=path, property=name, value=value)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the board's clock, so that it takes no CPU time."""
        self.qmp("stop")
        try:
            yield
        finally:
            self.qmp("cont")

    def death(self) -> BoardDied:
        """The error that tells how QEMU ended."""
        return BoardDied(
            f"QEMU {self._process.obituary()}The console ends:\n{self.console.tail()}"
        )

    def _is_stopped(self) -> bool:
        return not self.qmp("query-status")["running"]

    def _trigger_panic(self) -> None:
        # SysRq from the UART panics inside an interrupt, so no softirq runs again.
        self.qmp("chardev-send-break", id="console")
        self.console.write(b"c")

    def _explain(self, error: OSError) -> BoardDied:
        return self.death()


def _command(
    emmc: Path,
    cores: int,
    icount: str | None,
    machine: Mapping[str, str],
    extra: Sequence[str],
) -> list[str]:
    properties = "".join(f",{key}={_option(value)}" for key, value in machine.items())
    return [
        *(str(qemu()), "-nodefaults", "-display", "none"),
        *("-machine", f"nitrogen8m{properties}"),
        *("-smp", str(cores)),
        *("-drive", f"if=sd,format=raw,cache=unsafe,file={_option(emmc)}"),
        *(("-icount", icount) if icount else ()),
        *extra,
    ]


def _option(value: object) -> str:
    """A value within one of QEMU's comma-separated options."""
    return str(value).replace(",", ",,")


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    near, far = socket.socketpair()
    near.settimeout(_SEND_TIMEOUT)
    near.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _TO_BOARD_BUFFER_BYTES)
    far.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _FROM_BOARD_BUFFER_BYTES)
    return near, far
