# SPDX-License-Identifier: BSD-3-Clause
"""Each of our own checks objects to what it should."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from build import uboot
from build.paths import CHECKOUT, cache_area
from checks import compile_flags, coverage, files, includes, spdx, tcb, tidy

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


def test_u_boots_files_are_linted_with_headers_that_no_other_build_changes():
    source = uboot.OVERLAY / uboot.BOARD_FOLDER / "fit_kernel.c"
    command = ["clang", "-M", *compile_flags.flags_for(source), source]
    headers = [
        Path(word) for word in subprocess.check_output(command, text=True).split()
    ]
    varying = ("generated/*.h", "configs/nitrogen8m.h", "cna/*.h")
    for pattern in varying:
        found = [header for header in headers if header.match(pattern)]
        assert found, pattern
        assert not any(h.is_relative_to(cache_area("work")) for h in found)


def test_tcb_counts_directives_but_not_comments(tmp_path):
    twins = [tmp_path / "a.S", tmp_path / "b.h"]
    for file in twins:
        file.write_text("/*\n * Why\n */\n#define A 1\n\nret\n")
    assert tcb.code_lines(twins) == dict.fromkeys(twins, 2)


def test_tcb_leaves_no_service_code_out():
    assert tcb.part_of(Path("services/t-tx/a.c")) == "services/t-tx"
    assert tcb.part_of(Path("services/anything/else.h")) == "services/anything"
    assert tcb.part_of(Path("tests/host/a.c")) is None


def test_tcb_fails_one_line_above_any_ceiling(capsys):
    assert tcb.report(tcb.CEILINGS) == 0
    for name, ceiling in tcb.CEILINGS.items():
        assert tcb.report(tcb.CEILINGS | {name: ceiling + 1}) == 1
        assert f"above the ceiling of {ceiling}" in capsys.readouterr().err


def write_tree(root, texts):
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize(
    ("calls", "other_files", "complaint"),
    [
        ("f(0) + f(1)", {}, ""),
        ("f(0)", {}, "services/new is below 95%"),
        ("f(0) + f(1)", {"services/newer/b.c": ""}, "newer/b.c is in no test program"),
    ],
)
def test_coverage_holds_new_folders_too(
    tmp_path, capsys, calls, other_files, complaint
):
    code = f"int f(int a) {{ return a ? 0 : 0; }} int main() {{ return {calls}; }}"
    write_tree(tmp_path, {"services/new/a.c": code, **other_files})
    program = tmp_path / "a"
    clang = ["clang", "-fprofile-instr-generate", "-fcoverage-mapping"]
    subprocess.run([*clang, tmp_path / "services/new/a.c", "-o", program], check=True)
    profile = {"LLVM_PROFILE_FILE": f"{program}.profraw"}
    subprocess.run([program], env=os.environ | profile, check=True)

    status = coverage.report(tmp_path, coverage.measure(tmp_path, [program]), 95)
    assert status == bool(complaint)
    assert complaint in capsys.readouterr().err


LAYERED = {
    "services/include/cna/port.h": "#include <string.h>",
    "services/base/low.h": "#include <cna/port.h>",
    "services/t-tx/tx.h": '#include "low.h"',
    "services/t-tx/tx.c": '#include "tx.h"',
    "services/t-rx/rx.h": "",
    "sdk/include/libc/string.h": "",
    "tf-a-plat/common/port.c": "#include <tx.h>\n#include <board.h>",
    "tf-a-plat/one/board.h": "",
    "apps/a/link.h": "",
    "apps/a/link.c": '#include "tcp.h"',
    "apps/a/port/tcp.h": "",
    "apps/b/link.h": "",
    "apps/b/tcp.c": '#include "link.h"',
}


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("services/base/a.c", '#include "rx.h"', "t-rx/rx.h, which is not in a lower"),
        ("services/t-tx/a.c", " # include <rx.h>", "t-rx/rx.h, which is not"),
        ("services/base/a.S", '#include "../t-rx/rx.h"', "t-rx/rx.h, which is not"),
        ("services/entry/a.c", "#include <board.h>", "one/board.h, which is not"),
        ("services/new/a.c", "", "services/new has no layer"),
        ("apps/a/port/tcp.c", '#include "link.h"', "include each other: apps/a/"),
    ],
)
def test_an_include_against_the_direction_is_named(tmp_path, name, text, complaint):
    write_tree(tmp_path, LAYERED)
    assert includes.problems(includes.read_graph(tmp_path)) == []
    write_tree(tmp_path, {name: text})
    [problem] = includes.problems(includes.read_graph(tmp_path))
    assert complaint in problem
