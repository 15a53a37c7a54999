# SPDX-License-Identifier: BSD-3-Clause
"""Each guard of the sandbox, left out."""

from control import Control

TURNS = "services/sandbox/sandbox.c"
CALLS = "services/sandbox/sandbox_calls.c"
HEALTH = "services/sandbox/sandbox_health.c"
SHARE = "services/sandbox/sandbox_share.c"
TASK = "services/sandbox/sandbox_task.c"
MEMORY = "tf-a-plat/common/sandbox/mx8_sandbox_memory.c"
SWITCH = "tf-a-plat/common/sandbox/mx8_sandbox.c"

POINTERS = "a_pointer_outside_the_services_memory_is_refused"
FAULT = "a_fault_restarts_the_service_and_loses_no_frame"
ADDRESS = "an_address_is_set_whole_and_read_with_clean_padding"
HOLDS = "a_service_that_keeps_failing_holds_linux_until_it_is_well"
POINTER_CHECKS = {
    "receive": "(frame == NULL) ? CNA_E_RANGE : cna_receive",
    "send": "(frame == NULL) ? CNA_E_RANGE : cna_send",
    "endpoint": "cna_get_endpoint();\n\n\tif (to == NULL)",
    "status": "get_status(void *to)\n{\n\tif (to == NULL)",
    "secrets": "get_secrets(void *to)\n{\n\tif (to == NULL)",
    "new-policy": "from == NULL",
    "policy": "policy == NULL",
    "counters": "counters == NULL",
}
# Left as Linux set it, each register lets the service run that instruction.
TRAPS = {
    "simd": ("cpacr_el1", "0U"),
    "virtual_counter": ("cntkctl_el1", "0U"),
    "debug_channel": ("mdscr_el1", "MDSCR_TRAP_CHANNEL"),
    "cycle_counter": ("pmuserenr_el0", "0U"),
}


def on_host(name, file, old, new, test):
    return Control(f"sandbox-{name}", file, old, new, f"sandbox:{test}")


def in_switch(name, old, new, test, file=SWITCH):
    node = f"tests/agent/test_sandbox_isolation.py::test_{test}"
    return Control(f"sandbox-{name}", file, old, new, node)


