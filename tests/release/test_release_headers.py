# SPDX-License-Identifier: BSD-3-Clause
"""The numbers, layouts and prototypes that drivers and services were built with."""

import json
import re

import pytest
from source_trees import TODAY

from cna import boot

HEADERS = [
    "smc",
    "errors",
    "service",
    "manage",
    "policy",
    "update",
    "udp",
    "sandbox_abi",
]
# This counts the members of an enum that may grow.
MAY_GROW = {"CNA_CODES"}


def clang(tree, *arguments):
    folders = (f"-I{folder.parent}" for folder in tree.root.glob("*/include/cna"))
    return tree.run("clang", "-Werror", *folders, *arguments).stdout


def constants(tree, source):
    macros = clang(tree, "-E", "-dM", source)
    return re.findall(r"^#define (CNA_\w+) \S", macros, re.MULTILINE)


def declarations(tree, source):
    """Integer expressions that between them describe what `source` declares."""
    unit = json.loads(clang(tree, "-fsyntax-only", "-Xclang", "-ast-dump=json", source))
    for node in unit["inner"]:
        name, members = node.get("name", ""), node.get("inner", [])
        if not name.startswith("cna_"):
            continue
        if node["kind"] == "EnumDecl":
            yield f"sizeof(enum {name})"
            yield from (m["name"] for m in members if m["kind"] == "EnumConstantDecl")
        elif node["kind"] == "RecordDecl":
            yield f"sizeof(struct {name})"
            for field in (m for m in members if m["kind"] == "FieldDecl"):
                yield f"__builtin_offsetof(struct {name}, {field['name']})"
                yield has_type(f"((struct {name} *)0)->{field['name']}", field)
        else:
            yield has_type(name, node)


def has_type(expression, node):
    wanted = node["type"]["qualType"]
    return f"__builtin_types_compatible_p(__typeof__({expression}), {wanted})"


def evaluate(tree, source, expressions):
    prints = "".join(f'printf("%lld\\n", (long long)({e}));\n' for e in expressions)
    main, program = source.with_name("main.c"), source.with_name("main")
    main.write_text(
        f"{source.read_text()}#include <stdio.h>\nint main(void) {{\n{prints}}}\n"
    )
    clang(tree, main, "-o", program)
    return dict(zip(expressions, tree.run(program).stdout.split(), strict=True))


@pytest.mark.parametrize("header", HEADERS)
def test_a_header_declares_what_it_did(release, tmp_path, header):
    source = tmp_path / "user.c"
    source.write_text(f"#include <cna/{header}.h>\n")
    found = {*constants(release, source), *declarations(release, source)}
    expressions = sorted(found - MAY_GROW)
    assert expressions
    assert evaluate(TODAY, source, expressions) == evaluate(
        release, source, expressions
    )


def test_the_boot_loaders_calls_keep_their_numbers(release, tmp_path):
    header = release.root / "tf-a-plat/common/include/mx8_boot_calls.h"
    calls = re.findall(r"#define MX8_(BOOT_\w+)\s+(0xc2\w+)U", header.read_text())
    then = {f"CNA_{name}": str(int(number, 16)) for name, number in calls}
    source = tmp_path / "user.c"
    source.write_text("#include <cna/boot.h>\n")
    assert len(then) == 9
    assert evaluate(TODAY, source, list(then)) == then


def test_python_reads_the_releases_names_from_the_header(release):
    code = "from lab.image.record import *; print(*STATES); print(*CODES[1:])"
    states, codes = map(str.split, release.python("-c", code).stdout.splitlines())
    assert list(boot.SLOT_STATES[: len(states)]) == states
    assert list(boot.CODES[1 : 1 + len(codes)]) == codes
