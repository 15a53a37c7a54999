# SPDX-License-Identifier: BSD-3-Clause
"""Passphrases come from the environment or the terminal, never from a flag."""

import getpass
import os
import sys
from pathlib import Path

from cna import pki
from cna.errors import CnaError

CA_VARIABLE = "CNA_CA_PASSPHRASE"
KEY_VARIABLE = "CNA_KEY_PASSPHRASE"
IMAGE_VARIABLE = "CNA_IMAGE_PASSPHRASE"


def for_existing(key_file: Path, variable: str) -> bytes | None:
    if not pki.is_encrypted(key_file):
        return None
    return _from_environment(variable) or _ask(f"Passphrase of {key_file}", variable)


def for_new(wanted: bool, variable: str) -> bytes | None:
    given = _from_environment(variable)
    if given or not wanted:
        return given
    passphrase = _ask("New passphrase", variable)
    if _ask("The same again", variable) != passphrase:
        raise CnaError("The passphrases differ.")
    return passphrase


def _from_environment(variable: str) -> bytes | None:
    return os.fsencode(os.environ.get(variable, "")) or None


def _ask(prompt: str, variable: str) -> bytes:
    if not sys.stdin.isatty():
        raise CnaError(f"{prompt}: there is no terminal to ask on. Set {variable}.")
    try:
        answer = getpass.getpass(f"{prompt}: ")
    except EOFError:
        answer = ""
    if not answer:
        raise CnaError("No passphrase was given.")
    return os.fsencode(answer)
