/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A sandboxed service's entry points, and its side of each call. */

#include <cna/channel.h>
#include <cna/device.h>
#include <cna/sandbox_abi.h>
#include <cna/update.h>

#include "call_entry.h"
#include "stack_protector.h"

static int64_t call(uint64_t number, uint64_t first, uint64_t second)
{
	register uint64_t x0 __asm__("x0") = first;
	register uint64_t x1 __asm__("x1") = second;
	register uint64_t x8 __asm__("x8") = number;

	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x8) : "memory");
	return (int64_t)x0;
}

/* start.S has set up the stack, the data and the bss. */
__attribute__((noreturn)) void cna_run_for_ever(void)
{
	int64_t canary = CNA_E_AGAIN;

	for (;;) {
		if (canary == CNA_E_AGAIN) {
			canary = call(CNA_CALL_GET_CANARY, 0U, 0U);
			cna_use_canary(canary);
		}
		(void)call(CNA_CALL_RUN_DONE, cna_service_run(), 0U);
	}
}

/* At CNA_SANDBOX_CALL_ENTRY, for a service that makes its own SVCs. */
__attribute__((section(".text.cna_call_entry"))) void
cna_call_entry(void *x0, void *x1, uint64_t x2, uint64_t number)
{
	(void)call(CNA_CALL_RETURN,
		   (uint64_t)cna_answer_call(x0, x1, x2, number), 0U);
}

int cna_receive(void *frame, size_t capacity)
{
	return (int)call(CNA_CALL_RECEIVE, (uintptr_t)frame, capacity);
}

int cna_send(const void *frame, size_t length)
{
	return (int)call(CNA_CALL_SEND, (uintptr_t)frame, length);
}

int cna_take_message(void *message)
{
	return (int)call(CNA_CALL_TAKE_MESSAGE, (uintptr_t)message, 0U);
}

int cna_send_message(const void *message, size_t length)
{
	return (int)call(CNA_CALL_SEND_MESSAGE, (uintptr_t)message, length);
}

uint64_t cna_now_us(void)
{
	return (uint64_t)call(CNA_CALL_NOW_US, 0U, 0U);
}

struct cna_endpoint cna_get_endpoint(void)
{
	struct cna_endpoint endpoint = { 0 };

	(void)call(CNA_CALL_GET_ENDPOINT, (uintptr_t)&endpoint, 0U);
	return endpoint;
}

int cna_set_ip(uint32_t ip)
{
	return (int)call(CNA_CALL_SET_IP, ip, 0U);
}

int cna_set_peers(const struct cna_peer_table *table)
{
	return (int)call(CNA_CALL_SET_PEERS, (uintptr_t)table, 0U);
}

int cna_get_status(struct cna_status *status)
{
	return (int)call(CNA_CALL_GET_STATUS, (uintptr_t)status, 0U);
}

int cna_set_quarantine(uint64_t ends_us)
{
	return (int)call(CNA_CALL_SET_QUARANTINE, ends_us, 0U);
}

int cna_load_rules(const struct cna_rule_table *table)
{
	return (int)call(CNA_CALL_LOAD_RULES, (uintptr_t)table, 0U);
}

int cna_read_rules(struct cna_rule_table *table)
{
	return (int)call(CNA_CALL_READ_RULES, (uintptr_t)table, 0U);
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	return (int)call(CNA_CALL_GET_SECRETS, (uintptr_t)secrets, 0U);
}

int cna_get_device(struct cna_device *device)
{
	return (int)call(CNA_CALL_GET_DEVICE, (uintptr_t)device, 0U);
}

int cna_keep_note(uint32_t note)
{
	return (int)call(CNA_CALL_KEEP_NOTE, note, 0U);
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	return (int)call(CNA_CALL_RPMB_MAC, (uintptr_t)frame, 0U);
}

void cna_reset_board(void)
{
	(void)call(CNA_CALL_RESET_BOARD, 0U, 0U);
}

int cna_read_update(struct cna_update_status *status)
{
	return (int)call(CNA_CALL_READ_UPDATE, (uintptr_t)status, 0U);
}

int cna_update_request(uint32_t request)
{
	return (int)call(CNA_CALL_UPDATE_REQUEST, request, 0U);
}

int cna_hand_over(uint64_t size)
{
	return (int)call(CNA_CALL_HAND_OVER, size, 0U);
}

int cna_update_renew_lease(void)
{
	return (int)call(CNA_CALL_UPDATE_RENEW_LEASE, 0U, 0U);
}
