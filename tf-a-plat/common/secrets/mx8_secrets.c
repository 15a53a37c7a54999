/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The root secret, and what is derived from it. See docs/internals/keys.md. */

#include <string.h>

#include <common/debug.h>
#include <lib/mmio.h>
#include <lib/spinlock.h>

#include <cna/manifest.h>
#include <cna/sandbox_port.h>
#include <mx8_secrets.h>
#include <platform_def.h>

/* As in tools/cna/fuses.py. They may be locked: docs/guide/provisioning.md. */
#define FIRST_FUSE 128U

/* Without any one of these, Linux can read the fuses or the carve-out. */
#define NEEDED_PROTECTIONS                                         \
	(CNA_PROTECT_MEMORY | CNA_PROTECT_ENET | CNA_PROTECT_DMA | \
	 CNA_PROTECT_CONTROLLERS | CNA_PROTECT_DOMAINS | CNA_PROTECT_SECRETS)

#define LABEL_RPMB_KEY "cna rpmb key v1"
#define LABEL_ROOM     16U

/* In an RPMB frame, as U-Boot's drivers/mmc/rpmb.c has it. */
#define FRAME_MAC     196U
#define FRAME_DATA    228U /* the MAC covers all from here on */
#define FRAME_ADDRESS 504U /* then the count, the result and the type */

enum stage {
	STAGE_NO_SEED, /* until the next reset */
	STAGE_KEY,
	STAGE_COUNT,
	STAGE_SEEDED,
};

/* No two seeds have the same of these. */
static struct {
	uint64_t boot_count;
	uint64_t serial;
	uint64_t card[2]; /* a new eMMC counts from zero again */
	uint32_t entropy[MX8_ENTROPY_WORDS]; /* left out if there is none */
} occasion;

static uint32_t root[MX8_SECRET_WORDS];

/* The service may be asking while the boot loader calls. */
static spinlock_t lock;
static enum stage stage;

static void derive(const char *label, void *digest)
{
	mx8_hmac(root, label, strlen(label), digest);
}

/* Half a secret, or another's data, must not become the RPMB's key. */
static bool finds_fused_secret(void)
{
	uint32_t check = MX8_FUSE(FIRST_FUSE + MX8_SECRET_WORDS);
	uint32_t burnt = check;
	uint32_t digest[MX8_SECRET_WORDS];

	for (size_t i = 0U; i < MX8_SECRET_WORDS; i++) {
		root[i] = MX8_FUSE(FIRST_FUSE + i);
		burnt |= root[i];
	}
	derive("cna fuse check v1", digest);
	if ((digest[0] != check) && (burnt != 0U)) {
		NOTICE("CNA: the fuses are neither blank nor a whole secret\n");
	}
	return digest[0] == check;
}

static enum cna_origin find_root(uint32_t missing_protections)
{
	size_t size;
	const void *key = cna_manifest_bytes("agent.development_secret", &size);

	if (size != 0U) {
		(void)memcpy(root, key, sizeof(root));
		return CNA_ORIGIN_DEVELOPMENT;
	}
	/* guard: secrets-fail-closed */
	if ((missing_protections & NEEDED_PROTECTIONS) != 0U) {
		mx8_device.obstacle = CNA_OBSTACLE_LOCKDOWN;
		return CNA_ORIGIN_NONE;
	}
	if (finds_fused_secret()) {
		return CNA_ORIGIN_FUSES;
	}
	(void)memcpy(root, mx8_caam_key, sizeof(root));
	return (mx8_device.obstacle == 0U) ? CNA_ORIGIN_CAAM : CNA_ORIGIN_NONE;
}

void mx8_secrets_setup(uint32_t missing_protections)
{
	/* By enum cna_origin, and then by enum cna_obstacle. */
	static const char *const outcomes[] = {
		"DEVELOPMENT KEY, which is public",
		"the secret is fused",
		"the secret is from CAAM",
		"the fuses stay unread: Linux could get the secret",
		"no secret is fused, and CAAM has no private key to give",
		"no secret is fused, and an open part has none of its own",
		"no secret is fused, and lockdown.caam is not set",
	};
	uint32_t outcome = find_root(missing_protections);

	/* guard: caam-key-wiped */
	(void)memset(mx8_caam_key, 0, sizeof(mx8_caam_key));
	mx8_device.origin = outcome;
	if (outcome == CNA_ORIGIN_NONE) {
		outcome = CNA_ORIGIN_CAAM + mx8_device.obstacle;
	} else {
		mx8_device.obstacle = CNA_OBSTACLE_NONE;
		/* An RPMB takes one key for life, so never a public one. */
		stage = (outcome < CNA_ORIGIN_FUSES) ? STAGE_COUNT : STAGE_KEY;
	}
	NOTICE("CNA: %s\n", outcomes[outcome - 1U]);
	mx8_device.has_entropy = (cna_manifest_number("lockdown.caam") != 0U) &&
				 mx8_caam_read_entropy(occasion.entropy);
}

