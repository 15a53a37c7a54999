# SPDX-License-Identifier: BSD-3-Clause
"""Each guard of the sandbox, left out."""

from control import Control

TURNS = "services/sandbox/sandbox.c"
CALLS = "services/sandbox/sandbox_calls.c"
HEALTH = "services/sandbox/sandbox_health.c"
SHARE = "services/sandbox/sandbox_share.c"
TASK = "services/sandbox/sandbox_task.c"
SWITCH = "tf-a-plat/nitrogen8m/sandbox/n8m_sandbox.c"

POINTERS = "a_pointer_outside_the_services_memory_is_refused"
FAULT = "a_fault_restarts_the_service_and_loses_no_frame"


def on_host(name, file, old, new, test):
    return Control(f"sandbox-{name}", file, old, new, f"sandbox:{test}")


def in_switch(name, old, new, test):
    node = f"tests/agent/test_sandbox_isolation.py::test_{test}"
    return Control(f"sandbox-{name}", SWITCH, old, new, node)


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
        "a_service_that_keeps_failing_holds_linux_until_it_is_well",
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
    in_switch(
        "simd",
        "SWAP(cpacr_el1, 0U);",
        "SWAP(cpacr_el1, read_cpacr_el1());",
        "instruction_faults[simd]",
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
