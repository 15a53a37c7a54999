# SPDX-License-Identifier: BSD-3-Clause
"""The docs' links lead somewhere, and the tests that they name exist."""

import re

import pytest

from build.paths import CHECKOUT

DOCS = sorted((CHECKOUT / "docs").rglob("*.md"))
PAGES = [*sorted(CHECKOUT.glob("*.md")), *DOCS]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_named_tests_exist(page):
    sources = "".join(path.read_text() for path in CHECKOUT.glob("tests/**/test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", page.read_text()))
    assert named <= set(re.findall(r"^ *def (test_\w+)", sources, re.MULTILINE))
