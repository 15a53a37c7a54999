# SPDX-License-Identifier: BSD-3-Clause
"""`cna events`."""

from cna.commands import Commands


def add_to(commands: Commands) -> None:
    pass
