# SPDX-License-Identifier: BSD-3-Clause
"""`cna demo`: run `make demo`, from any folder."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from types import FrameType

from cna import checkout, config
from cna.commands import Commands, add_command
from cna.errors import CnaError, FileError

DEFAULT_OUTPUT = "cna-demo"
# An outer make's -n or -i would have ours succeed whatever the demo did.
MAKE_VARIABLES = {"MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS", "MAKEFILES", "MAKELEVEL"}

PLAN = """\
This boots CNA on an emulated board. First, where they are missing, it will:
  - install Debian 12 packages, as root or through sudo. They are listed in
    {sources}/tools/setup/packages.txt
  - download and build QEMU, U-Boot, Linux and the firmware, in {cache}
    The first time, that takes 10 to 15 minutes on two cores.
The results go in {output}
Ctrl-C stops it, and the next run resumes the build.
"""


def add_to(commands: Commands) -> None:
    purpose = "show the service outlasting Linux, on an emulated board"
    parser = add_command(commands, "demo", purpose)
    parser.add_argument(
        "--output",
        metavar="FOLDER",
        type=Path,
        help=f"where the capture and the console's log go (default: {DEFAULT_OUTPUT})",
    )
    parser.add_argument("--config", metavar="FILE", type=Path, help="your own cna.toml")
    parser.set_defaults(run=demo)


def demo(arguments: argparse.Namespace) -> int:
    if not shutil.which("dpkg-query"):
        raise CnaError("The demo needs Debian 12. A debian:12 container will do.")
    variables = []
    if arguments.config:
        config.load(arguments.config).check_lab()
        variables.append(f"CONFIG={arguments.config.absolute()}")
    sources, cache = checkout.sources(), checkout.cache_root()
    output = _output_folder(arguments.output)
    print(PLAN.format(sources=sources, cache=cache, output=output), flush=True)

    environment = {k: v for k, v in os.environ.items() if k not in MAKE_VARIABLES}
    environment["CNA_CACHE"] = str(cache)
    commands = [["make", "demo", f"OUTPUT={output}", *variables]]
    if not shutil.which("make"):
        commands.insert(0, ["tools/setup/packages.sh"])
    for command in commands:
        if status := _run(command, sources, environment):
            return status
    return 0


def _output_folder(chosen: Path | None) -> Path:
    try:
        folder = (chosen or Path(DEFAULT_OUTPUT)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        if chosen:
            raise FileError(chosen, f"cannot write there: {error.strerror}") from None
        print(f"Cannot write {DEFAULT_OUTPUT}: {error.strerror}.", file=sys.stderr)
        return Path(tempfile.mkdtemp(prefix=f"{DEFAULT_OUTPUT}-"))
    return folder


def _run(command: list[str], folder: Path, environment: dict[str, str]) -> int:
    """Our exit status. After a signal, wait until the command has cleaned up."""
    received: list[int] = []
    try:
        child = subprocess.Popen(command, cwd=folder, env=environment)
    except OSError as error:
        raise CnaError(f"cannot run {command[0]} in {folder}: {error}") from None

    def stop(number: int, frame: FrameType | None) -> None:
        if not received:
            received.append(number)
            # The one signal that make passes on to its recipe.
            child.terminate()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    failed = child.wait() != 0
    return 128 + received[0] if received else int(failed)
