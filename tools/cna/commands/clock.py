# SPDX-License-Identifier: BSD-3-Clause
"""`cna clock`."""

from cna.commands import Commands


def add_to(commands: Commands) -> None:
    pass
