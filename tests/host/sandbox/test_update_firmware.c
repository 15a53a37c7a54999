/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A firmware on trial: its boot loader's time, and then the operator's. */

#include "update_rig.h"

#define TRIAL_US ((uint64_t)TRIAL_SECONDS * SECOND_US)

static void try_firmware(uint32_t request)
{
	kept = (struct kept){ .request = request, .spl_tries_firmware = true };
	update_boot(0);
}

static void assert_resets_in(uint64_t us)
{
	update_wait(us - 1);
	assert_int_equal(guest.board_resets, 0);
	update_wait(1);
	assert_int_equal(guest.board_resets, 1);
}

TEST(a_trial_firmware_that_never_reports_is_reset)
{
	board.now_us += 1000 * TRIAL_US;
	try_firmware(CNA_REQUEST_NONE);
	assert_resets_in(TRIAL_US);
}

TEST(a_refused_report_does_not_put_that_reset_off)
{
	try_firmware(CNA_REQUEST_NONE);
	update_wait(SECOND_US);
	assert_refused(send_report(report_of(CNA_STAGE_HOLDING)), CNA_E_DENIED);
	assert_resets_in(TRIAL_US - SECOND_US);
}

TEST(any_other_boot_loader_may_take_its_time)
{
	update_enter(CNA_UPDATE_STARTING);
	update_wait(1000 * TRIAL_US);
	assert_int_equal(guest.board_resets, 0);
}

TEST(a_firmwares_trial_starts_at_the_report_under_a_confirmed_linux)
{
	struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);

	try_firmware(CNA_REQUEST_NONE);
	update_wait(TRIAL_US - 1);
	report.flags = CNA_REPORT_FIRMWARE;
	assert_int_equal(send_report(report), CNA_OK);
	assert_int_equal(update_status().state, CNA_UPDATE_TRIAL);
	assert_int_equal(update_status().report.flags, CNA_REPORT_FIRMWARE);
	assert_resets_in(TRIAL_US);
	assert_int_equal(kept.request, CNA_REQUEST_NONE);
}

TEST(a_report_that_starts_no_trial_ends_the_wait)
{
	static const uint32_t boots[][2] = {
		{ CNA_REQUEST_CONFIRM, CNA_STAGE_BOOTING },
		{ CNA_REQUEST_HOLD, CNA_STAGE_HOLDING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(boots); i++) {
		try_firmware(boots[i][0]);
		assert_int_equal(send_report(report_of(boots[i][1])), CNA_OK);
		update_wait(1000 * TRIAL_US);
		assert_int_equal(guest.board_resets, 0);
	}
}

/* SPL's mark for a trial that it has tried is a hold's reason with no hold. */
TEST(spls_mark_is_no_hold_and_stands_until_the_report)
{
	static const uint32_t requests[] = { CNA_REQUEST_NONE,
					     CNA_REQUEST_CONFIRM };

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		kept = (struct kept){ requests[i], CNA_HOLD_LEASE,
				      .spl_tries_firmware = true };
		update_boot(10 * TRIAL_SECONDS);
		assert_int_equal(update_status().hold_reason, CNA_HOLD_NONE);
		assert_false(is_quarantined());
		assert_resets_in(TRIAL_US);
		assert_int_equal(kept.request, requests[i]);
		assert_int_equal(kept.hold_reason, CNA_HOLD_LEASE);

		update_boot(0);
		assert_int_equal(send_report(report_of(CNA_STAGE_BOOTING)),
				 CNA_OK);
		assert_int_equal(kept.hold_reason, CNA_HOLD_NONE);
	}
}
