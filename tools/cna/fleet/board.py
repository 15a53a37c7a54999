# SPDX-License-Identifier: BSD-3-Clause
"""The agent of the lab's board, from the board.json that `make lab` writes."""

from pathlib import Path

from cna import documents
from cna.errors import FileError
from cna.files import read_text
from cna.fleet.devices import Device, parse_device


def read_board(path: Path) -> tuple[Device, dict[str, Path]]:
    """The device, and its "ca", "cert" and "key"."""
    try:
        board = documents.parse(read_text(path))
        if board.get("agent") is None:
            raise FileError(path, "has no agent. Start the lab with SERVICE=agent.")
        files = {
            name: path.parent / documents.required(board, f"agent.{name}", str)
            for name in ("ca", "cert", "key")
        }
        return parse_device(documents.required(board, "agent.url", str)), files
    except ValueError as error:
        raise FileError(path, f"is not the lab's board.json: {error}") from error
