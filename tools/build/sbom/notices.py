# SPDX-License-Identifier: BSD-3-Clause
"""The copyright notices and licence texts that must go with a binary."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

COMMENT = re.compile(r"/\*.*?\*/|(?:^//[^\n]*\n)+", re.DOTALL | re.MULTILINE)
NOTICE = re.compile(r"\bcopyright\b|SPDX-License-Identifier", re.IGNORECASE)
SPDX_TAG = re.compile(r"SPDX-License-Identifier:[ \t]*([\w.+() -]*[\w+)])")
LICENCE_FILES = (
    "COPYING",
    "LICENSE",
    "LICENSE.TXT",
    "Licenses/Exceptions",
    "Licenses/README",
    "Licenses/gpl-2.0.txt",
    "Licenses/lgpl-2.1.txt",
    "docs/license.rst",
    "licenses/LICENSE-APACHE-2.0.txt",
)
RULE = "=" * 78


def licences(files: Mapping[str, str]) -> set[str]:
    """The files' SPDX expressions. Not every file has one."""
    notices = (notice for text in files.values() for notice in _notices(text))
    return {tag for notice in notices for tag in SPDX_TAG.findall(notice)}


def document(tree: Path, files: Mapping[str, str]) -> str:
    """The licence files above these files of a tree, then each file's notices."""
    folders = sorted({folder for name in files for folder in Path(name).parents})
    texts = (folder / name for folder in folders for name in LICENCE_FILES)
    sections = [
        (str(name), (tree / name).read_text(errors="replace"))
        for name in texts
        if (tree / name).is_file()
    ]
    holders: dict[str, list[str]] = defaultdict(list)
    for name, text in sorted(files.items()):
        for notice in _notices(text):
            holders[notice].append(name)
    sections += (("\n".join(names), notice) for notice, names in holders.items())
    return "".join(
        f"{RULE}\n{title}\n\n{text.rstrip()}\n\n" for title, text in sections
    )


def _notices(text: str) -> list[str]:
    return [comment for comment in COMMENT.findall(text) if NOTICE.search(comment)]
