/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */
/* The cna_staging area, from the service's side and from the boot loader's. */

#include "update_rig.h"

#define GUEST_RAM ((uint64_t)CNA_SANDBOX_RAM_BASE)

static const uint8_t NAME[CNA_DIGEST_SIZE] = { 1, 2, 3 };
static uint8_t data[CNA_UPDATE_WRITE_MAX + 1];

static void upload(uint32_t size)
{
	assert_int_equal(cna_update_begin(size, NAME), CNA_OK);
	for (uint32_t at = 0; at < size; at += CNA_UPDATE_WRITE_MAX) {
		uint32_t left = size - at;

		memset(data, (int)(1 + at / CNA_UPDATE_WRITE_MAX % 251),
		       sizeof(data));
		assert_int_equal(
			cna_update_write(at, data,
					 left < CNA_UPDATE_WRITE_MAX
						 ? left
						 : CNA_UPDATE_WRITE_MAX),
			CNA_OK);
	}
}

static uint64_t polled(void)
{
	uint64_t size;

	assert_int_equal(cna_loader_poll(&size), CNA_OK);
	return size;
}

TEST(the_largest_image_reaches_the_boot_loader_once_it_is_submitted)
{
	const uint8_t *fetched = linux_ram_at(LOADER_RAM, CNA_FETCH_MAX);

	update_enter(CNA_UPDATE_HOLD);
	upload(CNA_IMAGE_MAX);
	assert_memory_equal(update_status().upload.sha256, NAME, sizeof(NAME));
	assert_int_equal(polled(), 0);
	assert_int_equal(cna_update_submit(), CNA_OK);
	assert_int_equal(polled(), CNA_IMAGE_MAX);
	assert_int_equal(cna_loader_fetch(LOADER_RAM,
					  CNA_IMAGE_MAX - CNA_FETCH_MAX,
					  CNA_FETCH_MAX),
			 CNA_OK);
	assert_int_equal(fetched[0], 1 + 4092 % 251);
	assert_int_equal(fetched[CNA_FETCH_MAX - 1], 1 + 4095 % 251);
}

TEST(an_upload_is_touched_only_in_its_turn)
{
	uint64_t size;

	for (uint32_t state = 0; state <= CNA_UPDATE_RESETTING; state++) {
		update_enter(state);
		if (state != CNA_UPDATE_HOLD) {
			assert_refused(cna_update_begin(1, NAME), CNA_E_DENIED);
			assert_refused(cna_update_write(0, data, 1),
				       CNA_E_DENIED);
			assert_refused(cna_update_submit(), CNA_E_DENIED);
		}
		if (state != CNA_UPDATE_INSTALLING) {
			assert_refused(cna_loader_fetch(LOADER_RAM, 0, 0),
				       CNA_E_DENIED);
		}
	}
	update_enter(CNA_UPDATE_RUNNING);
	assert_refused(cna_loader_poll(&size), CNA_E_DENIED);
}

TEST(a_bad_size_keeps_the_earlier_upload)
{
	update_enter(CNA_UPDATE_HOLD);
	upload(10);
	assert_refused(cna_update_begin(0, NAME), CNA_E_INVALID);
	assert_refused(cna_update_begin(CNA_IMAGE_MAX + 1, NAME),
		       CNA_E_INVALID);
	assert_refused(
		guest_call(CNA_CALL_UPDATE_BEGIN, GUEST_RAM, (1ULL << 32) + 1),
		CNA_E_INVALID);
}

TEST(a_write_leaves_no_gap_and_stays_inside_the_upload)
{
	update_enter(CNA_UPDATE_HOLD);
	assert_refused(cna_update_write(0, data, 0), CNA_E_INVALID);
	assert_int_equal(cna_update_begin(CNA_IMAGE_MAX, NAME), CNA_OK);
	assert_refused(cna_update_write(0, data, sizeof(data)), CNA_E_INVALID);
	assert_int_equal(cna_update_begin(10, NAME), CNA_OK);
	assert_int_equal(cna_update_write(0, "abcde", 5), CNA_OK);
	assert_refused(cna_update_write(6, data, 1), CNA_E_INVALID);
	assert_refused(cna_update_write(5, data, 6), CNA_E_INVALID);
	assert_int_equal(cna_update_write(3, "DEFGHIJ", 7), CNA_OK);
	assert_memory_equal(cna_staging, "abcDEFGHIJ", 10);
}

