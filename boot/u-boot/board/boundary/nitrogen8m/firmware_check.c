// SPDX-License-Identifier: GPL-2.0+
/*
 * Is this firmware whole, and signed for this board? SPL asks at each boot, and
 * U-Boot of each upload: docs/reference/formats.md in CNA.
 */

#include <linux/kernel.h>
#include <linux/string.h>
#include <u-boot/rsa-mod-exp.h>
#include <u-boot/sha256.h>

#include "firmware_check.h"

#define malformed(why, ...) result_set(why, CNA_CODE_MALFORMED, __VA_ARGS__)

const struct firmware_key *firmware_key(const struct firmware_anchor *anchor,
					const struct cna_key_name *name)
{
	uint i;

	for (i = 0; i < min(anchor->key_count, CNA_FIRMWARE_KEYS_MAX); i++) {
		if (!memcmp(&anchor->keys[i].name, name, sizeof(*name)))
			return &anchor->keys[i];
	}

	return NULL;
}

static bool check_form(const struct firmware_head *head, u32 size,
		       struct result *why)
{
	if (size < sizeof(FIRMWARE_MAGIC) ||
	    memcmp(head->magic, FIRMWARE_MAGIC, sizeof(FIRMWARE_MAGIC)))
		return malformed(why, "it is not a firmware image");
	if (size < sizeof(*head))
		return result_set(why, CNA_CODE_TRUNCATED,
				  "it ends within its header");
	if (head->format != FIRMWARE_FORMAT)
		return malformed(why, "its format is version %u, not %u",
				 head->format, FIRMWARE_FORMAT);
	if (head->size > CNA_FIRMWARE_MAX)
		return result_set(why, CNA_CODE_OVERSIZED,
				  "it takes %u bytes, and a slot holds %u",
				  head->size, CNA_FIRMWARE_MAX);
	if (head->size > size)
		return result_set(why, CNA_CODE_TRUNCATED,
				  "it has only %u of its %u bytes", size,
				  head->size);
	if (head->size < size)
		return malformed(why, "%u bytes follow the image",
				 size - head->size);
	if (sizeof(*head) + head->bl31_size + head->u_boot_size +
		    head->signature_size !=
	    size)
		return malformed(why, "its parts do not add up to its size");

	return true;
}

/* RFC 8017, 8.2.2: encode the digest, and compare the whole block. */
static bool is_signed_by(const struct firmware_key *key, const u8 *text,
			 u32 size)
{
	u8 found[CNA_KEY_SIZE_MAX], wanted[CNA_KEY_SIZE_MAX];
	u8 *digest = wanted + key->size - SHA256_SUM_LEN;
	u8 *prefix = digest - SHA256_DER_LEN;
	struct key_prop numbers = {
		.rr = key->r_squared,
		.modulus = key->modulus,
		.n0inv = key->n0_inverse,
		.num_bits = 8 * (int)key->size,
	};

	memset(wanted, 0xff, sizeof(wanted));
	wanted[0] = 0;
	wanted[1] = 1;
	prefix[-1] = 0;
	memcpy(prefix, sha256_der_prefix, SHA256_DER_LEN);
	sha256_csum_wd(text, size, digest, CHUNKSZ_SHA256);

	return !rsa_mod_exp_sw(text + size, key->size, &numbers, found) &&
	       !memcmp(found, wanted, key->size);
}

static bool check_signature(const struct firmware_head *head,
			    const struct firmware_anchor *anchor,
			    struct result *why)
{
	const struct firmware_key *key = firmware_key(anchor, &head->signer);

	if (!head->signature_size)
		return result_set(why, CNA_CODE_UNSIGNED, "it is not signed");
	if (!key || !cna_is_key_size(key->size))
		return result_set(why, CNA_CODE_WRONG_KEY,
				  "the device does not have its key");
	/* guard: firmware-signature */
	if (head->signature_size != key->size ||
	    !is_signed_by(key, (const u8 *)head, head->size - key->size))
		return result_set(why, CNA_CODE_ALTERED,
				  "it does not match its signature");

	return true;
}

static bool check_claims(const struct firmware_head *head,
			 const struct firmware_anchor *anchor, u32 minimum,
			 struct result *why)
{
	if (strncmp(head->board, anchor->board, sizeof(head->board)))
		return result_set(why, CNA_CODE_OTHER_BOARD,
				  "it is for %.31s, and this is %.31s",
				  head->board, anchor->board);
	/* guard: firmware-minimum-version */
	if (head->security_version < minimum)
		return result_set(
			why, CNA_CODE_OLDER,
			"its security version is %u, and the minimum is %u",
			head->security_version, minimum);
	if (!head->bl31_size || !head->u_boot_size ||
	    head->bl31_address < BL31_LOWEST ||
	    (u64)head->bl31_address + head->bl31_size > DRAM_END)
		return malformed(why,
				 "it lacks a part, or BL31 is out of place");

	return true;
}

bool firmware_check(const void *image, u32 size,
		    const struct firmware_anchor *anchor, u32 minimum,
		    struct result *why)
{
	return check_form(image, size, why) &&
	       check_signature(image, anchor, why) &&
	       check_claims(image, anchor,
			    max(minimum, anchor->recovery_version), why);
}
