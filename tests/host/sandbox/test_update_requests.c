/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */
/* Requests for the boot loader, the trial's end and the lease. */

#include "update_rig.h"

#define HOUR_SECONDS 3600U
#define SECONDS(n)   ((uint64_t)(n)*SECOND_US)

static bool is_allowed(uint32_t request, uint32_t state)
{
	switch (request) {
	case CNA_REQUEST_HOLD:
		return state != CNA_UPDATE_OFF;
	case CNA_REQUEST_CONFIRM:
		return state == CNA_UPDATE_TRIAL;
	case CNA_REQUEST_REVERT:
		return state == CNA_UPDATE_TRIAL || state == CNA_UPDATE_HOLD ||
		       state == CNA_UPDATE_INSTALLED;
	default:
		return state == CNA_UPDATE_HOLD ||
		       state == CNA_UPDATE_INSTALLED;
	}
}

TEST(each_request_is_taken_in_its_states_alone)
{
	for (uint32_t state = 0; state <= CNA_UPDATE_RESETTING; state++) {
		for (uint32_t what = 0; what <= CNA_REQUEST_REVERT; what++) {
			update_enter(state);
			assert_int_equal(cna_update_tick(),
					 state == CNA_UPDATE_RESETTING);
			if (!is_allowed(what, state)) {
				assert_refused(cna_update_request(what),
					       CNA_E_DENIED);
				continue;
			}
			assert_int_equal(cna_update_request(what), CNA_OK);
			assert_int_equal(kept.request, what);
			assert_int_equal(update_status().state,
					 CNA_UPDATE_RESETTING);
		}
	}
}

TEST(an_unknown_request_is_refused)
{
	update_enter(CNA_UPDATE_TRIAL);
	assert_refused(cna_update_request(CNA_REQUEST_REVERT + 1),
		       CNA_E_INVALID);
	assert_refused(guest_call(CNA_CALL_UPDATE_REQUEST,
				  (1ULL << 32) + CNA_REQUEST_CONFIRM, 0),
		       CNA_E_INVALID);
}

TEST(a_hold_is_kept_before_linux_can_notice_its_quarantine)
{
	update_enter(CNA_UPDATE_RUNNING);
	assert_false(is_quarantined());
	assert_int_equal(cna_update_request(CNA_REQUEST_HOLD), CNA_OK);
	assert_true(is_quarantined());
	assert_false(kept.request_came_after_quarantine);
	assert_int_equal(kept.hold_reason, CNA_HOLD_REQUESTED);
}

TEST(a_hold_boot_quarantines_linux)
{
	update_enter(CNA_UPDATE_HOLD);
	assert_true(is_quarantined());
	assert_int_equal(update_status().hold_reason, CNA_HOLD_REQUESTED);
}

TEST(the_monitor_resets_if_the_service_does_not)
{
	update_enter(CNA_UPDATE_RESETTING);
	update_wait(CNA_REQUEST_GRACE_US - 1);
	assert_int_equal(cna_update_request(CNA_REQUEST_HOLD), CNA_OK);
	assert_int_equal(guest.board_resets, 0);
	update_wait(1);
	assert_int_equal(guest.board_resets, 1);
}

TEST(a_request_that_is_not_kept_resets_at_once)
{
	update_enter(CNA_UPDATE_RUNNING);
	kept.is_stuck = true;
	(void)cna_update_request(CNA_REQUEST_HOLD);
	assert_int_equal(guest.board_resets, 1);
}

TEST(an_unconfirmed_trial_ends_in_a_plain_reset)
{
	update_enter(CNA_UPDATE_TRIAL);
	update_wait(SECONDS(TRIAL_SECONDS) - 1);
	assert_int_equal(guest.board_resets, 0);
	update_wait(1);
	assert_int_equal(guest.board_resets, 1);
	assert_int_equal(kept.request, CNA_REQUEST_NONE);
}

TEST(a_late_confirmation_still_gets_its_answer_out)
{
	update_enter(CNA_UPDATE_TRIAL);
	update_wait(SECONDS(TRIAL_SECONDS) - 1);
	assert_int_equal(cna_update_request(CNA_REQUEST_CONFIRM), CNA_OK);
	update_wait(CNA_REQUEST_GRACE_US - 1);
	assert_int_equal(guest.board_resets, 0);
}

TEST(without_a_lease_a_confirmed_system_runs_for_ever)
{
	update_enter(CNA_UPDATE_RUNNING);
	update_wait(SECONDS(1000 * 24 * HOUR_SECONDS));
	assert_int_equal(guest.board_resets, 0);
	assert_refused(cna_update_renew_lease(), CNA_E_DENIED);
	update_enter(CNA_UPDATE_OFF);
	assert_refused(cna_update_renew_lease(), CNA_E_DENIED);
	assert_int_equal(guest.board_resets, 0);
}

TEST(a_lease_that_is_not_renewed_ends_in_the_hold)
{
	update_boot(HOUR_SECONDS);
	update_wait(SECONDS(HOUR_SECONDS - 2));
	assert_int_equal(cna_update_renew_lease(), CNA_OK);
	assert_int_equal(kept.lease_used_seconds, 0);
	update_wait(SECONDS(HOUR_SECONDS) - 1);
	assert_int_equal(guest.board_resets, 0);
	update_wait(1);
	assert_int_equal(guest.board_resets, 1);
	assert_int_equal(kept.request, CNA_REQUEST_HOLD);
	assert_int_equal(kept.hold_reason, CNA_HOLD_LEASE);
}

TEST(a_reset_does_not_renew_the_lease)
{
	update_boot(HOUR_SECONDS);
	kept.is_stuck = true;
	update_wait(SECONDS(999));
	kept.is_stuck = false;
	update_wait(1);
	update_boot(HOUR_SECONDS);
	assert_int_equal(update_status().lease_ends_us - board.now_us,
			 SECONDS(HOUR_SECONDS - 1001));
}

TEST(quick_resets_use_the_lease_up)
{
	for (unsigned int i = 0; i < 10; i++) {
		assert_int_equal(kept.request, CNA_REQUEST_NONE);
		update_boot(10);
	}
	assert_int_equal(kept.hold_reason, CNA_HOLD_LEASE);
}

TEST(a_lease_that_is_overdrawn_ends_at_once)
{
	kept.lease_used_seconds = 2 * HOUR_SECONDS;
	update_boot(HOUR_SECONDS);
	update_wait(0);
	assert_int_equal(guest.board_resets, 1);
}

TEST(the_lease_rests_in_a_hold_and_is_whole_after_it)
{
	kept = (struct kept){ CNA_REQUEST_HOLD, CNA_HOLD_LEASE,
			      .lease_used_seconds = HOUR_SECONDS };
	update_boot(HOUR_SECONDS);
	assert_int_equal(kept.lease_used_seconds, 0);
	assert_int_equal(cna_update_renew_lease(), CNA_OK);
	update_wait(SECONDS(2 * HOUR_SECONDS));
	assert_int_equal(guest.board_resets, 0);
}

TEST(a_lease_is_not_renewed_once_a_reset_is_on_its_way)
{
	update_boot(HOUR_SECONDS);
	assert_int_equal(cna_update_request(CNA_REQUEST_HOLD), CNA_OK);
	assert_refused(cna_update_renew_lease(), CNA_E_DENIED);
}
