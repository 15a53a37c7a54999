/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* How a platform enters the portable core. */

#ifndef CNA_MONITOR_H
#define CNA_MONITOR_H

#include <stddef.h>
#include <stdint.h>

#include <cna/service.h>
#include <cna/smc.h>

/* One read-modify-write of a clause 22 register. */
struct cna_phy_step {
	uint16_t reg;
	uint16_t clear;
	uint16_t set;
};

struct cna_phy {
	const struct cna_phy_step *steps;
	size_t step_count;
	/* Bit n lets Linux write the vendor's register n. */
	uint32_t linux_registers;
	/* If not 0, Linux finds the PHY at this address too. */
	uint32_t linux_address;
};

struct cna_setup {
	uint64_t linux_ram_base;
	uint64_t linux_ram_size;
	struct cna_endpoint trusted;
	uint8_t linux_mac[CNA_MAC_SIZE];
	uint32_t strict_ip; /* Linux's only address, or 0 if it may use any */
	bool allow_link_control;
	bool pass_on_failure;
	bool discovery; /* the service hears CNA_DISCOVERY_PORT's broadcasts */
	uint32_t cpu_percent;	/* a sandboxed service's, of one core */
	uint32_t share_percent; /* the trusted side's, of the link */
	uint32_t fastest_us;	/* between ticks */
	uint32_t slowest_us;
	uint32_t missing_protections;
	struct cna_phy phy;
};

struct cna_smc_args {
	uint64_t x1;
	uint64_t x2;
	uint64_t x3;
	uint64_t x4;
};

/*
 * Call it once, with the bss zeroed. It starts the PHY and the MAC, whose
 * clocks must run. False if it has no PHY.
 */
bool cna_init(const struct cna_setup *setup);

/* Handles one call from Linux. Returns x0, and x1 through the pointer. */
int cna_smc(uint32_t function, const struct cna_smc_args *args,
	    uint64_t *value);

/* Call on each core as it starts, and whenever its timer fires. */
void cna_tick(void);

/* Counts what the platform saw. It takes the lock. */
void cna_count_event(enum cna_counter counter);

#endif /* CNA_MONITOR_H */
