/* SPDX-License-Identifier: GPL-2.0+ */
/*
 * What SPL and every later firmware must agree on, since no update replaces
 * SPL. All is little-endian: docs/reference/formats.md in CNA.
 */

#ifndef __NITROGEN8M_FIRMWARE_FORMAT_H
#define __NITROGEN8M_FIRMWARE_FORMAT_H

#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/types.h>

#include <cna/firmware.h>

#define FIRMWARE_MAGIC	"CNA firmware"
#define FIRMWARE_FORMAT 1

/* The largest carve-out starts here, and each ends with DRAM. */
#define BL31_LOWEST 0xb0000000UL
#define DRAM_END    0xc0000000UL

/* BL31 follows, then U-Boot, then the signature of all that is before it. */
struct firmware_head {
	char magic[16];
	u32 format;
	u32 size; /* of the whole image */
	u32 security_version;
	u32 signature_size; /* 0: it is unsigned */
	char board[CNA_BOARD_NAME_SIZE];
	char name[CNA_FIRMWARE_NAME_SIZE];
	struct cna_key_name signer;
	/* Once it is confirmed, these keys sign no more. Unused ones are 0. */
	struct cna_key_name revokes[CNA_FIRMWARE_KEYS_MAX - 1];
	u32 bl31_address;
	u32 bl31_size;
	u32 u_boot_size;
	u8 unused[116];
};

static_assert(sizeof(struct firmware_head) == 256);

/* Its exponent is 65537. The two long numbers are big-endian, and come first.
 */
struct firmware_key {
	struct cna_key_name name;
	u32 size;	/* of the modulus, in bytes */
	u32 n0_inverse; /* -1 / modulus, mod 2^32 */
	u8 modulus[CNA_KEY_SIZE_MAX];
	u8 r_squared[CNA_KEY_SIZE_MAX]; /* 2^(16 * size), mod the modulus */
};

#define ANCHOR_MAGIC "CNA SPL anchor 1"

/* With the development key the record is in the user area, not the RPMB. */
#define ANCHOR_RECORD_IN_SECTORS BIT(0)

/* `make image` finds this in SPL by its magic, and fills in the rest. */
struct firmware_anchor {
	char magic[16]; /* with no final zero */
	u32 flags;
	u32 recovery_version; /* the flashed firmware's security version */
	u32 watchdog_seconds; /* for a trial to reach BL31's first tick */
	u32 key_count;	      /* 0: there are no firmware updates */
	char board[CNA_BOARD_NAME_SIZE];
	struct firmware_key keys[CNA_FIRMWARE_KEYS_MAX];
};

static_assert(sizeof(struct firmware_anchor) == 64 + 4 * 1040);

#define HANDOFF_ADDRESS 0x40100000UL
#define HANDOFF_MAGIC	0x31484e43 /* "CNH1" */

/* What SPL leaves for U-Boot. */
struct firmware_handoff {
	u32 magic;
	u32 running; /* a slot, or CNA_FIRMWARE_RECOVERY */
	u32 is_trial;
	/* For each slot, the enum cna_update_code with which SPL refused it. */
	u32 refusals[CNA_SLOTS];
	/* Of the running slot's image. */
	u8 sha256[CNA_DIGEST_SIZE];
	struct firmware_head head;
	struct firmware_anchor anchor;
};

#endif
