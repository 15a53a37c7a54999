# SPDX-License-Identifier: BSD-3-Clause
"""BL31's reset, compiled for this host, beside a core that wants its own."""

import subprocess
from pathlib import Path

from secrets_spec import Cause

from build.paths import CHECKOUT

STUBS = Path(__file__).with_name("secrets_host")
# Linux's core waits for the lock, and so has it whenever it comes free. The last
# step before the watchdog is the call to the other cores.
RIVAL = """
#include <stdlib.h>
#include <mx8_private.h>
#include <platform_def.h>
void mx8_open_gate(uintptr_t gate) {}
void cna_port_lock(void) {}
void cna_port_unlock(void) {
    static int has_asked;
    if (!has_asked++) mx8_reset_board(CNA_CAUSE_LINUX);
}
void mx8_tick_all_cores(void) { exit(snvs[0x9c / 4] >> 24 & 7); }
int main(void) { cna_reset_board(); }
"""


def test_linux_cannot_put_its_own_cause_on_the_monitors_reset(pytestconfig, tmp_path):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    platform = sources / "tf-a-plat/common"
    includes = (STUBS, platform / "include", sources / "services/include")
    (tmp_path / "rival.c").write_text(RIVAL)
    command = [
        *("cc", "-DCNA_SERVICE_KIND=1", "-ffunction-sections", "-Wl,--gc-sections"),
        *(f"-I{include}" for include in includes),
        *(platform / f"mx8_{name}.c" for name in ("kept", "watchdog")),
        *(tmp_path / "rival.c", "-o", tmp_path / "reset"),
    ]
    subprocess.run(command, check=True)
    assert subprocess.run([tmp_path / "reset"], check=False).returncode == Cause.MONITOR
