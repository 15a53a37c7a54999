/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The root secret, and what is derived from it. See docs/internals/keys.md. */

#include <assert.h>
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
#define FRAME_ADDRESS 504U
#define FRAME_COUNT   506U
#define FRAME_TYPE    510U

/* Its types. */
#define WRITE	       0x0003U
#define COUNTER_ANSWER 0x0200U
#define WRITE_ANSWER   0x0300U
#define READ_ANSWER    0x0400U

enum stage {
	STAGE_NO_SEED, /* until the next reset */
	STAGE_KEY,
	STAGE_COUNT,
	STAGE_SEEDED,
};

/* No two seeds have the same of these. */
static struct occasion {
	uint64_t boot_count;
	uint64_t serial;
	uint64_t card[2]; /* a new eMMC counts from zero again */
	uint32_t entropy[MX8_ENTROPY_WORDS]; /* left out if there is none */
} occasion;

/* None of these changes once the normal world has started. */
static uint32_t root[MX8_SECRET_WORDS];
static enum cna_origin origin;
static enum cna_obstacle obstacle;
static enum cna_obstacle caam_obstacle = CNA_OBSTACLE_CAAM_OFF;
static bool has_entropy;

/* The service may be asking while the boot loader calls. */
static spinlock_t lock;
static enum stage stage;

static void derive(const char *label, void *digest)
{
	mx8_hmac(root, label, strlen(label), digest);
}

void mx8_secrets_ask_caam(void)
{
	caam_obstacle = mx8_caam_derive_key();
	/* guard: entropy-in-seed */
	has_entropy = mx8_caam_read_entropy(occasion.entropy);
}

static void find_own_secret(void)
{
	uint32_t check = MX8_FUSE(FIRST_FUSE + MX8_SECRET_WORDS);
	uint32_t burnt = check;
	uint32_t digest[MX8_SECRET_WORDS];

	for (size_t i = 0U; i < MX8_SECRET_WORDS; i++) {
		root[i] = MX8_FUSE(FIRST_FUSE + i);
		burnt |= root[i];
	}
	/* Half a secret, or another's data, must not become the RPMB's key. */
	derive("cna fuse check v1", digest);
	if (digest[0] == check) {
		origin = CNA_ORIGIN_FUSES;
		NOTICE("CNA: the secret is fused\n");
		return;
	}
	if (burnt != 0U) {
		ERROR("CNA: the fuses are neither blank nor a whole secret\n");
	}
	obstacle = caam_obstacle;
	if (obstacle == CNA_OBSTACLE_NONE) {
		(void)memcpy(root, mx8_caam_key, sizeof(root));
		origin = CNA_ORIGIN_CAAM;
		NOTICE("CNA: the secret is from CAAM\n");
	} else if (obstacle == CNA_OBSTACLE_OPEN_PART) {
		ERROR("CNA: no secret is fused, and an open part has none of its own\n");
	} else if (obstacle != CNA_OBSTACLE_CAAM_OFF) {
		ERROR("CNA: no secret is fused, and CAAM has no private key to give\n");
	} else if (/* guard: misread-fuses */ burnt != 0U) {
		obstacle = CNA_OBSTACLE_FUSES_DAMAGED;
	} else {
		ERROR("CNA: no secret is fused, and lockdown.caam is not set\n");
	}
}

void mx8_secrets_setup(uint32_t missing_protections)
{
	size_t size;
	const void *key = cna_manifest_bytes("agent.development_secret", &size);

	if (size != 0U) {
		(void)memcpy(root, key, sizeof(root));
		origin = CNA_ORIGIN_DEVELOPMENT;
		/* An RPMB takes one key for life, so never a public one. */
		stage = STAGE_COUNT;
		NOTICE("CNA: DEVELOPMENT KEY, which is public\n");
	} else if (/* guard: secrets-fail-closed */
		   (missing_protections & NEEDED_PROTECTIONS) != 0U) {
		obstacle = CNA_OBSTACLE_LOCKDOWN;
		ERROR("CNA: the fuses stay unread: Linux could get the secret\n");
	} else {
		find_own_secret();
		stage = (origin == CNA_ORIGIN_NONE) ? STAGE_NO_SEED : STAGE_KEY;
	}
	/* guard: caam-key-wiped */
	(void)memset(mx8_caam_key, 0, sizeof(mx8_caam_key));
}

enum cna_secret mx8_secret_kind(void)
{
	if ((origin == CNA_ORIGIN_FUSES) || (origin == CNA_ORIGIN_CAAM)) {
		return CNA_SECRET_FUSED;
	}
	return (origin == CNA_ORIGIN_DEVELOPMENT) ? CNA_SECRET_DEVELOPMENT
						  : CNA_SECRET_NONE;
}

/* A boot that fails to get its secret must not shed the stored policy. */
bool mx8_may_have_store(void)
{
	/* guard: quarantined-for-store */
	return (CNA_SERVICE_KIND == 1) && /* the agent */
	       (cna_manifest_number("agent.store") != 0U) &&
	       (origin != CNA_ORIGIN_DEVELOPMENT) &&
	       (obstacle != CNA_OBSTACLE_OPEN_PART) &&
	       (obstacle != CNA_OBSTACLE_CAAM_OFF);
}

void mx8_secrets_describe(struct cna_device *device)
{
	device->origin = origin;
	device->obstacle = obstacle;
	device->has_entropy = has_entropy ? 1U : 0U;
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
	size_t size = has_entropy ? sizeof(occasion)
				  : offsetof(struct occasion, entropy);

	if (stage != STAGE_SEEDED) {
		return (stage == STAGE_NO_SEED) ? CNA_E_DENIED : CNA_E_AGAIN;
	}
	/* guard: canary-never-repeats */
	(*calls)++;
	occasion.serial = *calls;
	assert(length <= LABEL_ROOM);
	(void)memcpy(message, label, length);
	(void)memcpy(&message[length], &occasion, sizeof(occasion));
	mx8_hmac(root, message, length + size, digest);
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
		secrets->development_key = origin == CNA_ORIGIN_DEVELOPMENT;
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

static uint32_t field_at(const uint8_t *frame, size_t offset)
{
	return ((uint32_t)frame[offset] << 8) | frame[offset + 1U];
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	uint32_t type = field_at(frame, FRAME_TYPE);
	/* One below the store's has wrapped round, and is too large. */
	uint32_t block = field_at(frame, FRAME_ADDRESS) - CNA_STORE_FIRST_BLOCK;
	bool is_write = (type == WRITE) && (field_at(frame, FRAME_COUNT) == 1U);
	bool is_answer = (type == WRITE_ANSWER) || (type == READ_ANSWER);
	/* guard: own-blocks-only */
	bool is_safe =
		((is_write || is_answer) && (block < CNA_STORE_BLOCKS)) ||
		(type == COUNTER_ANSWER);
	uint8_t key[CNA_SECRET_SIZE];

	if (!is_safe || (mx8_secret_kind() != CNA_SECRET_FUSED)) {
		return CNA_E_DENIED;
	}
	spin_lock(&lock);
	derive(LABEL_RPMB_KEY, key);
	mx8_hmac(key, &frame[FRAME_DATA], CNA_RPMB_FRAME_SIZE - FRAME_DATA,
		 &frame[FRAME_MAC]);
	spin_unlock(&lock);
	return CNA_OK;
}
