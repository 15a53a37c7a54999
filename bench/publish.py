# SPDX-License-Identifier: BSD-3-Clause
"""Puts a run's tables and plots into docs/reference/performance.md."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from bench import plots, results, tables
from bench.results import Measurements
from build.paths import CHECKOUT
from lab.errors import LabError

PAGE = CHECKOUT / "docs/reference/performance.md"
IMAGES = CHECKOUT / "docs/images"


def fill_in(page: str, sections: Mapping[str, str]) -> str:
    """Replace what stands between <!-- NAME --> and <!-- end -->."""
    for name, table in sections.items():
        found = re.search(rf"<!-- {re.escape(name)} -->\n(.*?)<!-- end -->", page, re.S)
        if found is None:
            raise LabError(f"the page has no place marked <!-- {name} -->")
        page = f"{page[: found.start(1)]}\n{table}\n\n{page[found.end(1) :]}"
    return page


def publish(measured: Measurements, folder: Path) -> None:
    figures = results.headline(measured)
    if absent := [t.key for t in results.TARGETS if t.key not in figures]:
        raise LabError(f"the docs need a whole run; this lacks {', '.join(absent)}")
    PAGE.write_text(fill_in(PAGE.read_text(), tables.sections(measured)))
    IMAGES.mkdir(exist_ok=True)
    for name in plots.FILES:
        shutil.copyfile(folder / name, IMAGES / name)
