# SPDX-License-Identifier: BSD-3-Clause
"""Turn a configuration into cna_config.h, for a service that includes it."""

from ipaddress import IPv4Address

from cna import __version__
from cna.config.model import Config
from cna.config.values import DEVICE
from cna.device_key import DEVELOPMENT_SECRET


def c_header(config: Config) -> str:
    agent = config.agent
    operator_ca = b"".join(agent.operator_ca)
    macros = {
        "VERSION": f'"{__version__}"',
        "TRUSTED_MAC": _mac(config.trusted.mac),
        "LINUX_MAC": _mac(config.linux.mac),
        "TRUSTED_IP": _ip(None if agent.dhcp else config.trusted.ip),
        "SHARED_ADDRESS": int(config.trusted.addressing == "shared"),
        "ECHO_PORT": config.trusted.echo_port,
        "ALLOW_LINK_CONTROL": int(config.linux.allow_link_control),
        "MIN_HZ": config.timer.min_hz,
        "MAX_HZ": config.timer.max_hz,
        "TRUSTED_SHARE": config.transmit.trusted_share_percent,
        "QUEUE_SLOTS": config.queue_slots,
        # No suffix, so that an assembler can read these two.
        "SECURE_BASE": f"{config.secure_base:#x}",
        "SECURE_SIZE": f"{config.secure_size:#x}",
        "ECHO_BENCHMARK": int(config.echo.benchmark),
        "SERVICE_CPU_PERCENT": config.service.cpu_percent,
        "PASS_ON_FAILURE": int(config.service.on_failure == "pass"),
        "QUARANTINE_AT_BOOT": int(config.firewall.quarantine_at_boot),
        "AGENT_DHCP": int(agent.dhcp),
        "AGENT_PREFIX_LENGTH": agent.prefix_length,
        "AGENT_GATEWAY": _ip(agent.gateway),
        "AGENT_VLAN": agent.vlan or 0,
        "AGENT_HTTPS_PORT": agent.https_port,
        "AGENT_OPERATOR_CA": _byte_list(operator_ca),
        "AGENT_OPERATOR_CA_SIZE": len(operator_ca),
        "AGENT_CERTIFICATE": _byte_list(agent.certificate),
        "AGENT_CERTIFICATE_SIZE": len(agent.certificate),
        "HAS_DEVELOPMENT_SECRET": int(agent.development_key),
        "DEVELOPMENT_SECRET": _byte_list(
            DEVELOPMENT_SECRET if agent.development_key else b""
        ),
        "UPDATES": int(config.update.enabled),
        "BOARD": f'"{config.update.board}"',
        "TRIAL_SECONDS": config.update.trial_seconds,
        "LEASE_SECONDS": config.update.lease_seconds,
    }
    lines = [
        "/* Generated from the configuration file. Do not edit. */",
        "#ifndef CNA_CONFIG_H",
        "#define CNA_CONFIG_H",
        "",
        *(f"#define CNA_CFG_{name} {value}" for name, value in macros.items()),
        "",
        "#endif /* CNA_CONFIG_H */",
    ]
    return "\n".join(lines) + "\n"


def _ip(address: str | None) -> str:
    return f"{int(IPv4Address(address or 0)):#010x}U"


def _mac(address: str) -> str:
    if address == DEVICE:
        # Only a service that uses the macro is stopped.
        error = "each device has its own MAC address: call cna_get_device()"
        return rf'_Pragma("GCC error \"{error}\"") {{ 0 }}'
    return _byte_list(bytes.fromhex(address.replace(":", "")))


def _byte_list(data: bytes) -> str:
    """C has no empty initializer, so no data is `{ 0 }`."""
    return "{ " + (", ".join(f"{byte:#04x}" for byte in data) or "0") + " }"
