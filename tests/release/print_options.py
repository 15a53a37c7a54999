# SPDX-License-Identifier: BSD-3-Clause
"""Print each command of `cna` with each option that its help lists."""

import io
import re
from contextlib import redirect_stdout, suppress

from cna.cli import main


def print_options(*words):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main([*words, "--help"])
    for option in re.findall(r"[ \[](--?[a-z][\w-]*)", output.getvalue()):
        print(*words, option)
    for command in re.findall(
        r"^    ([a-z]+)(?:  |$)", output.getvalue(), re.MULTILINE
    ):
        print_options(*words, command)


if __name__ == "__main__":
    print_options()
