# SPDX-License-Identifier: BSD-3-Clause
"""`cna store`."""

from functools import partial

from cna.commands import Commands, add_command, update
from cna.update.storing import Store


def add_to(commands: Commands) -> None:
    purpose = "store what is not stored yet, through the hold if need be"
    parser = add_command(commands, "store", purpose)
    update.add_job_options(
        parser, jobs=4, timed="each request", awaited="each reset or lost link"
    )
    parser.set_defaults(run=partial(update.run_job, make_job=Store))
