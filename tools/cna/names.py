# SPDX-License-Identifier: BSD-3-Clause
"""What may name a device, in a certificate and on the command line."""

import re
from ipaddress import ip_address

LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", re.ASCII | re.IGNORECASE)
# The resolver would take 10.1, 010.0.0.1 or 0x0a000001 for some address.
NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*", re.IGNORECASE)
MAX_HOST_NAME = 253


def is_host_name(text: str) -> bool:
    labels = text.split(".")
    return (
        len(text) <= MAX_HOST_NAME
        and all(map(LABEL.fullmatch, labels))
        and not NUMBER.fullmatch(labels[-1])
    )


def is_ip_address(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return False
    return "%" not in text
