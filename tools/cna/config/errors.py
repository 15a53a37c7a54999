# SPDX-License-Identifier: BSD-3-Clause
"""How a bad configuration is reported."""


class ConfigError(Exception):
    """Each problem takes a line that starts with the file's name."""

    def __init__(self, file: str, *problems: str) -> None:
        super().__init__("\n".join(f"{file}: {problem}" for problem in problems))
