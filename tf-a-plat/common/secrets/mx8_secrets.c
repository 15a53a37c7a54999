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
#include <mx8_secrets.h>
#include <platform_def.h>

/* Linux 5.10's imx-ocotp.c. */
#define FUSE_SHADOW(word) (IMX_OCOTP_BASE + 0x400U + (0x10U * (word)))
/* As in tools/cna/fuses.py. They may be locked: docs/guide/provisioning.md. */
#define FIRST_FUSE	  128U
#define SECRET_WORDS	  (CNA_SECRET_SIZE / sizeof(uint32_t))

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
};

static enum cna_secret source;
static uint8_t root[CNA_SECRET_SIZE];

/* The service may be asking while the boot loader calls. */
static spinlock_t lock;
static enum stage stage;
static struct occasion occasion;

static void use_development_secret(const uint8_t *secret)
{
	(void)memcpy(root, secret, sizeof(root));
	source = CNA_SECRET_DEVELOPMENT;
	/* An RPMB takes one key for life, and must not get a public one. */
	stage = STAGE_COUNT;
	NOTICE("CNA: DEVELOPMENT KEY, which is public\n");
}

/* Only now: SPL has started OCOTP's clock, which Linux can stop. */
static void use_fuses(void)
{
	uint32_t fuses[SECRET_WORDS + 1U];
	uint8_t check[CNA_SECRET_SIZE];
	uint32_t burnt = 0U;

	for (size_t i = 0U; i <= SECRET_WORDS; i++) {
		fuses[i] = mmio_read_32(FUSE_SHADOW(FIRST_FUSE + i));
		burnt |= fuses[i];
	}
	(void)memcpy(root, fuses, sizeof(root));
	/* Half a secret, or another's data, must not become the RPMB's key. */
	mx8_hmac(root, LABEL_FUSE_CHECK, LENGTH(LABEL_FUSE_CHECK), check);

	if (burnt == 0U) {
		ERROR("CNA: no secret is fused\n");
	} else if (memcmp(check, &fuses[SECRET_WORDS], sizeof(fuses[0])) != 0) {
		ERROR("CNA: the fuses are neither blank nor a whole secret\n");
	} else {
		source = CNA_SECRET_FUSED;
		stage = STAGE_KEY;
		NOTICE("CNA: the secret is fused\n");
	}
}

void mx8_secrets_setup(uint32_t missing_protections)
{
	size_t size;
	const uint8_t *secret =
		cna_manifest_bytes("agent.development_secret", &size);

	if (size != 0U) {
		use_development_secret(secret);
		return;
	}
	/* guard: secrets-fail-closed */
	if ((missing_protections & NEEDED_PROTECTIONS) != 0U) {
		ERROR("CNA: the fuses stay unread: Linux could get the secret\n");
		return;
	}
	use_fuses();
}

enum cna_secret mx8_secrets_source(void)
{
	return source;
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

static void derive_secrets(struct cna_secrets *secrets)
{
	uint8_t message[LENGTH(LABEL_SEED) + sizeof(occasion)] = LABEL_SEED;

	occasion.serial++;
	(void)memcpy(&message[LENGTH(LABEL_SEED)], &occasion, sizeof(occasion));
	mx8_hmac(root, message, sizeof(message), secrets->seed);
	mx8_hmac(root, LABEL_DEVICE_KEY, LENGTH(LABEL_DEVICE_KEY),
		 secrets->key_seed);
	secrets->boot_count = occasion.boot_count;
	secrets->development_key = (source == CNA_SECRET_FUSED) ? 0U : 1U;
}

static int why_no_seed(void)
{
	return (stage == STAGE_NO_SEED) ? CNA_E_DENIED : CNA_E_AGAIN;
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	int result = CNA_OK;

	(void)memset(secrets, 0, sizeof(*secrets));
	spin_lock(&lock);
	if (stage == STAGE_SEEDED) {
		derive_secrets(secrets);
	} else {
		result = why_no_seed();
	}
	spin_unlock(&lock);
	return result;
}

/* New each time, or a stranger could find it byte by byte, by its faults. */
static int64_t derive_canary(void)
{
	static uint64_t canaries;
	uint8_t message[LENGTH(LABEL_CANARY) + sizeof(occasion)] = LABEL_CANARY;
	uint8_t digest[CNA_SECRET_SIZE];
	struct occasion own = occasion;
	int64_t canary = 0;

	/* guard: canary-never-repeats */
	canaries++;
	own.serial = canaries;
	(void)memcpy(&message[LENGTH(LABEL_CANARY)], &own, sizeof(own));
	mx8_hmac(root, message, sizeof(message), digest);
	(void)memcpy(&canary, digest, sizeof(canary) - 1U);
	return canary;
}

int64_t cna_port_sandbox_canary(void)
{
	int64_t result;

	spin_lock(&lock);
	result = (stage == STAGE_SEEDED) ? derive_canary() : why_no_seed();
	spin_unlock(&lock);
	return result;
}
