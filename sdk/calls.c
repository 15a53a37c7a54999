/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A sandboxed service's entry point, and its side of each call. */

#include <cna/manage.h>
#include <cna/sandbox_abi.h>
#include <cna/update.h>

static int64_t call3(uint64_t number, uint64_t first, uint64_t second,
		     uint64_t third)
{
	register uint64_t x0 __asm__("x0") = first;
	register uint64_t x1 __asm__("x1") = second;
	register uint64_t x2 __asm__("x2") = third;
	register uint64_t x8 __asm__("x8") = number;

	__asm__ volatile("svc #0"
			 : "+r"(x0)
			 : "r"(x1), "r"(x2), "r"(x8)
			 : "memory");
	return (int64_t)x0;
}

static int64_t call(uint64_t number, uint64_t first, uint64_t second)
{
	return call3(number, first, second, 0U);
}

/* The monitor has set up the stack, the data and the bss. */
__attribute__((noreturn, section(".text.cna_start"))) void cna_start(void)
{
	for (;;) {
		(void)call(CNA_CALL_RUN_DONE, cna_service_run(), 0U);
	}
}

int cna_receive(void *frame, size_t capacity)
{
	return (int)call(CNA_CALL_RECEIVE, (uintptr_t)frame, capacity);
}

int cna_send(const void *frame, size_t length)
{
	return (int)call(CNA_CALL_SEND, (uintptr_t)frame, length);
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

int cna_get_status(struct cna_status *status)
{
	return (int)call(CNA_CALL_GET_STATUS, (uintptr_t)status, 0U);
}

int cna_set_quarantine(uint64_t ends_us)
{
	return (int)call(CNA_CALL_SET_QUARANTINE, ends_us, 0U);
}

int cna_set_policy(const struct cna_policy *policy)
{
	return (int)call(CNA_CALL_SET_POLICY, (uintptr_t)policy, 0U);
}

int cna_get_policy(struct cna_policy *policy,
		   struct cna_rule_counters counters[CNA_RULES_MAX])
{
	return (int)call(CNA_CALL_GET_POLICY, (uintptr_t)policy,
			 (uintptr_t)counters);
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	return (int)call(CNA_CALL_GET_SECRETS, (uintptr_t)secrets, 0U);
}

void cna_reset_board(void)
{
	(void)call(CNA_CALL_RESET_BOARD, 0U, 0U);
}

int cna_update_get_status(struct cna_update_status *status)
{
	return (int)call(CNA_CALL_UPDATE_STATUS, (uintptr_t)status, 0U);
}

int cna_update_request(uint32_t request)
{
	return (int)call(CNA_CALL_UPDATE_REQUEST, request, 0U);
}

int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE])
{
	return (int)call(CNA_CALL_UPDATE_BEGIN, (uintptr_t)sha256, size);
}

int cna_update_write(uint32_t offset, const void *data, uint32_t length)
{
	return (int)call3(CNA_CALL_UPDATE_WRITE, (uintptr_t)data, length,
			  offset);
}

int cna_update_submit(void)
{
	return (int)call(CNA_CALL_UPDATE_SUBMIT, 0U, 0U);
}

int cna_update_renew_lease(void)
{
	return (int)call(CNA_CALL_UPDATE_RENEW_LEASE, 0U, 0U);
}
