# SPDX-License-Identifier: BSD-3-Clause
"""Each guard of the update service in EL3, left out."""

from control import Control

REQUESTS = "services/update/update.c"
LEASE = "services/update/update_lease.c"
UPLOAD = "services/update/update_upload.c"
REPORT = "services/update/update_report.c"
CALLS = "services/sandbox/sandbox_calls.c"

TURN = "an_upload_is_touched_only_in_its_turn"
WRITE = "a_write_leaves_no_gap_and_stays_inside_the_upload"
FETCH = "a_fetch_stays_inside_the_upload_and_the_normal_worlds_ram"
FIELDS = "each_field_of_a_report_is_checked"
POINTERS = "a_pointer_outside_the_services_memory_is_refused"
HOLD_FIRST = "a_hold_is_kept_before_linux_can_notice_its_quarantine"
NO_LEASE = "without_a_lease_a_confirmed_system_runs_for_ever"
RESTS = "the_lease_rests_in_a_hold_and_is_whole_after_it"
STANDS = "a_refused_image_leaves_the_hold_standing_and_drops_the_upload"
GRACE = "the_monitor_resets_if_the_service_does_not"
IN_HOLD = "update.status.state != CNA_UPDATE_HOLD"
DENIED = ") {\n\t\treturn update_finish(cna, CNA_E_DENIED);\n\t}\n\tif "


def changed(name, file, old, new, test):
    return Control(f"update-{name}", file, old, new, f"sandbox:{test}")


def never(name, file, condition, test, after=""):
    return changed(name, file, condition + after, "false" + after, test)


def always(name, file, condition, test):
    return changed(name, file, condition, "true", test)


