# SPDX-License-Identifier: BSD-3-Clause
"""A mutation follows the shape of the code behind its anchor."""

import shutil
import subprocess
import sys

import pytest

from build.paths import CHECKOUT
from checks.guards import GuardError, Mutation, mutate

ANCHOR = "/* guard: it */"


def marked(code):
    return code.replace("@", ANCHOR)


@pytest.mark.parametrize(
    "code",
    [
        "@ if («a || f(b, c)») x();",
        "@\n/* Why (not). */ while (\n«a == ')'»\n) x();",
        '@ for (i = f(a), j = 0; «i < g(";")»; i++) x();',
        "@ return «a ? b : c && d»;",
        "@ const bool ok = «a <= b && c[i = 1]»;",
        "@ s->flags[a == b] |= «1U << 2»;",
        "{ @ .size = «f(1, 2) + 3», .other = 4 }",
        "{ A, @ «B» }",
        "if (a || @ «f(b && c) != 0» || d) x();",
        "if (a && (@ «b >= c»)) x();",
        "x = @ «a > b» ? c : d;",
        "@\n#define SIZE «(1U + \\\n\t2U)» /* Why */\nint x;",
    ],
)
def test_the_value_that_changes(code):
    source = marked(code).replace("«", "").replace("»", "")
    wanted = marked(code).replace("«", "((").replace("»", ") + 1)")
    assert mutate(source, "it", Mutation.PLUS_ONE) == wanted


@pytest.mark.parametrize(
    ("code", "mutation", "status"),
    [
        ("int a = 1; if (a) @ a = 2; else a = 3; return a;", Mutation.DROP, 1),
        ("int a = 1; @ if (!a) { a = 2; } else { a = 3; } return a;", Mutation.DROP, 1),
        ("int a = 1; @ if (a++) return 9; return a;", Mutation.FALSE, 2),
        ("int a = 0; @ if (a) return 9; return a;", Mutation.TRUE, 9),
        ("@ return 5;", Mutation.ZERO, 0),
        ("@ return 5;", Mutation.ALL_ONES, 255),
        ("@ return 5;", Mutation.MINUS_ONE, 4),
    ],
)
def test_what_a_mutant_does(tmp_path, code, mutation, status):
    source = mutate(marked(f"int main(void) {{ {code} }}"), "it", mutation)
    program = tmp_path / "mutant"
    subprocess.run(["cc", "-xc", "-", "-o", program], input=source.encode(), check=True)
    assert subprocess.run([program]).returncode == status


@pytest.mark.parametrize(
    ("code", "mutation"),
    [("if (a || @ b) x();", Mutation.DROP), ("{ @ return; }", Mutation.TRUE)],
)
def test_a_mutation_that_does_not_fit_is_refused(code, mutation):
    with pytest.raises(GuardError):
        mutate(marked(code), "it", mutation)


def test_anchors_and_controls_that_do_not_match_are_named(tmp_path):
    for name in ("tools", "services/include", "tests/controls", "tests/proofs"):
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    (tmp_path / "apps").mkdir()
    (tmp_path / "apps/a.c").write_text(marked("@ x();"))
    done = subprocess.run(
        [sys.executable, "tests/controls/run.py", "--apply-only"],
        cwd=tmp_path,
        env={"PYTHONPATH": "tools"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    for complaint in (
        "apps/a.c: no control takes out the guard it",
        "its guard is marked 0 times",
        "there is no such test",
        "the docs have no such guarantee or threat",
    ):
        assert complaint in done.stderr