TEST(only_a_whole_upload_is_submitted)
{
	update_enter(CNA_UPDATE_HOLD);
	assert_refused(cna_update_submit(), CNA_E_INVALID);
	upload(10);
	assert_int_equal(cna_update_begin(10, NAME), CNA_OK);
	assert_refused(cna_update_submit(), CNA_E_INVALID);
}

TEST(the_monitor_itself_bounds_what_is_handed_over)
{
	update_enter(CNA_UPDATE_HOLD);
	assert_refused(guest_call(CNA_CALL_HAND_OVER, CNA_IMAGE_MAX + 1, 0),
		       CNA_E_INVALID);
	assert_refused(guest_call(CNA_CALL_HAND_OVER, (1ULL << 32) + 1, 0),
		       CNA_E_INVALID);
	assert_int_equal(guest_call(CNA_CALL_HAND_OVER, CNA_IMAGE_MAX, 0),
			 CNA_OK);
	assert_int_equal(polled(), CNA_IMAGE_MAX);
}

TEST(a_submitted_upload_shows_until_the_boot_loader_reports)
{
	const struct cna_upload none = { 0 };
	struct cna_upload shown;

	update_enter(CNA_UPDATE_HOLD);
	upload(10);
	assert_int_equal(guest_call(CNA_CALL_UPDATE_SUBMIT, 0, 0), CNA_OK);
	shown = update_status().upload;
	assert_int_equal(shown.size, 10);
	assert_int_equal(shown.received, 10);
	assert_memory_equal(shown.sha256, NAME, sizeof(NAME));
	assert_int_equal(send_report(report_of(CNA_STAGE_HOLDING)), CNA_OK);
	shown = update_status().upload;
	assert_memory_equal(&shown, &none, sizeof(none));
	assert_refused(cna_update_submit(), CNA_E_INVALID);
}

TEST(the_service_writes_from_its_own_memory_at_the_offset_it_names)
{
	update_enter(CNA_UPDATE_HOLD);
	upload(10);
	memcpy(guest_ram, "xyz", 3);
	guest.x2 = 7;
	assert_int_equal(guest_call(CNA_CALL_UPDATE_WRITE, GUEST_RAM, 3),
			 CNA_OK);
	assert_memory_equal(&cna_staging[7], "xyz", 3);
	guest.x2 = 1ULL << 32;
	assert_refused(guest_call(CNA_CALL_UPDATE_WRITE, GUEST_RAM, 3),
		       CNA_E_INVALID);
}

TEST(a_fetch_stays_inside_the_upload_and_the_normal_worlds_ram)
{
	const uint32_t size = 2 * CNA_FETCH_MAX;

	update_enter(CNA_UPDATE_HOLD);
	upload(size);
	assert_int_equal(cna_update_submit(), CNA_OK);
	assert_refused(cna_loader_fetch(LOADER_RAM, 0, CNA_FETCH_MAX + 1),
		       CNA_E_INVALID);
	assert_refused(cna_loader_fetch(LOADER_RAM, size - 1, 2),
		       CNA_E_INVALID);
	assert_refused(cna_loader_fetch(LOADER_RAM, size + 1, 1),
		       CNA_E_INVALID);
	assert_refused(cna_loader_fetch(RAM_END - 1, 0, 2), CNA_E_RANGE);
	assert_refused(cna_loader_fetch((uintptr_t)cna_staging, 0, 1),
		       CNA_E_RANGE);
	linux_ram.bad_address = LOADER_RAM + 1;
	assert_refused(cna_loader_fetch(LOADER_RAM, 0, 2), CNA_E_RANGE);
}

TEST(an_upload_that_an_earlier_life_wrote_over_is_none)
{
	static const struct cna_upload damaged[] = {
		{ .size = CNA_IMAGE_MAX + 1, .received = CNA_IMAGE_MAX },
		{ .size = 1, .received = CNA_IMAGE_MAX },
	};

	update_enter(CNA_UPDATE_HOLD);
	for (size_t i = 0; i < ARRAY_SIZE(damaged); i++) {
		cna_kept_upload = damaged[i];
		assert_int_equal(cna_update_write(CNA_IMAGE_MAX, data, 1),
				 CNA_E_INVALID);
		cna_kept_upload = damaged[i];
		assert_int_equal(update_status().upload.size, 0);
	}
}