CONTROLS = [
    never(
        "unknown-request",
        REQUESTS,
        "request > CNA_REQUEST_REVERT",
        "an_unknown_request_is_refused",
    ),
    never(
        "request-state",
        REQUESTS,
        "(allowed[request] & IN(update.status.state)) == 0U",
        "each_request_is_taken_in_its_states_alone",
    ),
    never(
        "hold-quarantine", REQUESTS, "request == CNA_REQUEST_HOLD", HOLD_FIRST, ") {"
    ),
    changed(
        "quarantine-first",
        REQUESTS,
        "\t/* First, since",
        "\t(void)t_firewall_set_quarantine(cna, CNA_NEVER);\n\t/* First, since",
        HOLD_FIRST,
    ),
    changed(
        "hold-boot-quarantine",
        REQUESTS,
        "hold_reason;\n\t\t(void)t_firewall_set_quarantine(cna, CNA_NEVER);",
        "hold_reason;",
        "a_hold_boot_quarantines_linux",
    ),
    changed(
        "unkept-request",
        REQUESTS,
        "request, hold_reason)) {",
        "request, hold_reason) || true) {",
        "a_request_that_is_not_kept_resets_at_once",
    ),
    always(
        "grace-renewed", REQUESTS, "update.status.state != CNA_UPDATE_RESETTING", GRACE
    ),
    never("no-reset", REQUESTS, "cna_port_now_us() >= update.reset_us", GRACE),
    always(
        "reset-while-off", REQUESTS, "update.status.state != CNA_UPDATE_OFF", NO_LEASE
    ),
    changed(
        "uncounted", REQUESTS, "cna->counters[CNA_COUNT_BAD_UPDATE_CALLS]++;", "", TURN
    ),
    changed(
        "boot-is-free",
        REQUESTS,
        "lease_used_seconds + 1U",
        "lease_used_seconds",
        "quick_resets_use_the_lease_up",
    ),
    changed("lease-after-hold", REQUESTS, "(void)cna_port_keep_lease(0U);", "", RESTS),
    never(
        "lease-endless",
        LEASE,
        "now_us >= ends_us",
        "a_lease_that_is_not_renewed_ends_in_the_hold",
    ),
    changed(
        "lease-overdrawn",
        LEASE,
        "cna_min(used_seconds, whole)",
        "used_seconds",
        "a_lease_that_is_overdrawn_ends_at_once",
    ),
    changed(
        "lease-unkept",
        LEASE,
        "&& cna_port_keep_lease(used))",
        "&& (cna_port_keep_lease(used) || true))",
        "a_reset_does_not_renew_the_lease",
    ),
    always("lease-in-hold", LEASE, "!update_is_hold_boot()", RESTS),
    never(
        "lease-absent", LEASE, "update.setup.lease_seconds == 0U", NO_LEASE, ") ||\n"
    ),
    never(
        "lease-too-late",
        LEASE,
        "update.status.state == CNA_UPDATE_RESETTING",
        "a_lease_is_not_renewed_once_a_reset_is_on_its_way",
    ),
    never("begin-turn", UPLOAD, IN_HOLD, TURN, DENIED + "((size"),
    never(
        "write-turn", UPLOAD, IN_HOLD, TURN, DENIED + "((upload->size == 0U) || (offset"
    ),
    never(
        "submit-turn",
        UPLOAD,
        IN_HOLD,
        TURN,
        DENIED + "((upload->size == 0U) || (upload",
    ),
    never("fetch-turn", UPLOAD, "update.status.state != CNA_UPDATE_INSTALLING", TURN),
    always("poll-turn", UPLOAD, "update_is_hold_boot()", TURN),
    never(
        "empty-image",
        UPLOAD,
        "size == 0U",
        "a_bad_size_keeps_the_earlier_upload",
        ") || (size",
    ),
    never(
        "large-image",
        UPLOAD,
        "size > CNA_IMAGE_MAX",
        "a_bad_size_keeps_the_earlier_upload",
    ),
    never("write-unbegun", UPLOAD, "upload->size == 0U", WRITE, ") || (offset"),
    never("write-gap", UPLOAD, "offset > upload->received", WRITE),
    never("write-long", UPLOAD, "length > CNA_UPDATE_WRITE_MAX", WRITE),
    never("write-past-end", UPLOAD, "length > upload->size - offset", WRITE),
    never(
        "submit-unbegun",
        UPLOAD,
        "upload->size == 0U",
        "only_a_whole_upload_is_submitted",
        ") || (upload",
    ),
    never(
        "submit-part",
        UPLOAD,
        "upload->received != upload->size",
        "only_a_whole_upload_is_submitted",
    ),
    never("fetch-long", UPLOAD, "length > CNA_FETCH_MAX", FETCH),
    never("fetch-offset", UPLOAD, "offset > size", FETCH),
    never("fetch-past-end", UPLOAD, "length > size - offset", FETCH),
    changed("fetch-range", UPLOAD, "address, length, &to", "address, 0U, &to", FETCH),
    always("report-version", REPORT, "report->version == CNA_UPDATE_VERSION", FIELDS),
    always("report-stage", REPORT, "report->stage <= CNA_STAGE_INSTALLED", FIELDS),
    always("report-slot", REPORT, "report->running_slot < CNA_SLOTS", FIELDS),
    always("report-no-slot", REPORT, "report->running_slot == CNA_SLOT_NONE", FIELDS),
    always("report-flags", REPORT, "(report->flags & ~CNA_REPORT_FLAGS) == 0U", FIELDS),
    always("report-code", REPORT, "report->code < CNA_CODES", FIELDS),
    always("report-slot-state", REPORT, "slot->state <= CNA_SLOT_SPARE", FIELDS),
    always("report-slot-size", REPORT, "slot->size <= CNA_IMAGE_MAX", FIELDS),
    always(
        "report-board", REPORT, "is_text(report->board, sizeof(report->board))", FIELDS
    ),
    always(
        "report-reason",
        REPORT,
        "is_text(report->reason, sizeof(report->reason))",
        FIELDS,
    ),
    changed(
        "report-unended",
        REPORT,
        "return (length < size) &&",
        "return (length == size) ||",
        FIELDS,
    ),
    never(
        "report-turn",
        REPORT,
        "!is_in_turn(report->stage)",
        "a_report_is_taken_only_in_its_turn",
    ),
    never(
        "linux-in-hold",
        REPORT,
        "update_is_hold_boot()",
        "no_linux_is_booted_in_a_hold",
        " ?",
    ),
    never(
        "report-size",
        REPORT,
        "size != sizeof(report)",
        "a_report_of_another_size_is_refused",
    ),
    changed(
        "report-range",
        REPORT,
        "address, sizeof(report), &from",
        "address, 0U, &from",
        "a_report_is_read_once_and_from_the_normal_worlds_ram",
    ),
    changed(
        "stale-request",
        REPORT,
        "return CNA_E_AGAIN;",
        "",
        "no_linux_starts_while_a_confirmation_still_stands",
    ),
    always("refusal-ends-hold", REPORT, "report->stage != CNA_STAGE_HOLDING", STANDS),
    changed(
        "upload-outlasts-report",
        REPORT,
        "(void)memset(&status->upload, 0, sizeof(status->upload));",
        "",
        STANDS,
    ),
    never(
        "fallback-quarantine",
        REPORT,
        "(report->flags & CNA_REPORT_QUARANTINE) != 0U",
        "a_fallback_starts_in_quarantine",
    ),
    changed(
        "endless-trial",
        REPORT,
        "update.reset_us = status->trial_ends_us;",
        "",
        "an_unconfirmed_trial_ends_in_a_plain_reset",
    ),
    never(
        "late-hold",
        REPORT,
        "update.status.state != CNA_UPDATE_STARTING",
        "the_boot_loader_can_ask_for_a_hold_until_it_has_reported",
    ),
    never(
        "hold-in-hold",
        REPORT,
        "update_is_hold_boot()",
        "no_linux_is_booted_in_a_hold",
        ") {",
    ),
    never("wide-number", CALLS, "number > UINT32_MAX", "an_unknown_request_is_refused"),
    never("name-pointer", CALLS, "sha256 == NULL", POINTERS),
    never("data-pointer", CALLS, "data == NULL", POINTERS),
    changed(
        "status-pointer",
        CALLS,
        "update_status(void *to)\n{\n\tif (to == NULL)",
        "update_status(void *to)\n{\n\tif (false)",
        POINTERS,
    ),
]
