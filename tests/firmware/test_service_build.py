# SPDX-License-Identifier: BSD-3-Clause
"""Building a user's folder into a sandboxed service."""

import pytest
from elftools.elf.elffile import ELFFile

from build import service
from build.firmware import firmware
from build.step import BuildError
from cna import config

HEAD = "#include <cna/service.h>\n"
RUN = "uint64_t cna_service_run(void) { %s }\n"


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "a user's $folder"
    path.mkdir()
    return path


def build(folder, source):
    (folder / "main.c").write_text(HEAD + source)
    # Services with the same file names share their objects in the cache.
    (folder / "service.mk").touch()
    return firmware(config.load(), service=str(folder))


def test_an_edit_changes_the_image(folder):
    first, second = (build(folder, RUN % f"return {n};") for n in (1, 2))
    assert first.bin.read_bytes() != second.bin.read_bytes()


@pytest.mark.long
def test_service_mk_is_obeyed_though_written_on_windows(folder):
    settings = "\ufeffSERVICE_STACK_KIB := 64\r\nSERVICE_CFLAGS += -DSOON=0\r\n"
    (folder / "service.mk").write_bytes(settings.encode())
    built = build(folder, RUN % "return SOON;")
    with built.service_elf.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".symtab")
        [stack] = symbols.get_symbol_by_name("CNA_SERVICE_STACK_SIZE")
    assert stack["st_value"] == 64 * 1024


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("", "undefined reference to .cna_service_run"),
        (RUN % "return oops;", r"main\.c:2:.*oops"),
        (RUN % "return cna_now_us() * 1.5;", "floating-point"),
        ("__thread int n;" + RUN % "return n++;", "thread-local"),
        (
            "__attribute__((constructor)) void f(void) { cna_now_us(); }"
            + RUN % "return 0;",
            "no constructors",
        ),
    ],
    ids=["no entry", "typo", "float", "thread-local", "constructor"],
)
def test_what_cannot_work_is_refused_with_its_reason(folder, source, reason):
    with pytest.raises(BuildError, match=reason):
        build(folder, source)


def test_a_folder_that_is_no_service_is_refused(folder):
    with pytest.raises(BuildError, match="name one of agent, echo"):
        service.find(str(folder / "missing"))
    with pytest.raises(BuildError, match="it has no C file"):
        service.find(str(folder))
    (folder / "main copy.c").touch()
    with pytest.raises(BuildError, match=r"main copy\.c: make cannot build"):
        firmware(config.load(), service=folder)


def test_a_service_that_does_not_fit_names_the_setting(folder):
    source = "char big[3 << 20];" + RUN % "return cna_receive(big, sizeof(big));"
    with pytest.raises(BuildError, match=r"do not fit in memory\.secure_mib = 4"):
        build(folder, source)


def test_the_agent_is_not_built_without_its_certificates():
    with pytest.raises(config.ConfigError, match=r"agent\.operator_ca"):
        firmware(config.load(), service="agent")
