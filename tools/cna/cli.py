# SPDX-License-Identifier: BSD-3-Clause
"""The `cna` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from cna import __version__
from cna.commands import (
    ca,
    clock,
    config,
    demo,
    enroll,
    events,
    firewall,
    image,
    image_keys,
    manifest,
    quarantine,
    reset,
    settings,
    status,
    store,
    trust,
    update,
)
from cna.errors import CnaError


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cna",
        description="Provision and manage devices that run CNA firmware.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"cna {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in (
        status,
        events,
        quarantine,
        firewall,
        reset,
        update,
        store,
        enroll,
        settings,
        trust,
        clock,
        image,
        image_keys,
        ca,
        config,
        manifest,
        demo,
    ):
        module.add_to(commands)
    return parser


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = make_parser()
    arguments, rest = parser.parse_known_args(argv)
    # argparse takes one run of devices, and leaves those that follow an option.
    if "devices" in arguments and not any(word.startswith("-") for word in rest):
        arguments.devices += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(argv)
    try:
        exit_status: int = arguments.run(arguments)
        sys.stdout.flush()
    except CnaError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Or Python would fail again, flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return exit_status
