/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdint.h>

#include "bss.h"

extern uint8_t bss_start[] __asm__("__start_cna_bss");
extern uint8_t bss_end[] __asm__("__stop_cna_bss");
extern uint8_t firewall_start[] __asm__("__start_cna_firewall_bss");
extern uint8_t firewall_end[] __asm__("__stop_cna_firewall_bss");

/* Not memset(): the sanitizer's red zones lie between the variables. */
__attribute__((no_sanitize("address"), no_builtin)) static void
zero(uint8_t *start, const uint8_t *end)
{
	for (uint8_t *at = start; at != end; at++) {
		*at = 0;
	}
}

void zero_the_firewalls_bss(void)
{
	zero(firewall_start, firewall_end);
}

void zero_the_products_bss(void)
{
	zero(bss_start, bss_end);
	zero_the_firewalls_bss();
}
