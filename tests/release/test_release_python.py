# SPDX-License-Identifier: BSD-3-Clause
"""The Python names of the release's docs/lab.md."""

import inspect
import json
import re
from pathlib import Path

import pytest
from source_trees import TODAY

MEMBERS = {
    "lab.board:Board": "__init__ __enter__ __exit__ run start tcp_host crash reboot "
    "reboot_from_linux restore qmp set_switch power_cycle",
    "lab.console:Console": "expect mark",
    "lab.wire:Wire": "send flood capture save",
    "lab.peer:Peer": "arp ping echo",
    "lab.agent:Agent": "request status metrics quarantine release set_rules curl cna",
    "lab.shell:Job": "wait stop",
    "lab.capture:Capture": "expect until take",
}
NAMES = [
    *(f"{owner}.{name}" for owner, names in MEMBERS.items() for name in names.split()),
    "lab.shell:Result",
    "lab.releases:image",
    "lab.releases:release",
    "lab.releases:private_key_file",
    "lab.releases:public_key_file",
    "lab.releases:public_key",
    "lab.releases:trusted_by_the_lab",
]
NO_DEFAULT = repr(inspect.Parameter.empty)


@pytest.fixture(scope="module")
def signatures(release):
    script = Path(__file__).with_name("print_signatures.py")
    return [json.loads(tree.python(script, *NAMES).stdout) for tree in (release, TODAY)]


def positional(parameters):
    return [each for each in parameters if "POSITIONAL" in each[1]]


@pytest.mark.parametrize("name", NAMES)
def test_a_call_means_what_it_did(signatures, name):
    then, now = (tree[name] for tree in signatures)
    assert [each for each in then if each not in now] == []
    assert positional(now)[: len(positional(then))] == positional(then)
    assert [each for each in now if each not in then and each[2] == NO_DEFAULT] == []


@pytest.mark.parametrize(
    ("suite", "listing", "pattern", "names"),
    [
        (
            "conformance",
            ["-p", "rogue_fixtures", "--fixtures"],
            r"^(\w+) .*-- ",
            "target wire peer board new_board rogue onlooker",
        ),
        ("agent", ["--fixtures"], r"^(\w+) .*-- ", "agent_board"),
        (
            "conformance",
            ["--markers"],
            r"^@pytest\.mark\.(\w+)",
            "guarantee kernel_warning needs dirty core",
        ),
        (
            "conformance",
            ["--help"],
            r"^  --([\w-]+)",
            "cna-config firmware-root mode evidence interface serial reset-command",
        ),
    ],
    ids=["fixtures", "agent's fixture", "markers", "options"],
)
def test_the_suite_offers_what_it_did(suite, listing, pattern, names):
    output = TODAY.python(
        *("-m", "pytest", "-o", "pythonpath=tools tests/conformance"),
        *(f"tests/{suite}/conftest.py", *listing),
    ).stdout
    assert set(names.split()) <= set(re.findall(pattern, output, re.MULTILINE))


def test_a_test_module_can_import_the_rogues_files():
    code = "import sys; sys.path.append('.'); from rogue_driver import guest_files"
    TODAY.python("-c", code, cwd=TODAY.root / "tests/conformance")


def test_a_script_can_catch_the_boards_death():
    TODAY.python("-c", "from lab.errors import BoardDied")