bool mx8_secrets_call(uint32_t function, const struct cna_smc_args *args,
		      uint64_t *results)
{
	bool is_due = true;

	spin_lock(&lock);
	if ((function == CNA_BOOT_RPMB_KEY) &&
	    /* guard: rpmb-key-once */ (stage == STAGE_KEY)) {
		derive(LABEL_RPMB_KEY, results);
		stage = STAGE_COUNT;
	} else if ((function == CNA_BOOT_COUNT) && (stage == STAGE_COUNT)) {
		/* guard: count-in-seed */
		occasion.boot_count = args->x1;
		occasion.card[0] = args->x2;
		occasion.card[1] = args->x3;
		stage = STAGE_SEEDED;
	} else if ((function == CNA_BOOT_CLOSE) && (stage != STAGE_SEEDED)) {
		stage = STAGE_NO_SEED;
	} else {
		is_due = false;
	}
	spin_unlock(&lock);
	return is_due;
}

/* A secret that no other call and no other boot has. */
static int derive_fresh(const char *label, uint64_t *calls, void *digest)
{
	uint8_t message[LABEL_ROOM + sizeof(occasion)];
	size_t length = strlen(label);

	if (stage != STAGE_SEEDED) {
		return (stage == STAGE_NO_SEED) ? CNA_E_DENIED : CNA_E_AGAIN;
	}
	/* guard: canary-never-repeats */
	(*calls)++;
	occasion.serial = *calls;
	(void)memcpy(message, label, length);
	(void)memcpy(&message[length], &occasion, sizeof(occasion));
	/* guard: entropy-in-seed */
	length += mx8_device.has_entropy * sizeof(occasion.entropy);
	mx8_hmac(root, message, length + (4U * sizeof(uint64_t)), digest);
	return CNA_OK;
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	static uint64_t seeds;
	int result;

	(void)memset(secrets, 0, sizeof(*secrets));
	spin_lock(&lock);
	result = derive_fresh("cna seed v1", &seeds, secrets->seed);
	if (result == CNA_OK) {
		derive("cna device key v1", secrets->key_seed);
		secrets->boot_count = occasion.boot_count;
		secrets->development_key = mx8_device.origin < CNA_ORIGIN_FUSES;
	}
	spin_unlock(&lock);
	return result;
}

/* New each time, or a stranger could find it byte by byte, by its faults. */
int64_t cna_port_sandbox_canary(void)
{
	static uint64_t canaries;
	int64_t digest[CNA_SECRET_SIZE / sizeof(int64_t)];
	int result;

	spin_lock(&lock);
	result = derive_fresh("cna canary v1", &canaries, digest);
	spin_unlock(&lock);
	/* Its first seven bytes. */
	return (result == CNA_OK) ? (digest[0] & 0x00ffffffffffffff) : result;
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	const uint8_t *tail = &frame[FRAME_ADDRESS];
	uint32_t block = (tail[0] * 256U) + tail[1] - CNA_STORE_FIRST_BLOCK;
	/* A count of 1, no result, and the type of a write. */
	bool is_write = memcmp(&tail[2], "\0\1\0\0\0\3", 6U) == 0;
	/* Only an answer's type ends in 0, and no card obeys an answer. */
	/* guard: own-blocks-only */
	bool is_safe = is_write ? (block < CNA_STORE_BLOCKS) : (tail[7] == 0U);
	uint8_t key[CNA_SECRET_SIZE];

	if (!is_safe || (mx8_device.origin < CNA_ORIGIN_FUSES)) {
		return CNA_E_DENIED;
	}
	spin_lock(&lock);
	derive(LABEL_RPMB_KEY, key);
	mx8_hmac(key, &frame[FRAME_DATA], CNA_RPMB_FRAME_SIZE - FRAME_DATA,
		 &frame[FRAME_MAC]);
	spin_unlock(&lock);
	return CNA_OK;
}
