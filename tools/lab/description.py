# SPDX-License-Identifier: BSD-3-Clause
"""What a running lab says of itself: board.json, and the same for people."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

from build import debian_system, releases, uboot
from build.firmware import firmware
from build.service import AGENT
from build.system import source_root
from cna.config import Config
from cna.config.schema import KEYS
from cna.config.values import file_name
from lab.board import Board
from lab.options import SSH_PORT
from lab.software import Software
from lab.tap import Tap
from lab.tcp_host import LOOPBACK, TcpHost

BOARD_JSON_VERSION = 1

Description = dict[str, Any]


def of_board(board: Board, ca_dir: Path | None) -> Description:
    described: Description = {
        "version": BOARD_JSON_VERSION,
        "host_ip": board.host.ip,
        "linux": asdict(board.linux),
        "trusted": {**asdict(board.trusted), "echo_port": board.echo_port},
        "secure_memory": {
            "base": board.config.secure_base,
            "size": board.config.secure_size,
        },
    }
    if board.service == AGENT:
        described["agent"] = {**board.agent.description(), "ca_dir": _name(ca_dir)}
    return described


def of_enrolment(board: Board, folder: Path, agent: Description) -> Description:
    """The command that enrols this board."""
    name, port = board.agent.address
    command = ["cna", "enroll", f"{LOOPBACK}:{port}", f"--name={name}", "--timeout=2m"]
    command += [f"--inventory={_name(folder / 'fleet.csv')}"]
    command += as_options({k: v for k, v in agent.items() if k != "url"})
    return {"enroll": {"command": shlex.join(command)}}


def of_update(board: Board, software: Software) -> Description:
    """What `cna image build` needs for an image that this board takes."""
    update = {"board": board.config.update.board, "key": _name(software.key)}
    if parts := software.parts:
        update["kernel"] = _name(parts.kernel)
        update["dtb"] = _name(parts.dtb)
        update["initramfs"] = _name(parts.initramfs)
        update["bootargs"] = parts.bootargs
    return {"update": update}


def of_firmware(board: Board, folder: Path) -> Description:
    """What `cna image firmware` needs for a firmware that this board takes."""
    config, sources = folder / "board.toml", source_root(None)
    config.write_text(_as_toml(board.config))
    is_ours = (
        releases.public_key_file(releases.FIRMWARE).read_bytes()
        in board.config.update.firmware_key
    )
    files = {
        "bl31": firmware(board.config, sources, AGENT).bin,
        "u_boot": uboot.build(sources).bin,
        "config": config,
        "key": releases.private_key_file(releases.FIRMWARE) if is_ours else None,
    }
    return {"firmware": {option: _name(file) for option, file in files.items()}}


def _as_toml(config: Config) -> str:
    """It may be kept anywhere, since it names files by their whole paths."""
    lines = []
    for name, value in config.given.items():
        if name in KEYS and KEYS[name].read:
            value = _name(Path(config.file).parent / file_name(value))
        lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}\n")
    return "".join(lines)


def of_tap(tap: Tap) -> Description:
    return {"tap": {"name": tap.name, "ip": tap.ip}}


def of_forwards(host: TcpHost, ports: tuple[int, ...]) -> Description:
    return {"forwards": {str(port): host.address(port)[1] for port in ports}}


def of_ssh(described: Description) -> Description:
    """How to log in to Debian, if any way leads there."""
    if port := described.get("forwards", {}).get(str(SSH_PORT)):
        host = LOOPBACK
    elif "tap" in described:
        host, port = described["linux"]["ip"], SSH_PORT
    else:
        return {}
    key = str(debian_system.ssh_key())
    # The user's own settings may name a proxy, and the host key is new at each boot.
    command = ["ssh", "-F", "none", "-i", key, "-oIdentitiesOnly=yes"]
    command += ["-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
    command += ["-p", str(port), f"root@{host}"]
    login = {"host": host, "port": port, "user": "root", "key": key}
    return {"ssh": {**login, "command": shlex.join(command)}}


def in_words(described: Description, closed: bool = True) -> list[str]:
    lines = []
    if agent := described.get("agent"):
        lines.append(f"The agent is at {agent['url']}.")
    if enroll := described.get("enroll"):
        lead = (
            "The device is new. Enrol it with"
            if closed
            else "The device is an open part. It has no secret of its own, so it "
            "serves no HTTPS and cannot be enrolled. This will fail"
        )
        lines.append(f"{lead}: {enroll['command']}")
    if files := described.get("firmware"):
        files = {**files, "key": files["key"] or "YOUR-FIRMWARE.key"}
        command = ["cna", "image", "firmware", "--security-version=2"]
        command += [*as_options(files), "-o", "firmware.img"]
        lines.append(f"Make a firmware for it with: {shlex.join(command)}")
    if tap := described.get("tap"):
        linux, trusted = described["linux"]["ip"], described["trusted"]["ip"]
        lines.append(f"{tap['name']} leads to Linux, {linux}, and to {trusted}.")
    for port, local in described.get("forwards", {}).items():
        lines.append(f"{LOOPBACK}:{local} leads to Linux's port {port}.")
    if "forwards" in described and not tap:
        lines.append("A forward carries only TCP. For ping, use TAP=name.")
    if ssh := described.get("ssh"):
        lines.append(f"Log in with: {ssh['command']}")
    return lines


def as_options(values: Description) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]


def _name(path: Path | None) -> str | None:
    return str(path.absolute()) if path else None
