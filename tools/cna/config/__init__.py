# SPDX-License-Identifier: BSD-3-Clause
"""Load and validate cna.toml. docs/reference/configuration.md describes the keys."""

from pathlib import Path

from cna.config.errors import ConfigError
from cna.config.header import c_header
from cna.config.model import Config
from cna.config.reader import read_settings

__all__ = ["Config", "ConfigError", "c_header", "load"]

CHECKOUT_CONFIG = Path(__file__).resolve().parents[3] / "cna.toml"


def load(path: Path | str = CHECKOUT_CONFIG) -> Config:
    return Config.from_settings(str(path), read_settings(Path(path)))
