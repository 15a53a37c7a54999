# SPDX-License-Identifier: BSD-3-Clause
"""SPL's anchor: the keys that sign a device's firmware, for as long as it lives."""

import struct

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from cna.config import Config
from cna.config.update_keys import MAX_KEYS, loaded
from cna.errors import CnaError
from cna.image_keys import key_name, montgomery

MAGIC = b"CNA SPL anchor 1"
# For SPL to check and start a trial, and for BL31 to reach its first tick.
MIN_WATCHDOG_SECONDS = 10

# struct firmware_anchor and struct firmware_key, in U-Boot's firmware_format.h.
_START = struct.Struct("<16s4I32s")
_KEY = struct.Struct("<8s2I512s512s")
_SIZE = _START.size + MAX_KEYS * _KEY.size
_RECORD_IN_SECTORS = 1


def with_anchor(spl: bytes, config: Config, security_version: int) -> bytes:
    """`security_version` is that of the firmware which is flashed with this SPL."""
    count, offset = spl.count(MAGIC), spl.find(MAGIC)
    if count != 1 or offset + _SIZE > len(spl):
        found = f"{count} anchors" if count > 1 else "no anchor"
        raise CnaError(f"it has {found}. Give the u-boot-spl.bin of this release.")
    keys = loaded(config.update.firmware_key)
    anchor = _START.pack(
        MAGIC,
        _RECORD_IN_SECTORS if config.agent.development_key else 0,
        security_version,
        max(config.lockdown.watchdog_seconds, MIN_WATCHDOG_SECONDS),
        len(keys),
        config.update.board.encode(),
    ) + b"".join(map(_packed, keys))
    return spl[:offset] + anchor.ljust(_SIZE, b"\0") + spl[offset + _SIZE :]


def _packed(key: RSAPublicKey) -> bytes:
    modulus, r_squared, n0_inverse = montgomery(key)
    name = bytes.fromhex(key_name(key))
    return _KEY.pack(name, len(modulus), n0_inverse, modulus, r_squared)
