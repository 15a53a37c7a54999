/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */
/* The boot loader's reports. */

#include "update_rig.h"

static bool is_in_turn(uint32_t stage, uint32_t state)
{
	return stage == CNA_STAGE_BOOTING ? state == CNA_UPDATE_STARTING
					  : state == CNA_UPDATE_INSTALLING;
}

TEST(a_report_is_taken_only_in_its_turn)
{
	for (uint32_t state = 0; state <= CNA_UPDATE_RESETTING; state++) {
		for (uint32_t stage = 0; stage <= CNA_STAGE_INSTALLED;
		     stage++) {
			update_enter(state);
			if (is_in_turn(stage, state)) {
				assert_int_equal(send_report(report_of(stage)),
						 CNA_OK);
			} else {
				assert_refused(send_report(report_of(stage)),
					       CNA_E_DENIED);
			}
		}
	}
}

TEST(no_linux_is_booted_in_a_hold)
{
	kept.request = CNA_REQUEST_HOLD;
	update_boot(0);
	assert_refused(send_report(report_of(CNA_STAGE_BOOTING)), CNA_E_DENIED);
	assert_refused(cna_loader_hold(), CNA_E_DENIED);
}

#define assert_invalid(stage, change)                               \
	do {                                                        \
		struct cna_boot_report report = report_of(stage);   \
                                                                    \
		(void)(change);                                     \
		assert_refused(send_report(report), CNA_E_INVALID); \
	} while (0)

TEST(each_field_of_a_report_is_checked)
{
	const uint32_t booting = CNA_STAGE_BOOTING;

	update_enter(CNA_UPDATE_STARTING);
	assert_invalid(booting, report.version++);
	assert_invalid(booting, report.running_slot = CNA_SLOTS);
	assert_invalid(booting, report.flags = CNA_REPORT_FIRMWARE << 1);
	assert_invalid(booting, report.code = CNA_CODES);
	assert_invalid(booting, report.slots[0].state = CNA_SLOT_SPARE + 1);
	assert_invalid(booting, report.slots[1].size = CNA_IMAGE_MAX + 1);
	assert_invalid(CNA_STAGE_HOLDING, report.running_slot = 0);
	assert_invalid(CNA_STAGE_INSTALLED, report.stage++);
}

TEST(a_service_gets_a_reports_texts_printable_and_with_an_end)
{
	struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);

	memset(report.board, 'x', sizeof(report.board));
	strcpy(report.reason, " a\n\x7f\xe9~");
	update_enter(CNA_UPDATE_STARTING);
	assert_int_equal(send_report(report), CNA_OK);
	report = update_status().report;
	assert_int_equal(strlen(report.board), sizeof(report.board) - 1);
	assert_string_equal(report.reason, " a?"
					   "?"
					   "?~");
}

TEST(a_report_is_read_once_and_from_the_normal_worlds_ram)
{
	const size_t size = sizeof(struct cna_boot_report);
	const struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);
	struct cna_update_status status;

	update_enter(CNA_UPDATE_STARTING);
	assert_refused(cna_loader_report(RAM_END - size + 1, size),
		       CNA_E_RANGE);
	linux_ram.bad_address = LOADER_RAM + size - 1;
	assert_refused(send_report(report), CNA_E_RANGE);
	linux_ram.bad_address = 0;
	linux_ram.changes_after_read = true;
	assert_int_equal(send_report(report), CNA_OK);
	status = update_status();
	assert_memory_equal(&status.report, &report, size);
}

TEST(a_report_of_another_size_is_refused)
{
	const struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);

	update_enter(CNA_UPDATE_STARTING);
	memcpy(linux_ram_at(LOADER_RAM, sizeof(report)), &report,
	       sizeof(report));
	assert_refused(cna_loader_report(LOADER_RAM, sizeof(report) + 4),
		       CNA_E_INVALID);
}

TEST(no_linux_starts_while_a_confirmation_still_stands)
{
	kept.request = CNA_REQUEST_CONFIRM;
	update_boot(0);
	kept.is_stuck = true;
	assert_refused(send_report(report_of(CNA_STAGE_BOOTING)), CNA_E_AGAIN);
	kept.is_stuck = false;
	assert_int_equal(send_report(report_of(CNA_STAGE_BOOTING)), CNA_OK);
	assert_int_equal(kept.request, CNA_REQUEST_NONE);
}

TEST(a_refused_image_leaves_the_hold_standing_and_drops_the_upload)
{
	update_enter(CNA_UPDATE_INSTALLING);
	assert_int_equal(send_report(report_of(CNA_STAGE_HOLDING)), CNA_OK);
	assert_int_equal(kept.request, CNA_REQUEST_HOLD);
	assert_int_equal(update_status().state, CNA_UPDATE_HOLD);
	assert_int_equal(update_status().upload.size, 0);
	update_enter(CNA_UPDATE_INSTALLED);
	assert_int_equal(kept.request, CNA_REQUEST_NONE);
}

TEST(a_fallback_starts_in_quarantine)
{
	struct cna_boot_report report = report_of(CNA_STAGE_BOOTING);

	update_enter(CNA_UPDATE_STARTING);
	report.flags = CNA_REPORT_QUARANTINE;
	assert_int_equal(send_report(report), CNA_OK);
	assert_true(is_quarantined());
}

TEST(the_boot_loader_can_ask_for_a_hold_until_it_has_reported)
{
	update_enter(CNA_UPDATE_RUNNING);
	assert_refused(cna_loader_hold(), CNA_E_DENIED);
	update_enter(CNA_UPDATE_STARTING);
	(void)cna_loader_hold();
	assert_int_equal(guest.board_resets, 1);
	assert_int_equal(kept.request, CNA_REQUEST_HOLD);
	assert_int_equal(kept.hold_reason, CNA_HOLD_NO_VALID_SLOT);
}
