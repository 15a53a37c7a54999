# SPDX-License-Identifier: BSD-3-Clause
"""Guards against a lockdown that fails, and against what real silicon does."""

from control import DROP, FALSE, TRUE, Control

LOCKDOWN = "tests/conformance/test_lockdown.py::test_"
SECRETS = "tests/agent/test_secrets_"

CONTROLS = [
    Control(
        "G6",
        "phy-by-id",
        TRUE,
        "tests/conformance/test_second_phy.py"
        "::test_both_worlds_have_the_network_through_a_ksz9031[ksz9031-at-7]",
    ),
    Control(
        "T17",
        "masters-closed",
        DROP,
        f"{SECRETS}board.py::test_failed_dma_probe_leaves_no_secure_master_and_no_secret",
    ),
    Control(
        "T39",
        "secrets-fail-closed",
        FALSE,
        f"{SECRETS}calls.py::test_a_missing_protection_withholds_the_fused_secret",
    ),
    Control(
        "T40",
        "spl-dram-mirror",
        FALSE,
        "tests/updates/test_spl_dram.py::test_an_ignored_address_bit_is_found[30]",
    ),
    Control(
        "T40",
        "dram-mirror",
        FALSE,
        f"{SECRETS}board.py::test_mirrored_dram_is_reported_and_gets_no_secret",
    ),
    Control(
        "T41",
        "refusals-are-errors",
        DROP,
        f"{LOCKDOWN}the_gaskets_answer_a_refused_access_with_an_error",
    ),
    Control(
        "T41",
        "serror-not-handed-back",
        TRUE,
        "tests/conformance/test_late_aborts.py"
        "::test_every_closed_place_refuses_a_store_late_and_it_is_counted",
    ),
    Control(
        "T41",
        "copy-masks-serrors",
        DROP,
        "tests/conformance/test_g5_memory.py"
        "::test_copy_that_the_bus_refuses_is_refused_and_the_monitor_goes_on",
    ),
]
