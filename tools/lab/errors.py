# SPDX-License-Identifier: BSD-3-Clause
"""What can go wrong with a board, as opposed to with the code that drives it."""

from cna.errors import CnaError


class LabError(CnaError):
    """The message is complete enough to show without a traceback."""


class Timeout(LabError):
    """An awaited event did not come."""


class BoardDied(LabError):
    """The emulator ended, or the connection to a real board broke."""


class KernelPanic(LabError):
    """Linux panicked before a command finished."""


class CommandFailed(LabError):
    """A command on the board ended with a status other than 0."""


class Refused(LabError):
    """The agent ended a connection without an answer."""


class MissingFeature(LabError):
    """This target cannot do what a test needs. The test is skipped."""
