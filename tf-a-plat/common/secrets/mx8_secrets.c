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
#include <cna/smc.h>
#include <cna/sandbox_port.h>
#include <mx8_hmac.h>
#include <mx8_private.h>
#include <mx8_secrets.h>
#include <platform_def.h>

/* As in tools/cna/fuses.py. They may be locked: docs/guide/provisioning.md. */
#define FIRST_FUSE 128U

/* Without any one of these, Linux can read the fuses or the carve-out. */
#define NEEDED_PROTECTIONS                                         \
	(CNA_PROTECT_MEMORY | CNA_PROTECT_ENET | CNA_PROTECT_DMA | \
	 CNA_PROTECT_CONTROLLERS | CNA_PROTECT_DOMAINS | CNA_PROTECT_SECRETS)

#define LABEL_FUSE_CHECK "cna fuse check v1"
#define LABEL_DEVICE_KEY "cna device key v1"
#define LABEL_RPMB_KEY	 "cna rpmb key v1"
#define LABEL_SEED	 "cna seed v1"
#define LABEL_CANARY	 "cna canary v1"
#define LENGTH(label)	 (sizeof(label) - 1U)

/* In an RPMB frame (JESD84-B51, 6.6.22.2). Its MAC covers all that follows. */
#define FRAME_MAC  196U
#define FRAME_DATA 228U
#define FRAME_ADDRESS \
	504U /* then the count of blocks, the result and the type */

enum stage {
	STAGE_NO_SEED, /* until the next reset */
	STAGE_KEY,
	STAGE_COUNT,
	STAGE_SEEDED,
};

/* No two seeds have the same of these. */
struct occasion {
	uint64_t boot_count;
	uint64_t serial;
	uint64_t card[2]; /* a new eMMC counts from zero again */
	uint32_t entropy[MX8_ENTROPY_WORDS]; /* left out if there is none */
};

static uint32_t root[MX8_SECRET_WORDS];

/* The service may be asking while the boot loader calls. */
static spinlock_t lock;
static enum stage stage;
static struct occasion occasion;

/* Half a secret, or another's data, must not become the RPMB's key. */
static bool finds_fused_secret(void)
{
	uint32_t check = MX8_FUSE(FIRST_FUSE + MX8_SECRET_WORDS);
	uint32_t burnt = check;
	uint8_t digest[CNA_SECRET_SIZE];

	for (size_t i = 0U; i < MX8_SECRET_WORDS; i++) {
		root[i] = MX8_FUSE(FIRST_FUSE + i);
		burnt |= root[i];
	}
	mx8_hmac(root, LABEL_FUSE_CHECK, LENGTH(LABEL_FUSE_CHECK), digest);
	if (memcmp(digest, &check, sizeof(check)) == 0) {
		return true;
	}
	NOTICE("CNA: %s\n",
	       (burnt == 0U)
		       ? "no secret is fused"
		       : "the fuses are neither blank nor a whole secret");
	return false;
}

static void find_root(uint32_t missing_protections)
{
	static const char *const outcomes[] = {
		[CNA_OBSTACLE_NONE] = "the secret is from CAAM",
		[CNA_OBSTACLE_CAAM_FAILED] =
			"no secret: CAAM has no private key to give",
		[CNA_OBSTACLE_OPEN_PART] =
			"an open part has no secret of its own",
		[CNA_OBSTACLE_CAAM_OFF] = "no secret: lockdown.caam is not set",
	};
	size_t size;
	const uint8_t *secret =
		cna_manifest_bytes("agent.development_secret", &size);

	if (size != 0U) {
		(void)memcpy(root, secret, sizeof(root));
		mx8_device.origin = CNA_ORIGIN_DEVELOPMENT;
		/* An RPMB takes one key for life, and must not get a public
		 * one. */
		stage = STAGE_COUNT;
		NOTICE("CNA: DEVELOPMENT KEY, which is public\n");
		return;
	}
	/* guard: secrets-fail-closed */
	if ((missing_protections & NEEDED_PROTECTIONS) != 0U) {
		mx8_device.obstacle = CNA_OBSTACLE_LOCKDOWN;
		ERROR("CNA: the fuses stay unread: Linux could get the secret\n");
		return;
	}
	/* guard: fuses-come-first */
	if (finds_fused_secret()) {
		mx8_device.origin = CNA_ORIGIN_FUSES;
		stage = STAGE_KEY;
		NOTICE("CNA: the secret is fused\n");
		return;
	}
	mx8_device.obstacle = mx8_caam_take_key(root);
	if (mx8_device.obstacle == CNA_OBSTACLE_NONE) {
		mx8_device.origin = CNA_ORIGIN_CAAM;
		stage = STAGE_KEY;
	}
	NOTICE("CNA: %s\n", outcomes[mx8_device.obstacle]);
}

