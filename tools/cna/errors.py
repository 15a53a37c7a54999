# SPDX-License-Identifier: BSD-3-Clause
"""Errors that the user can put right, as opposed to our bugs."""


class CnaError(Exception):
    """Its text is the whole message."""


class FileError(CnaError):
    """Each problem takes a line that starts with the file's name."""

    def __init__(self, file: object, *problems: str) -> None:
        super().__init__("\n".join(f"{file}: {problem}" for problem in problems))
        self.problems = problems
