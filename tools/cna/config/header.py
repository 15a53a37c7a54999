# SPDX-License-Identifier: BSD-3-Clause
"""Turn a configuration into the firmware's cna_config.h."""

from ipaddress import IPv4Address

from cna.config.model import Config


def c_header(config: Config) -> str:
    macros = {
        "TRUSTED_MAC": _byte_list(config.trusted.mac),
        "LINUX_MAC": _byte_list(config.linux.mac),
        "TRUSTED_IP": f"{int(IPv4Address(config.trusted.ip)):#010x}U",
        "SHARED_ADDRESS": int(config.trusted.addressing == "shared"),
        "ECHO_PORT": config.trusted.echo_port,
        "ALLOW_LINK_CONTROL": int(config.linux.allow_link_control),
        "MIN_HZ": config.timer.min_hz,
        "MAX_HZ": config.timer.max_hz,
        "TRUSTED_SHARE": config.transmit.trusted_share_percent,
        "QUEUE_SLOTS": config.queue_slots,
        # No suffix: the linker script and the assembler read these two.
        "SECURE_BASE": f"{config.secure_base:#x}",
        "SECURE_SIZE": f"{config.secure_size:#x}",
        "ECHO_BENCHMARK": int(config.echo.benchmark),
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


def _byte_list(mac: str) -> str:
    return "{ " + ", ".join(f"0x{octet}" for octet in mac.split(":")) + " }"
