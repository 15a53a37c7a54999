# SPDX-License-Identifier: BSD-3-Clause
"""Each guard against a weakness of TF-A's own, left out."""

from control import Control

COMPAT = "tf-a-plat/common/compat"
ENTRIES = "tests/platforms/test_entries.py"
TRAPS = f"{ENTRIES}::test_bad_cores_are_refused_and_traps_handed_back"

CONTROLS = [
    Control(
        name="one-core-too-many",
        file="tf-a-plat/common/mx8_topology.c",
        old="core < PLATFORM_CORE_COUNT",
        new="core <= PLATFORM_CORE_COUNT",
        test=f"{TRAPS}[2.8]",
    ),
    *(
        Control(
            name=f"trap-panics-on-{version}",
            file=f"{COMPAT}/compat.mk",
            old="-Wl,--wrap=${TFA_SYNC_ENTRY}",
            new="",
            test=f"{TRAPS}[{version}]",
        )
        for version in ("2.8", "2.12")
    ),
    Control(
        name="serror-loses-the-way-back",
        file=f"{COMPAT}/serror_on_entry.S",
        old="\tmsr\telr_el3, x26\n",
        new="",
        test=f"{ENTRIES}::test_an_exception_on_entry_keeps_the_way_back",
    ),
    Control(
        name="cycles-counted-on-2.8",
        file="tf-a-plat/common/mx8_core.c",
        old="~(MDCR_SCCD_BIT | MDCR_MCCD_BIT)",
        new="UINT64_MAX",
        test="tests/platforms/test_tfa_src.py::test_the_lab_passes_on_the_tree[sandbox]",
    ),
    Control(
        name="cached-rings-on-2.8",
        file=f"{COMPAT}/compat.mk",
        old="TFA_SECTION_DOT\t\t:=\n",
        new="TFA_SECTION_DOT := .\n",
        test="tests/platforms/test_tfa_src.py"
        "::test_no_section_strays_from_the_linker_script[2.8]",
    ),
]
