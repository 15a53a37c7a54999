# SPDX-License-Identifier: BSD-3-Clause
"""Each protection of the board's lockdown, left out."""

from control import Control

PLATFORM = "tf-a-plat/common"
MEMORY = f"{PLATFORM}/mx8_lock_memory.c"
PERIPHERALS = f"{PLATFORM}/mx8_lock_peripherals.c"
SOC = "tf-a-plat/nitrogen8m/n8m_soc.c"
DMA = f"{PLATFORM}/mx8_lock_dma.c"
PSCI = f"{PLATFORM}/mx8_psci.c"

REACH = "tests/conformance/test_lockdown.py"
BOOT = "tests/conformance/test_lockdown_boot.py"
CALLS = "tests/conformance/test_lockdown_calls.py"
KERNEL_LIFE = "tests/conformance/test_life_kernel.py"

DEVICES = {
    "enet": "CSU_CSL_ENET1",
    "fuses": "CSU_CSL_OCOTP_CTRL",
    "snvs": "CSU_CSL_SNVS_HP",
}
CONTROLLERS = {
    "csu": "CSU_CSL_CSU",
    "tzasc": "CSU_CSL_TZASC",
    "rdc": "CSU_CSL_RDC",
    "src": "CSU_CSL_SRC",
    "gpc": "CSU_CSL_GPC",
    "counter": "CSU_CSL_SysCounter_CTRL",
    "romcp": "CSU_CSL_ROMCP",
    "ddrc": "CSU_CSL_DDRC_SEC",
}

CONTROLS = [
    Control(
        name="open-carve-out",
        file=MEMORY,
        old="REGION(BL31_SIZE, TZC_ATTR_SP_S_RW)",
        new="REGION(BL31_SIZE, TZC_ATTR_SP_ALL)",
        test=f"{REACH}::test_dev_mem_cannot_reach[carve-out]",
    ),
    Control(
        name="open-alias",
        file=MEMORY,
        old="{ 0U, TZC_ATTR_SP_S_RW }",
        new="{ 0U, TZC_ATTR_SP_ALL }",
        test=f"{REACH}::test_dev_mem_cannot_reach[carve-out-alias]",
    ),
    Control(
        name="unlocked-tzasc",
        file=MEMORY,
        old="mmio_setbits_32(MX8_IOMUXC_GPR1, GPR1_TZASC_BOOT_LOCK);",
        new="",
        test=f"{REACH}::test_tzasc_is_locked",
    ),
    *(
        Control(
            name=f"open-{name}",
            file=PERIPHERALS,
            old=f"(slave == {slave})",
            new="false",
            test=f"{REACH}::test_dev_mem_cannot_reach[{name}]",
        )
        for name, slave in DEVICES.items()
    ),
    *(
        Control(
            name=f"open-{name}",
            file=SOC,
            old=f"\t{slave},",
            new="",
            test=f"{REACH}::test_dev_mem_cannot_reach[{name}]",
        )
        for name, slave in CONTROLLERS.items()
    ),
    Control(
        name="unlocked-csu",
        file=PERIPHERALS,
        old="(CSU_SEC_LEVEL_4 | CSL_LOCK)",
        new="CSU_SEC_LEVEL_4",
        test=f"{REACH}::test_csu_is_locked",
    ),
    Control(
        name="m4-in-enets-domain",
        file=PERIPHERALS,
        old="(DID1 | LCK)",
        new="(DID0 | LCK)",
        test=f"{REACH}::test_m4_is_in_reset_and_locked_out_of_enets_domain",
    ),
    *(
        Control(
            name=f"secure-dma-to-{kind}",
            file=DMA,
            old="return (masters[n] & ~secure) | SA_LOCKS",
            new="return (0U & ~secure) | SA_LOCKS",
            test=f"{REACH}::test_dma_cannot_reach[{kind}]",
        )
        for kind in ("memory", "registers")
    ),
    Control(
        name="guessed-sa-index",
        file=DMA,
        old="enet_bit = find_enet_bit();",
        new="enet_bit = true ? SA_NON_SECURE(8U) : find_enet_bit();",
        test=f"{BOOT}::test_enets_sa_index_is_found_where_usdhc1_usually_is",
    ),
    Control(
        name="nxp-sip-call",
        file=f"{PLATFORM}/mx8_sip.c",
        old="case IMX_SIP_GET_SOC_INFO:",
        new="case IMX_SIP_GPC: SMC_RET1(handle, imx_gpc_handler(smc_fid, x1, x2, x3));"
        "case IMX_SIP_GET_SOC_INFO:",
        test=f"{CALLS}::test_of_nxps_sip_calls_only_the_two_version_queries_exist",
    ),
    Control(
        name="any-idle-state",
        file=PSCI,
        old="if (power_state != 0U) {",
        new="if (false) {",
        test=f"{CALLS}::test_standby_is_the_only_idle_state",
    ),
    Control(
        name="last-core-off",
        file=PSCI,
        old="if (cores_on > 1U) {",
        new="if (cores_on > 0U) {",
        test=f"{CALLS}::test_last_core_cannot_go_off",
    ),
    Control(
        name="uncounted-bus-error",
        file=f"{PLATFORM}/mx8_aborts.c",
        old="cna_count_bus_error();",
        new="",
        test=f"{CALLS}::test_monitor_counts_each_bus_error_and_hands_it_back",
    ),
    Control(
        name="no-tick-on-started-cores",
        file=PSCI,
        old="mx8_tick_start_core();",
        new="write_sctlr_el3(read_sctlr_el3() & ~SCTLR_A_BIT);",
        test=f"{KERNEL_LIFE}::test_timer_serves_from_each_core_alone",
    ),
]
