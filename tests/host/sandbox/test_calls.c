/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The service's calls, whose every argument is hostile. */

#include <cna/device.h>
#include <cna/update.h>

#include "system.h"
#include "t_tx.h"

#define RAM	      ((uint64_t)CNA_SANDBOX_RAM_BASE)
#define RAM_END	      (RAM + RAM_SIZE_GUEST)
#define IMAGE	      ((uint64_t)CNA_SANDBOX_IMAGE_BASE)
#define IMAGE_END     (IMAGE + READ_ONLY_SIZE)
#define COUNTERS_SIZE (CNA_RULES_MAX * sizeof(struct cna_rule_counters))

static const struct pointer_call {
	uint64_t number;
	uint64_t size;
	uint64_t x1;
	bool writes;
} calls[] = {
	{ CNA_CALL_RECEIVE, 100, 100, true },
	{ CNA_CALL_SEND, 100, 100, false },
	{ CNA_CALL_TAKE_MESSAGE, 1024, 0, true },
	{ CNA_CALL_SEND_MESSAGE, 100, 100, false },
	{ CNA_CALL_GET_ENDPOINT, sizeof(struct cna_endpoint), 0, true },
	{ CNA_CALL_GET_STATUS, sizeof(struct cna_status), 0, true },
	{ CNA_CALL_LOAD_RULES, sizeof(struct cna_rule_table), 0, false },
	{ CNA_CALL_SET_PEERS, sizeof(struct cna_peer_table), 0, false },
	{ CNA_CALL_READ_RULES, sizeof(struct cna_rule_table), 0, true },
	{ CNA_CALL_GET_SECRETS, sizeof(struct cna_secrets), 0, true },
	{ CNA_CALL_READ_UPDATE, sizeof(struct cna_update_status), 0, true },
	{ CNA_CALL_GET_DEVICE, sizeof(struct cna_device), 0, true },
	{ CNA_CALL_RPMB_MAC, CNA_RPMB_FRAME_SIZE, 0, true },
};

static void assert_bad(int result, uint64_t number, uint64_t x0, uint64_t x1)
{
	static uint8_t before[RAM_SIZE_GUEST];
	uint64_t bad_calls = counter(CNA_COUNT_SERVICE_BAD_CALLS);

	memcpy(before, guest_ram, sizeof(before));
	assert_int_equal(guest_call(number, x0, x1), result);
	assert_int_equal(memcmp(before, guest_ram, sizeof(before)), 0);
	assert_int_equal(counter(CNA_COUNT_SERVICE_BAD_CALLS), bad_calls + 1);
}

TEST(a_pointer_outside_the_services_memory_is_refused)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		const struct pointer_call *call = &calls[i];
		const uint64_t outside[] = {
			0,
			IMAGE - 1,
			IMAGE_END - call->size + 1,
			RAM - 1,
			RAM_END - call->size + 1,
			RAM_END,
			RAM + (1ULL << 32),
			RAM + (1ULL << 56),
			-call->size,
			UINT64_MAX,
			(uintptr_t)&board,
		};

		for (size_t j = 0; j < ARRAY_SIZE(outside); j++) {
			assert_bad(CNA_E_RANGE, call->number, outside[j],
				   call->x1);
		}
		if (call->writes) {
			assert_bad(CNA_E_RANGE, call->number, IMAGE, call->x1);
		}
	}
	assert_int_equal(guest.lives, 1);
}

TEST(a_pointer_may_be_unaligned_or_reach_the_last_byte)
{
	guest_dismiss_referee();
	guest.has_secrets = true;
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		const struct pointer_call *call = &calls[i];

		(void)guest_call(call->number, RAM + 1, call->x1);
		(void)guest_call(call->number, RAM_END - call->size, call->x1);
		if (!call->writes) {
			(void)guest_call(call->number, IMAGE_END - call->size,
					 call->x1);
		}
	}
	assert_int_equal(counter(CNA_COUNT_SERVICE_BAD_CALLS), 0);
	assert_int_equal(counter(CNA_COUNT_TRUSTED_TX), 3);
}

TEST(the_sdk_refuses_such_a_pointer_in_the_calls_that_it_answers)
{
	const uint64_t numbers[] = { CNA_CALL_SET_POLICY, CNA_CALL_GET_POLICY,
				     CNA_CALL_UPDATE_BEGIN,
				     CNA_CALL_UPDATE_WRITE };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		assert_int_equal(guest_call(numbers[i], 0, 1), CNA_E_RANGE);
	}
	assert_int_equal(guest_call(CNA_CALL_GET_POLICY, RAM, 0), CNA_E_RANGE);
	assert_int_equal(guest_call(CNA_CALL_UPDATE_STATUS, RAM, 0), CNA_OK);
}

TEST(an_rpmb_frame_comes_back_only_if_it_is_accepted)
{
	memset(guest_ram, 1, CNA_RPMB_FRAME_SIZE + 1);
	assert_int_equal(guest_call(CNA_CALL_RPMB_MAC, RAM, 0), CNA_E_DENIED);
	assert_int_equal(guest_ram[0], 1);
	guest.has_secrets = true;
	assert_int_equal(guest_call(CNA_CALL_RPMB_MAC, RAM, 0), CNA_OK);
	assert_int_equal(guest_ram[0], 1 ^ SECRET_BYTE);
	assert_int_equal(guest_ram[CNA_RPMB_FRAME_SIZE - 1], 1 ^ SECRET_BYTE);
	assert_int_equal(guest_ram[CNA_RPMB_FRAME_SIZE], 1);
}

