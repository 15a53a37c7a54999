# SPDX-License-Identifier: BSD-3-Clause
"""Each of our own checks objects to what it should."""

import shutil
from pathlib import Path

import pytest

from build.paths import CHECKOUT
from checks import files, spdx, tcb, tidy

TAG = "/* SPDX-License-Identifier: {} */"


@pytest.mark.parametrize(
    ("name", "text", "accepted"),
    [
        ("services/a.c", TAG.format("BSD-3-Clause"), True),
        ("boot/a.c", TAG.format("GPL-2.0+"), True),
        ("services/a.c", TAG.format("GPL-2.0+"), False),
        ("boot/a.c", TAG.format("SSPL-1.0"), False),
        ("boot/a.c", "int a;", False),
    ],
)
def test_licence_lines(name, text, accepted):
    assert (spdx.problem(Path(name), text) is None) == accepted


def test_scripts_are_found_by_their_first_line():
    scripts = files.files_of("shell")
    assert Path(".ci/run") in scripts
    assert Path("Makefile") not in scripts


def test_clang_tidy_reports_a_null_dereference(tmp_path):
    shutil.copy(CHECKOUT / ".clang-tidy", tmp_path)
    source = tmp_path / "a.c"
    source.write_text("int f(void) { int i = 1; int *p = POINTER; return *p + i; }")
    assert tidy.findings(source, ["-DPOINTER=&i"]) == ""
    assert "NullDereference" in tidy.findings(source, ["-DPOINTER=0"])


def test_tcb_counts_directives_but_not_comments(tmp_path):
    twins = [tmp_path / "a.S", tmp_path / "b.h"]
    for file in twins:
        file.write_text("/*\n * Why\n */\n#define A 1\n\nret\n")
    assert tcb.code_lines(twins) == dict.fromkeys(twins, 2)


def test_tcb_leaves_no_service_code_out():
    assert tcb.part_of(Path("services/t-tx/a.c")) == "services/t-tx"
    assert tcb.part_of(Path("services/anything/else.h")) == tcb.SHARED
    assert tcb.part_of(Path("tests/host/a.c")) is None
