/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What outlasts the agent's process, in a file that transport_rig.py maps. */

#ifndef MACHINE_H
#define MACHINE_H

#include <cna/channel.h>
#include <cna/device.h>
#include <cna/kept.h>
/* Here the slot can be written. */
#define cna_manifest read_only_manifest
#include <cna/manifest.h>
#undef cna_manifest

#include "fake_update.h"

#define LASTING_MAX (256U * 1024U)

struct mailbox {
	uint64_t length;
	uint8_t data[CNA_MESSAGE_MAX];
};

/* The rig writes this. It outlasts a reset. */
struct chip {
	struct cna_device device; /* its rtc_seconds are not used */
	uint64_t rtc_at_boot_us;
	uint32_t kept_flags;
	uint32_t snvs_fails;
	uint8_t rpmb_key[CNA_SECRET_SIZE];
	uint8_t mac[CNA_MAC_SIZE];
};

/* The monitor's own. A reset makes it zeros. */
struct monitor {
	uint64_t now_us;
	uint32_t ip;
	uint32_t resets;
	struct cna_peer_table peers;
	struct cna_status status;
	struct cna_policy policy;
	struct fake_update update;
	struct mailbox to_service;
	struct mailbox to_linux;
	uint64_t quarantine[4];
};

struct machine {
	uint8_t kept[CNA_KEPT_SIZE];
	uint8_t manifest[CNA_MANIFEST_SIZE];
	struct chip chip;
	_Alignas(4096) uint8_t lasting[LASTING_MAX];
	struct monitor monitor;
};

extern struct machine *machine;

/* policy.c: at the start of each life, between its runs, and at its end. */
void policy_begin(bool is_boot);
void policy_tick(void);
void policy_end(void);

/* A service under test may have this. It is called between its runs. */
void probe(const struct mailbox *question, struct mailbox *answer)
	__attribute__((weak));

#endif /* MACHINE_H */