TEST(a_note_reaches_the_platform_and_comes_back)
{
	struct cna_device device;

	assert_int_equal(guest_call(CNA_CALL_KEEP_NOTE, 0xabcdef, 0), CNA_OK);
	assert_int_equal(guest_call(CNA_CALL_GET_DEVICE, RAM, 0), CNA_OK);
	memcpy(&device, guest_ram, sizeof(device));
	assert_int_equal(device.note, 0xabcdef);
}

TEST(the_monitor_itself_bounds_the_number_of_rules)
{
	const struct cna_rule_table table = { .count = CNA_RULES_MAX + 1 };

	memcpy(guest_ram, &table, sizeof(table));
	assert_int_equal(guest_call(CNA_CALL_LOAD_RULES, RAM, 0),
			 CNA_E_INVALID);
	assert_int_equal(counter(CNA_COUNT_BAD_POLICIES), 1);
}

TEST(a_length_cannot_wrap_round)
{
	const uint64_t lengths[] = { RAM_SIZE_GUEST, (1ULL << 32) + 60, -RAM,
				     UINT64_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		assert_bad(CNA_E_RANGE, CNA_CALL_RECEIVE, RAM + 1, lengths[i]);
		assert_bad(CNA_E_RANGE, CNA_CALL_SEND, RAM + 1, lengths[i]);
	}
	assert_int_equal(guest_call(CNA_CALL_SEND, RAM, 0x10000 + 60),
			 CNA_E_LENGTH);
}

TEST(a_call_of_another_version_is_refused)
{
	const uint64_t numbers[] = { 0, 3, (2 << 16) | 3, CNA_CALL(99),
				     (1ULL << 32) | CNA_CALL_NOW_US };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		assert_bad(CNA_E_NOT_SUPPORTED, numbers[i], RAM, 0);
	}
	assert_in_range(guest_call(CNA_CALL_NOW_US, 0, 0), SECOND_US,
			2 * SECOND_US);
}

TEST(an_address_is_set_whole_and_read_with_clean_padding)
{
	const uint8_t expected[16] = { [8] = 4, 3, 2, 1 };

	assert_int_equal(guest_call(CNA_CALL_SET_IP, 1ULL << 32, 0),
			 CNA_E_INVALID);
	assert_int_equal(guest_call(CNA_CALL_SET_IP, 0x01020304, 0), CNA_OK);
	assert_int_equal(guest_call(CNA_CALL_GET_ENDPOINT, RAM, 0), CNA_OK);
	assert_memory_equal(guest_ram, TRUSTED.mac, CNA_MAC_SIZE);
	assert_memory_equal(&guest_ram[8], &expected[8], 8);
}

TEST(secrets_are_handed_over_only_by_a_call_that_succeeds)
{
	assert_int_equal(guest_call(CNA_CALL_GET_SECRETS, RAM, 0),
			 CNA_E_DENIED);
	assert_null(memchr(guest_ram, SECRET_BYTE, sizeof(struct cna_secrets)));
	guest.has_secrets = true;
	assert_int_equal(guest_call(CNA_CALL_GET_SECRETS, RAM, 0), CNA_OK);
	assert_int_equal(guest_ram[sizeof(struct cna_secrets) - 1],
			 SECRET_BYTE);
}

TEST(the_service_can_reset_the_board)
{
	(void)guest_call(CNA_CALL_RESET_BOARD, 0, 0);
	assert_int_equal(guest.board_resets, 1);
}

TEST(policy_and_quarantine_outlast_a_restart)
{
	const struct cna_policy policy = {
		.version = CNA_POLICY_VERSION,
		.default_action = { CNA_DROP, CNA_ACCEPT },
	};
	struct cna_status status;

	memcpy(guest_ram, &policy, sizeof(policy));
	assert_int_equal(guest_call(CNA_CALL_SET_POLICY, RAM, 0), CNA_OK);
	assert_int_equal(guest_call(CNA_CALL_SET_QUARANTINE, CNA_NEVER, 0),
			 CNA_OK);
	guest.faults_to_come = 1;

	assert_int_equal(
		guest_call(CNA_CALL_GET_POLICY, RAM, RAM_END - COUNTERS_SIZE),
		CNA_OK);
	assert_memory_equal(guest_ram, &policy, sizeof(policy));
	assert_int_equal(guest_call(CNA_CALL_GET_STATUS, RAM, 0), CNA_OK);
	memcpy(&status, guest_ram, sizeof(status));
	assert_int_equal(status.quarantine, CNA_QUARANTINE_REQUESTED);
	assert_int_equal(status.counters[CNA_COUNT_SERVICE_RESTARTS], 1);
}

TEST(the_peers_outlast_a_restart)
{
	const struct cna_peer_table table = {
		.version = CNA_PEERS_VERSION,
		.peers[CNA_PEERS_MAX - 1].ip = PEER.ip,
	};
	const struct frame frame = frame_udp(&PEER, &EVERYONE, 60);

	memcpy(&guest_ram[1], &table, sizeof(table));
	assert_int_equal(guest_call(CNA_CALL_SET_PEERS, RAM + 1, 0), CNA_OK);
	guest.faults_to_come = 1;
	(void)guest_call(CNA_CALL_NOW_US, 0, 0);
	assert_int_equal(counter(CNA_COUNT_SERVICE_RESTARTS), 1);
	assert_int_equal(t_tx_filter(&board.setup, frame.bytes, frame.length),
			 T_TX_PEER);
}

TEST(the_canary_comes_whole_or_not_at_all)
{
	assert_int_equal(guest_call(CNA_CALL_GET_CANARY, 0, 0), CNA_E_DENIED);
	guest.has_secrets = true;
	assert_int_equal(guest_call(CNA_CALL_GET_CANARY, 0, 0), CANARY);
}
