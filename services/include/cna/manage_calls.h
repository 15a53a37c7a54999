/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The part of cna/manage.h that needs the monitor. The SDK has the rest. */

#ifndef CNA_MANAGE_CALLS_H
#define CNA_MANAGE_CALLS_H

#include <cna/rules.h>
#include <cna/service.h>
#include <cna/smc.h>

#define CNA_STATUS_COUNTERS 64U
#define CNA_SECRET_SIZE	    32U
#define CNA_NEVER	    UINT64_MAX

enum cna_quarantine {
	CNA_QUARANTINE_OFF,
	CNA_QUARANTINE_REQUESTED,
	CNA_QUARANTINE_AFTER_RESET, /* a policy was in force before the reset */
	CNA_QUARANTINE_AT_BOOT,	    /* as configured */
	CNA_QUARANTINE_FOR_STORE,   /* until the agent has read its policy */
};

struct cna_status {
	uint32_t missing_protections; /* CNA_PROTECT_* */
	uint32_t link_mbps;	      /* 0: no link */
	uint32_t full_duplex;
	uint32_t link_ups;   /* grows after a drop, however short */
	uint32_t quarantine; /* enum cna_quarantine */
	uint32_t rule_count;
	uint32_t rules_lost; /* 1: in a reset, and none has been loaded since */
	union {
		uint32_t linux_off; /* 1: it has powered off, until a reset */
		uint32_t reserved;
	};
	uint64_t quarantine_ends_us; /* or CNA_NEVER */
	uint64_t linux_moved_us;     /* its last frame, or CNA_NEVER */
	uint64_t counters[CNA_STATUS_COUNTERS]; /* by enum cna_counter */
};

struct cna_secrets {
	uint8_t seed[CNA_SECRET_SIZE];	   /* never the same twice */
	uint8_t key_seed[CNA_SECRET_SIZE]; /* the same for this device, always
					    */
	uint64_t boot_count;
	uint32_t development_key; /* 1: key_seed is public */
	uint32_t reserved;
};

int cna_get_status(struct cna_status *status);

/*
 * Cuts Linux off in both directions until that time, or CNA_NEVER. 0 releases
 * it, or returns CNA_E_DENIED while rules are lost. From this call and the
 * next, CNA_E_AGAIN means that the change is in force but would not yet outlast
 * a reset. The monitor keeps trying.
 */
int cna_set_quarantine(uint64_t ends_us);

/* For the SDK. Only a count above CNA_RULES_MAX is invalid. */
int cna_load_rules(const struct cna_rule_table *table);
int cna_read_rules(struct cna_rule_table *table);

/*
 * CNA_E_AGAIN until the boot loader has handed over a new boot count, and
 * CNA_E_DENIED if it never will, or if the device has no secret.
 */
int cna_get_secrets(struct cna_secrets *secrets);

/* Resets the board, and does not return. */
void cna_reset_board(void);

/* For the platform, not for a service: sets linux_off in the status. */
void cna_note_linux_off(void);

#endif /* CNA_MANAGE_CALLS_H */
