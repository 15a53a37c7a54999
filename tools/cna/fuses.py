# SPDX-License-Identifier: BSD-3-Clause
"""Where a root secret goes in the i.MX8MQ's fuses, as mx8_secrets.c reads it."""

import struct

from cna.device_key import derive

FIRST_WORD = 128
WORDS_PER_BANK = 4


def fuse_words(root_secret: bytes) -> dict[int, int]:
    """Each word's value by its number: eight of the secret, then its check."""
    check = derive(root_secret, b"cna fuse check v1")
    words = struct.unpack("<9I", root_secret + check[:4])
    return dict(enumerate(words, FIRST_WORD))


def u_boot_commands(root_secret: bytes) -> list[str]:
    """What burns the secret, for good, at the vendor U-Boot's prompt."""
    commands = []
    for number, value in fuse_words(root_secret).items():
        bank, word = divmod(number, WORDS_PER_BANK)
        commands.append(f"fuse prog -y {bank} {word} {value:#010x}")
    return commands
