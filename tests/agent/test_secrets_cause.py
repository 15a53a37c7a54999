# SPDX-License-Identifier: BSD-3-Clause
"""What BL31 keeps in SNVS for the next boot, compiled for this host."""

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
REQUEST_MARK, TRIED = 0xC4B1_0000, 0xC
NONE, CONFIRM = 0, 2
# All that a boot does with SNVS before the boot loader's report.
BOOT = """
#include <stdio.h>
#include <stdlib.h>
#include <cna/port.h>
#include <mx8_private.h>
#include <platform_def.h>
void mx8_open_gate(uintptr_t gate) {}
int main(int argc, char **argv) {
    struct cna_update_setup setup;
    snvs[0x94 / 4] = strtoul(argv[1], NULL, 10);
    mx8_recall_update(&setup);
    mx8_kept_setup();
    cna_port_keep_flags(CNA_KEPT_QUARANTINE);
    cna_port_keep_lease(1);
    printf("%u %u", setup.request, snvs[0x94 / 4]);
}
"""


def build(pytestconfig, tmp_path, main):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    platform = sources / "tf-a-plat/common"
    includes = (STUBS, platform / "include", sources / "services/include")
    (tmp_path / "main.c").write_text(main)
    command = [
        *("cc", "-DCNA_SERVICE_KIND=1", "-ffunction-sections", "-Wl,--gc-sections"),
        *(f"-I{include}" for include in includes),
        *(platform / f"mx8_{name}.c" for name in ("kept", "watchdog")),
        *(tmp_path / "main.c", "-o", tmp_path / "main"),
    ]
    subprocess.run(command, check=True)
    return tmp_path / "main"


def test_linux_cannot_put_its_own_cause_on_the_monitors_reset(pytestconfig, tmp_path):
    program = build(pytestconfig, tmp_path, RIVAL)
    assert subprocess.run([program], check=False).returncode == Cause.MONITOR


def test_spls_mark_hides_no_request_and_is_left_alone(pytestconfig, tmp_path):
    program = build(pytestconfig, tmp_path, BOOT)
    for request in NONE, CONFIRM:
        word = REQUEST_MARK | TRIED | request
        output = subprocess.check_output([program, str(word)], text=True)
        assert output == f"{request} {word}"
