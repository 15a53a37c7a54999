# SPDX-License-Identifier: BSD-3-Clause
"""docs/guide/writing-a-service.md, followed to the letter."""

import os
import re
import subprocess
import sys

import pytest

from build.paths import CHECKOUT

PAGE = CHECKOUT / "docs/guide/writing-a-service.md"
TIMEOUT = 120


def block(language):
    (text,) = re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.M | re.S)
    return text


@pytest.mark.long
def test_example_answers_in_the_lab(tmp_path, shared_target):
    folder = tmp_path / "my 1st $service's folder"
    folder.mkdir()
    (folder / "hello.c").write_text(block("c"))
    (folder / "ask.py").write_text(block("python"))
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}

    with (
        shared_target.paused(),
        subprocess.Popen(
            ["sh", "-c", f"exec {block('sh')}"],
            cwd=folder,
            env={**environment, "CNA": str(CHECKOUT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as lab,
    ):
        try:
            said = ""
            while "The board is up" not in said:
                line = lab.stdout.readline()
                assert line, said
                said += line
            answer = subprocess.check_output(
                [sys.executable, "ask.py"], cwd=folder, text=True, timeout=TIMEOUT
            )
        finally:
            lab.terminate()
            lab.communicate(timeout=TIMEOUT)

    assert "warning:" not in said
    promised = block("console").splitlines()[-1]
    assert re.fullmatch(
        re.sub(r"(?<=[td] )\d+", r"[1-9]\\d*", promised), answer.strip()
    )
