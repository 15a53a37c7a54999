# SPDX-License-Identifier: BSD-3-Clause
"""Tables with headings, as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cna.errors import CnaError, FileError
from cna.files import read_text
from cna.lines import MAX_PROBLEMS
from cna.output import printable

MAX_BYTES = 32 << 20
DELIMITERS = ",;\t|"
# A title may come first.
MAX_LINES_ABOVE = 20

Row = dict[str, str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: list[str]
    _text: str
    _delimiter: str
    _heading_line: int

    def read(self, take: Callable[[Row], None]) -> None:
        """Pass on each row that is not empty, and report every ValueError."""
        problems = []
        for line, cells in _rows(self.path, self._text, self._delimiter):
            if line <= self._heading_line or not any(cells) or cells[0].startswith("#"):
                continue
            try:
                take(self._row(cells))
            except ValueError as reason:
                problems.append(f"{self.path}:{line}: {printable(str(reason))}")
            if len(problems) > MAX_PROBLEMS:
                problems[-1] = f"{self.path}: stopped after {MAX_PROBLEMS} errors"
                break
        if problems:
            raise CnaError("\n".join(problems))

    def _row(self, cells: list[str]) -> Row:
        if any(cells[len(self.headings) :]):
            raise ValueError("it has more cells than there are headings")
        cells += [""] * (len(self.headings) - len(cells))
        return dict(zip(self.headings, cells, strict=False))


def read(path: Path) -> str:
    return read_text(path, MAX_BYTES)


def find(
    path: Path,
    text: str,
    required: Collection[str],
    aliases: Mapping[str, str] | None = None,
) -> Sheet | None:
    """The table under the first line that has the `required` headings."""
    for line, words in enumerate(
        text.split("\n", MAX_LINES_ABOVE)[:MAX_LINES_ABOVE], 1
    ):
        for delimiter in DELIMITERS:
            try:
                cells = next(csv.reader([words], delimiter=delimiter), [])
            except csv.Error:
                continue
            spelled = [_heading(cell) for cell in cells]
            headings = [(aliases or {}).get(each, each) for each in spelled]
            is_comment = words.lstrip().startswith("#")
            if len(cells) > 1 and not is_comment and set(required) <= set(headings):
                for heading in filter(None, headings):
                    if headings.count(heading) > 1:
                        raise FileError(path, f"has two columns for {heading}")
                return Sheet(path, headings, text, delimiter, line)
    return None


def plain_number(cell: str) -> str:
    """Without the decimals that a column's format may add. 8.000 is left alone."""
    return re.sub(r"^([0-9]+)[.,]00?$", r"\1", cell)


def number(what: str, cell: str, highest: int) -> int:
    digits = plain_number(cell)
    if not (re.fullmatch("[0-9]{1,9}", digits) and 1 <= int(digits) <= highest):
        raise ValueError(f"{what}: {cell!r} is not a plain number from 1 to {highest}")
    return int(digits)


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            yield reader.line_num, [_tidy(cell) for cell in cells]
    except csv.Error as error:
        raise CnaError(f"{path}:{reader.line_num}: it is not CSV: {error}") from error


def _heading(cell: str) -> str:
    return "_".join(re.findall("[a-z0-9]+", cell.lower()))


def _tidy(cell: str) -> str:
    """Without invisible characters, or the marks that keep a cell text."""
    if not cell.isascii():
        cell = "".join(each for each in cell if unicodedata.category(each) != "Cf")
    return re.sub(r"""^'|^="(.*)"$""", r"\1", cell.strip())
