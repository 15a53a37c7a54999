# SPDX-License-Identifier: BSD-3-Clause
"""Guards on Linux's arguments and on the service's calls."""

from control import Control

LINUX = "services/common/cna_linux.c"
MONITOR = "services/common/cna_monitor.c"
SERVICE = "services/common/cna_service.c"

CONTROLS = [
    Control(
        "ram-start",
        LINUX,
        "(address < base) || (size > ram) || (address - base > ram - size)",
        "(size > ram) || (address + size > base + ram)",
        "core:buffers_outside_linux_ram_are_refused",
    ),
    Control(
        "ram-size",
        LINUX,
        "(size > ram)",
        "false",
        "core:a_ring_larger_than_all_of_linux_ram_is_refused",
    ),
    Control(
        "ram-end",
        LINUX,
        "address - base > ram - size",
        "address - base > ram",
        "core:buffers_outside_linux_ram_are_refused",
    ),
    Control(
        "ring-size",
        LINUX,
        "(size > CNA_RING_SIZE_MAX)",
        "false",
        "core:ring_geometry_is_checked",
    ),
    Control(
        "ring-first",
        LINUX,
        "(args->x3 >= size)",
        "false",
        "core:ring_geometry_is_checked",
    ),
    Control(
        "ring-count-zero",
        LINUX,
        "(args->x4 == 0U)",
        "false",
        "core:ring_geometry_is_checked",
    ),
    Control(
        "ring-count",
        LINUX,
        "(args->x4 > size)",
        "false",
        "core:ring_geometry_is_checked",
    ),
    Control(
        "ring-alignment",
        LINUX,
        "(args->x1 % CNA_DESCRIPTOR_SIZE != 0U)",
        "false",
        "core:ring_geometry_is_checked",
    ),
    Control(
        "ring-extent",
        LINUX,
        "size * CNA_DESCRIPTOR_SIZE",
        "CNA_DESCRIPTOR_SIZE",
        "core:rings_outside_linux_ram_are_refused",
    ),
    Control(
        "ring-stopped",
        LINUX,
        "!cna->mmio.linux_started",
        "false",
        "core:no_frames_move_while_linux_is_stopped",
    ),
    Control(
        "ring-wrap",
        LINUX,
        " % ring->size",
        "",
        "core:frames_survive_a_nic_that_runs_during_the_call",
    ),
    Control(
        "counter-index",
        MONITOR,
        "args->x1 >= (uint64_t)CNA_COUNTERS",
        "false",
        "core:unknown_counters_are_refused",
    ),
    Control(
        "result-cleared",
        MONITOR,
        "*value = 0U;",
        "",
        "core:unknown_functions_are_refused",
    ),
    Control(
        "errors-counted",
        MONITOR,
        "cna->counters[CNA_E_NOT_SUPPORTED - result]++;",
        "",
        "core:unknown_functions_are_refused",
    ),
    Control(
        "service-receive-batch",
        SERVICE,
        "cna->timer.service_received == CNA_BATCH",
        "false",
        "core:one_run_receives_one_batch_and_sends_one",
    ),
    Control(
        "service-send-batch",
        SERVICE,
        "cna->timer.service_sent < CNA_BATCH",
        "true",
        "core:one_run_receives_one_batch_and_sends_one",
    ),
    Control(
        "service-capacity",
        SERVICE,
        "oldest.length > capacity",
        "false",
        "core:a_frame_that_does_not_fit_stays_queued",
    ),
    Control(
        "service-too-short",
        SERVICE,
        "length < CNA_FRAME_MIN",
        "false",
        "core:the_service_cannot_send_a_frame_of_a_bad_length",
    ),
    Control(
        "service-too-long",
        SERVICE,
        "length > CNA_FRAME_MAX",
        "false",
        "core:the_service_cannot_send_a_frame_of_a_bad_length",
    ),
    Control(
        "service-shared-ip",
        SERVICE,
        "!cna->setup.trusted.shared",
        "true",
        "core:a_shared_ip_address_cannot_be_changed",
    ),
]
