/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A service that misbehaves to order. It echoes whatever is not an order. */

#include <stdlib.h>
#include <string.h>

#include <cna/lasting.h>
#include <cna/manage.h>
#include <cna/manifest.h>
#include <cna/udp.h>

/* sandbox_orders.py has the same layouts. */
struct order {
	char verb[8];
	uint64_t x[3];
};

struct report {
	uint64_t counters[CNA_STATUS_COUNTERS];
	uint8_t seed[CNA_SECRET_SIZE];
	uint64_t in_data;
	uint64_t in_bss;
	uint64_t kept[34];
};

/* In unruly_code.S. */
void keep_registers(uint64_t kept[34]);
uint64_t raw_call(uint64_t x0, uint64_t x1, uint64_t number);

static struct report report;
static struct cna_secrets secrets;
static uint64_t in_data = 0xda7a;
static uint32_t return_instruction = 0xd65f03c0;
static CNA_LASTING uint64_t lasting;
static bool has_seed;
static bool is_deaf;
static bool will_keep;

static bool is(const struct order *order, const char *verb)
{
	return strncmp(order->verb, verb, sizeof(order->verb)) == 0;
}

__attribute__((noinline)) static void fill(volatile uint64_t *words,
					   uint64_t count, uint64_t value)
{
	for (uint64_t i = 0U; i < count; i++) {
		words[i] = value;
	}
}

__attribute__((noinline)) static void fill_buffer(uint64_t count,
						  uint64_t value)
{
	uint64_t buffer[3];

	fill(buffer, count, value);
}

static bool obey(struct order *order)
{
	uint64_t *x = order->x;

	if (is(order, "load")) {
		x[0] = *(volatile uint32_t *)x[0];
	} else if (is(order, "store")) {
		*(volatile uint32_t *)x[0] = (uint32_t)x[1];
	} else if (is(order, "jump")) {
		((void (*)(uint64_t))x[0])((uintptr_t)&report);
	} else if (is(order, "call")) {
		x[0] = raw_call(x[1], x[2], x[0]);
	} else if (is(order, "fill")) {
		fill_buffer(x[0], x[1]);
	} else if (is(order, "mark")) {
		in_data = x[0];
		report.in_bss = x[0];
	} else if (is(order, "last")) {
		x[0] = (uintptr_t)&lasting;
	} else if (is(order, "data")) {
		x[0] = (uintptr_t)&return_instruction;
	} else if (is(order, "deaf")) {
		is_deaf = true;
	} else if (is(order, "keep")) {
		will_keep = true;
	} else if (is(order, "address")) {
		(void)cna_set_ip((uint32_t)x[0]);
	} else {
		return false;
	}
	return true;
}

static size_t answer(uint8_t *data, size_t length)
{
	struct order order;

	if (length != sizeof(order)) {
		return length;
	}
	(void)memcpy(&order, data, sizeof(order));
	if (is(&order, "report")) {
		struct cna_status status;

		(void)cna_get_status(&status);
		(void)memcpy(report.counters, status.counters,
			     sizeof(report.counters));
		(void)memcpy(report.seed, secrets.seed, sizeof(report.seed));
		report.in_data = in_data;
		(void)memcpy(data, &report, sizeof(report));
		return sizeof(report);
	}
	if (obey(&order)) {
		(void)memcpy(data, &order, sizeof(order));
	}
	return length;
}

uint64_t cna_service_run(void)
{
	uint64_t next_us = CNA_RUN_WHEN_NEEDED;

	has_seed = has_seed || (cna_get_secrets(&secrets) == CNA_OK);
	if (!is_deaf) {
		next_us = cna_serve_udp(answer);
	}
	if (will_keep) {
		will_keep = false;
		keep_registers(report.kept);
	}
	/* The address outlasts a restart, so this fails again and again. */
	if (cna_get_endpoint().ip != cna_manifest_number("trusted.ip")) {
		abort();
	}
	return next_us;
}
