# SPDX-License-Identifier: BSD-3-Clause
"""Run the kernel's checkpatch on the driver patch."""

import subprocess
import sys

from lab.upstream import linux
from lab.upstream.step import BuildError

# A new file needs a MAINTAINERS entry only when the patch goes upstream.
OPTIONS = ("--strict", "--no-signoff", "--show-types", "--ignore=FILE_PATH_CHANGES")


def main() -> int:
    try:
        tree = linux.source()
    except BuildError as error:
        sys.exit(str(error))
    command = ["scripts/checkpatch.pl", *OPTIONS, str(linux.DRIVER_PATCH)]
    return subprocess.run(command, cwd=tree, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
