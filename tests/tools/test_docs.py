# SPDX-License-Identifier: BSD-3-Clause
"""What the docs name exists, and so do the pages that the sources name."""

import re

import pytest

from build.paths import CHECKOUT
from checks.files import project_files

DOCS = sorted((CHECKOUT / "docs").rglob("*.md"))
PAGES = [*sorted(CHECKOUT.glob("*.md")), *DOCS]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_readme_lists_every_page():
    assert set(DOCS) <= {target for target, _ in links(CHECKOUT / "README.md")}


@pytest.fixture(scope="module")
def all_tests():
    sources = "".join(path.read_text() for path in CHECKOUT.glob("tests/**/test_*.py"))
    return set(re.findall(r"^ *def (test_\w+)", sources, re.MULTILINE))


@each_page
def test_named_tests_exist(page, all_tests):
    assert set(re.findall(r"`(test_\w+)`", page.read_text())) <= all_tests


@each_page
def test_named_sources_exist(page):
    folders = "apps|bench|boot|sdk|services|tests|tf-a-plat|tools"
    named = set(re.findall(rf"`((?:{folders})/[\w./-]*)`", page.read_text()))
    # These two are U-Boot's.
    named -= {"tools/imx8mimage.c", "tools/binman/etype/nxp_imx8mcst.py"}
    assert [name for name in named if not (CHECKOUT / name).exists()] == []


def test_pages_that_the_sources_name_exist():
    # The release's tests read the release's pages.
    files = [f for f in project_files() if not f.is_relative_to("tests/release")]
    named = {
        name.decode()
        for file in files
        for name in re.findall(rb"docs/[\w/-]+\.md", (CHECKOUT / file).read_bytes())
    }
    assert named
    assert [name for name in named if not (CHECKOUT / name).exists()] == []
