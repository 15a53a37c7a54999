# SPDX-License-Identifier: BSD-3-Clause
"""How a bad configuration is reported."""

from cna.errors import FileError


class ConfigError(FileError):
    """Each problem starts with the key that it is about."""
