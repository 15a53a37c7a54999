# SPDX-License-Identifier: BSD-3-Clause
import sys

from cna.cli import main

sys.exit(main())