CONTROLS = [
    on_host("range-end", CALLS, "region_size - size", "region_size", POINTERS),
    on_host(
        "range-wraps",
        CALLS,
        "(size <= region_size) && ",
        "",
        "a_length_cannot_wrap_round",
    ),
    on_host(
        "writes-constants",
        CALLS,
        "receive(writable(",
        "receive((void *)readable(",
        POINTERS,
    ),
    on_host(
        "keeps-memory", TASK, "(void)memset(&memory->ram[at], 0, size);", "", FAULT
    ),
    on_host(
        "keeps-registers",
        TASK,
        "(void)memset(&task->registers, 0, sizeof(task->registers));",
        "",
        FAULT,
    ),
    on_host(
        "share",
        SHARE,
        "share->paid_until_us += time_to_earn(charge_us);",
        "",
        "linuxs_calls_cannot_raise_the_share",
    ),
    on_host(
        "saves-up",
        SHARE,
        "share->paid_until_us < start_us",
        "0",
        "a_long_idle_time_saves_up_only_a_short_burst",
    ),
    on_host(
        "rest",
        SHARE,
        " + (charge_us / REST_DIVISOR)",
        "",
        "a_tick_right_after_a_slice_in_a_call_adds_no_second_slice",
    ),
    on_host(
        "no-timer",
        TURNS,
        "!can_preempt(cna)",
        "false",
        "without_a_timer_there_is_no_slice_and_linux_stops",
    ),
    on_host(
        "hold",
        TURNS,
        "CNA_CFG_PASS_ON_FAILURE == 0",
        "false",
        HOLDS,
    ),
    on_host(
        "blames-the-busy",
        HEALTH,
        "if (!progress->finished_run)",
        "if (false)",
        "a_flood_does_not_get_a_slow_service_restarted",
    ),
    on_host(
        "blames-for-the-link",
        HEALTH,
        "if (progress->could_not_send)",
        "if (false)",
        "a_service_that_cannot_send_is_not_to_blame",
    ),
    on_host(
        "forgives-a-stall",
        HEALTH,
        "health->owes_frame = stalled;",
        "",
        "a_quiet_wire_does_not_clear_a_service_that_stalls",
    ),
    on_host(
        "slow-poll",
        "services/t-timer/t_timer.c",
        "if (t_queue_is_full(",
        "if (!t_queue_is_empty(",
        "the_nics_ring_is_kept_clear_while_a_frame_waits_for_a_long_run",
    ),
    *(
        on_host(
            f"unchecked-{name}", CALLS, old, old.replace("NULL", "&copies"), POINTERS
        )
        for name, old in POINTER_CHECKS.items()
    ),
    on_host("wide-address", CALLS, "x0 > UINT32_MAX", "false", ADDRESS),
    on_host(
        "secrets-after-failure",
        CALLS,
        "result == CNA_OK",
        "true",
        "secrets_are_handed_over_only_by_a_call_that_succeeds",
    ),
    on_host(
        "unknown-call",
        CALLS,
        "return CNA_E_NOT_SUPPORTED;",
        "return CNA_OK;",
        "a_call_of_another_version_is_refused",
    ),
    on_host(
        "insecure-tick",
        TURNS,
        "missing_protections & CNA_PROTECT_TICK",
        "missing_protections & 0U",
        "a_tick_that_failed_the_self_check_is_no_timer",
    ),
    on_host("fault-ignored", TURNS, "slice.end == SANDBOX_FAULTED", "false", FAULT),
    on_host(
        "stall-ignored",
        HEALTH,
        "health->neglect_us >= NEGLECT_MAX_US",
        "false",
        "a_service_that_stops_draining_is_restarted_and_linux_resumes",
    ),
    on_host("no-pause", HEALTH, "health->start_us += PAUSE_US;", "", HOLDS),
    on_host(
        "no-probation",
        HEALTH,
        "now_us - health->start_us >= PROBATION_US",
        "true",
        HOLDS,
    ),
    on_host(
        "full-queue-blocks-pass",
        TURNS,
        "t_queue_is_full(&cna->rx.trusted)",
        "false",
        "pass_lets_linux_by_a_service_that_keeps_failing",
    ),
    *(
        in_switch(
            name.replace("_", "-"),
            f"SWAP({register}, {value});",
            f"SWAP({register}, {value}); RESTORE({register});",
            f"instruction_faults[{name}]",
        )
        for name, (register, value) in TRAPS.items()
    ),
    in_switch(
        "masks-interrupts",
        "SCTLR_SA0_BIT |",
        "SCTLR_SA0_BIT | SCTLR_UMA_BIT |",
        "instruction_faults[mask_interrupts]",
    ),
    in_switch(
        "flushes-caches",
        "SCTLR_SA0_BIT |",
        "SCTLR_SA0_BIT | SCTLR_UCI_BIT |",
        "instruction_faults[cache_flush]",
    ),
    in_switch(
        "writable-constants",
        "MT_RO_DATA | SERVICE",
        "MT_RW_DATA | SERVICE",
        "no_page_is_both_writable_and_executable",
        MEMORY,
    ),
    Control(
        "sandbox-linux-interrupts",
        SWITCH,
        "write_icc_pmr_el1(GIC_HIGHEST_NS_PRIORITY);",
        "",
        "tests/agent/test_guarantees.py::test_an_interrupt_that_linux_leaves_pending_ends_no_slice",
    ),
    Control(
        "sandbox-stopped-counter",
        "tf-a-plat/common/mx8_tick.c",
        "read_cntpct_el0() != first",
        "read_cntpct_el0() >= first",
        "tests/agent/test_sandbox_failures.py::test_without_a_timer_there_is_no_slice_and_linux_stops",
    ),
    in_switch(
        "leaks-to-linux", "RESTORE(tpidrro_el0);", "", "no_register_leaks_either_way"
    ),
    in_switch(
        "leaks-from-linux",
        "SWAP(tpidrro_el0, 0U);",
        "SWAP(tpidrro_el0, read_tpidrro_el0());",
        "no_register_leaks_either_way",
    ),
    in_switch(
        "counts-cycles",
        "SWAP(pmuserenr_el0, 0U);",
        "SWAP(pmuserenr_el0, 0U); write_pmcr_el0(read_pmcr_el0() & ~PMCR_EL0_DP_BIT);",
        "no_register_leaks_either_way",
    ),
    in_switch(
        "long-slice",
        "cna_port_arm_timer(slice_us);",
        "cna_port_arm_timer(2U * slice_us);",
        "endless_loop_gets_its_share_in_slices_under_1_ms[ticks]",
    ),
]
