/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */
#include <cna/port.h>

#include "update_rig.h"

struct kept kept;
/* What the SDK's linker script places. */
uint8_t cna_staging[CNA_IMAGE_MAX];
struct cna_upload cna_kept_upload;

bool cna_port_keep_request(uint32_t request, uint32_t hold_reason)
{
	REQUIRE(board.locked, "a request is kept without the lock");
	if (!kept.is_stuck) {
		kept.request = request;
		kept.hold_reason = hold_reason;
		kept.request_came_after_quarantine =
			(board.boot_flags & CNA_KEPT_QUARANTINE) != 0;
	}
	return !kept.is_stuck;
}

bool cna_port_keep_lease(uint32_t used_seconds)
{
	REQUIRE(board.locked, "the lease is kept without the lock");
	if (!kept.is_stuck) {
		kept.lease_used_seconds = used_seconds;
	}
	return !kept.is_stuck;
}

void update_power_on(void)
{
	kept = (struct kept){ 0 };
	cna_kept_upload = (struct cna_upload){ 0 };
	cna_update_init(&(struct cna_update_setup){ .enabled = false });
}

void update_boot(uint32_t lease_seconds)
{
	const struct cna_update_setup setup = {
		.enabled = true,
		.is_firmware_trial = kept.spl_tries_firmware,
		.request = kept.request,
		.hold_reason = kept.hold_reason,
		.lease_used_seconds = kept.lease_used_seconds,
		.staging =
			kept.request == CNA_REQUEST_HOLD ? cna_staging : NULL,
		.trial_seconds = TRIAL_SECONDS,
		.lease_seconds = lease_seconds,
	};

	guest.board_resets = 0;
	cna_update_init(&setup);
}

static void enter_hold(uint32_t state)
{
	static const uint8_t name[CNA_DIGEST_SIZE];

	kept.request = CNA_REQUEST_HOLD;
	kept.hold_reason = CNA_HOLD_REQUESTED;
	update_boot(0);
	assert_int_equal(send_report(report_of(CNA_STAGE_HOLDING)), CNA_OK);
	if (state != CNA_UPDATE_HOLD) {
		assert_int_equal(cna_update_begin(5, name), CNA_OK);
		assert_int_equal(cna_update_write(0, "image", 5), CNA_OK);
		assert_int_equal(cna_update_submit(), CNA_OK);
	}
	if (state == CNA_UPDATE_INSTALLED) {
		assert_int_equal(send_report(report_of(CNA_STAGE_INSTALLED)),
				 CNA_OK);
	}
}

void update_enter(uint32_t state)
{
	struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);

	update_power_on();
	if (state >= CNA_UPDATE_HOLD && state <= CNA_UPDATE_INSTALLED) {
		enter_hold(state);
	} else if (state != CNA_UPDATE_OFF) {
		update_boot(0);
	}
	if (state == CNA_UPDATE_RUNNING || state == CNA_UPDATE_TRIAL) {
		report.running_slot = state == CNA_UPDATE_TRIAL;
		assert_int_equal(send_report(report), CNA_OK);
	}
	if (state == CNA_UPDATE_RESETTING) {
		assert_int_equal(cna_update_request(CNA_REQUEST_HOLD), CNA_OK);
	}
	assert_int_equal(update_status().state, state);
}

void update_wait(uint64_t us)
{
	board.now_us += us;
	(void)cna_update_tick();
}

struct cna_boot_report report_of(uint32_t stage)
{
	return (struct cna_boot_report){
		.version = CNA_UPDATE_VERSION,
		.stage = stage,
		.running_slot = stage == CNA_STAGE_BOOTING ? 0 : CNA_SLOT_NONE,
		.slots = { { .state = CNA_SLOT_CONFIRMED },
			   { .state = CNA_SLOT_TRIAL } },
		.board = "nitrogen8m",
	};
}

int send_report(struct cna_boot_report report)
{
	linux_ram_forget_reads();
	memcpy(linux_ram_at(LOADER_RAM, sizeof(report)), &report,
	       sizeof(report));
	return cna_loader_report(LOADER_RAM, sizeof(report));
}

struct cna_update_status update_status(void)
{
	struct cna_update_status status;

	assert_int_equal(cna_update_get_status(&status), CNA_OK);
	return status;
}

bool is_quarantined(void)
{
	struct cna_status status;

	assert_int_equal(cna_get_status(&status), CNA_OK);
	return status.quarantine != CNA_QUARANTINE_OFF &&
	       status.quarantine_ends_us == CNA_NEVER;
}

void assert_unchanged(const struct cna_update_status *was, uint32_t request,
		      uint64_t refusals)
{
	const struct cna_update_status now = update_status();

	assert_memory_equal(was, &now, sizeof(now));
	assert_int_equal(kept.request, request);
	assert_int_equal(counter(CNA_COUNT_BAD_UPDATE_CALLS), refusals);
}
