# SPDX-License-Identifier: BSD-3-Clause

import os
import re
import subprocess

from build.paths import CHECKOUT


def test_each_described_target_is_listed_once_and_the_demo_first():
    files = [CHECKOUT / "Makefile", *CHECKOUT.glob("mk/*.mk")]
    rules = "".join(file.read_text() for file in files)
    described = re.findall(r"^([\w.-]+):.* ## (.*)", rules, re.MULTILINE)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
    output = subprocess.check_output(["make"], cwd=CHECKOUT, env=environment, text=True)
    listed = re.findall(r"^  make (\S+) +(.*)", output, re.MULTILINE)
    assert sorted(listed) == sorted(described)
    assert listed[0][0] == "demo"