void mx8_secrets_setup(uint32_t missing_protections)
{
	find_root(missing_protections);
	(void)mx8_caam_take_key(NULL);
	if (cna_manifest_number("lockdown.caam") != 0U) {
		mx8_device.has_entropy =
			mx8_caam_read_entropy(occasion.entropy);
		NOTICE("CNA: %s\n",
		       (mx8_device.has_entropy != 0U)
			       ? "the seeds have entropy from CAAM"
			       : "NO ENTROPY: CAAM's generator fails");
	}
}

bool mx8_secrets_give_rpmb_key(uint8_t key[CNA_SECRET_SIZE])
{
	bool due;

	spin_lock(&lock);
	/* guard: rpmb-key-once */
	due = stage == STAGE_KEY;
	if (due) {
		mx8_hmac(root, LABEL_RPMB_KEY, LENGTH(LABEL_RPMB_KEY), key);
		stage = STAGE_COUNT;
	}
	spin_unlock(&lock);
	return due;
}

bool mx8_secrets_take_count(uint64_t count, uint64_t cid_high, uint64_t cid_low)
{
	bool due;

	spin_lock(&lock);
	due = stage == STAGE_COUNT;
	if (due) {
		/* guard: count-in-seed */
		occasion.boot_count = count;
		occasion.card[0] = cid_high;
		occasion.card[1] = cid_low;
		stage = STAGE_SEEDED;
	}
	spin_unlock(&lock);
	return due;
}

void mx8_secrets_stop_waiting(void)
{
	spin_lock(&lock);
	if (stage != STAGE_SEEDED) {
		stage = STAGE_NO_SEED;
	}
	spin_unlock(&lock);
}

/* A secret that no other call and no other boot has. */
static void derive_fresh(const char *label, uint64_t serial,
			 uint8_t digest[CNA_SECRET_SIZE])
{
	uint8_t message[LENGTH(LABEL_CANARY) + sizeof(occasion)];
	size_t length = strlen(label);
	size_t unused =
		(mx8_device.has_entropy != 0U) ? 0U : sizeof(occasion.entropy);

	occasion.serial = serial;
	(void)memcpy(message, label, length);
	(void)memcpy(&message[length], &occasion, sizeof(occasion));
	mx8_hmac(root, message, length + sizeof(occasion) - unused, digest);
}

static int why_no_seed(void)
{
	return (stage == STAGE_NO_SEED) ? CNA_E_DENIED : CNA_E_AGAIN;
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	static uint64_t seeds;
	int result = CNA_OK;

	(void)memset(secrets, 0, sizeof(*secrets));
	spin_lock(&lock);
	if (stage == STAGE_SEEDED) {
		seeds++;
		derive_fresh(LABEL_SEED, seeds, secrets->seed);
		mx8_hmac(root, LABEL_DEVICE_KEY, LENGTH(LABEL_DEVICE_KEY),
			 secrets->key_seed);
		secrets->boot_count = occasion.boot_count;
		secrets->development_key =
			mx8_device.origin == CNA_ORIGIN_DEVELOPMENT;
	} else {
		result = why_no_seed();
	}
	spin_unlock(&lock);
	return result;
}

/* New each time, or a stranger could find it byte by byte, by its faults. */
int64_t cna_port_sandbox_canary(void)
{
	static uint64_t canaries;
	uint8_t digest[CNA_SECRET_SIZE];
	int64_t result = 0;

	spin_lock(&lock);
	if (stage == STAGE_SEEDED) {
		/* guard: canary-never-repeats */
		canaries++;
		derive_fresh(LABEL_CANARY, canaries, digest);
		(void)memcpy(&result, digest, sizeof(result) - 1U);
	} else {
		result = why_no_seed();
	}
	spin_unlock(&lock);
	return result;
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	const uint8_t *tail = &frame[FRAME_ADDRESS];
	uint32_t block =
		(((uint32_t)tail[0] << 8) | tail[1]) - CNA_STORE_FIRST_BLOCK;
	/* Only an answer's type ends in 0, and no card obeys an answer. */
	bool is_answer = tail[7] == 0U;
	/* A count of 1, no result, and the type of a write. */
	bool is_write = memcmp(&tail[2], "\0\1\0\0\0\3", 6U) == 0;
	uint8_t key[CNA_SECRET_SIZE];

	if ((mx8_device.origin < CNA_ORIGIN_FUSES) ||
	    /* guard: own-blocks-only */
	    !(is_answer || (is_write && (block < CNA_STORE_BLOCKS)))) {
		return CNA_E_DENIED;
	}
	spin_lock(&lock);
	mx8_hmac(root, LABEL_RPMB_KEY, LENGTH(LABEL_RPMB_KEY), key);
	mx8_hmac(key, &frame[FRAME_DATA], CNA_RPMB_FRAME_SIZE - FRAME_DATA,
		 &frame[FRAME_MAC]);
	spin_unlock(&lock);
	return CNA_OK;
}
