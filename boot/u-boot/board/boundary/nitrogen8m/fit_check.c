// SPDX-License-Identifier: GPL-2.0+
/* Is this FIT whole, and signed for this board? docs/reference/formats.md */

#include <image.h>
#include <asm/global_data.h>
#include <linux/libfdt.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "fit_check.h"
#include "image_keys.h"
#include "layout.h"

DECLARE_GLOBAL_DATA_PTR;

#define FORMAT_VERSION 1

/* U-Boot's checks recurse, and search the whole tree again and again. */
#define MAX_TAGS	 512
#define MAX_NODE_TAG	 128
#define MAX_STRINGS_SIZE SZ_4K

#define malformed(why, ...) result_set(why, CNA_CODE_MALFORMED, __VA_ARGS__)

const char *fit_text(const void *fit, int node, const char *name)
{
	int size;
	const char *text = fdt_getprop(fit, node, name, &size);

	return text && strnlen(text, size) + 1 == size ? text : NULL;
}

static bool get_number(const void *fit, const char *name, u32 *number)
{
	int size;
	const fdt32_t *cell = fdt_getprop(fit, 0, name, &size);

	if (!cell || size != sizeof(*cell))
		return false;
	*number = fdt32_to_cpu(*cell);

	return true;
}

const char *fit_board_name(void)
{
	int node = fdt_path_offset(gd->fdt_blob, "/cna");

	return fit_text(gd->fdt_blob, node, "board") ?: CONFIG_SYS_BOARD;
}

static bool check_size(const void *fit, u32 size, struct result *why)
{
	u32 total = fdt_totalsize(fit);

	if (size < sizeof(fdt32_t) || fdt_magic(fit) != FDT_MAGIC)
		return malformed(why, "it is not a FIT");
	if (size < sizeof(struct fdt_header))
		return result_set(why, CNA_CODE_TRUNCATED,
				  "it ends within its header");
	if (total > SLOT_SIZE)
		return result_set(why, CNA_CODE_OVERSIZED,
				  "it takes %u bytes, and a slot holds %u",
				  total, SLOT_SIZE);
	if (total > size)
		return result_set(why, CNA_CODE_TRUNCATED,
				  "it has only %u of its %u bytes", size,
				  total);
	if (total < size)
		return malformed(why, "%u bytes follow the FIT", size - total);

	return true;
}

bool fit_tags_are_bounded(const void *fdt, int max_tags, int max_node_tag)
{
	int tags, offset = 0, next;

	if (fdt_off_dt_struct(fdt) % FDT_TAGSIZE)
		return false;

	for (tags = 0; tags < max_tags; tags++, offset = next) {
		u32 tag = fdt_next_tag(fdt, offset, &next);
		const struct fdt_property *property =
			fdt + fdt_off_dt_struct(fdt) + offset;

		if (next < 0)
			return false;
		/* libfdt lets a size wrap around. */
		if (tag == FDT_PROP && fdt32_to_cpu(property->len) > SLOT_SIZE)
			return false;
		if (tag == FDT_BEGIN_NODE && next - offset > max_node_tag)
			return false;
		if (tag == FDT_END)
			return true;
	}

	return false;
}

static bool is_small_tree(const void *fit)
{
	return fdt_version(fit) >= FDT_LAST_SUPPORTED_VERSION &&
	       !fdt_check_header(fit) &&
	       !(fdt_off_mem_rsvmap(fit) % sizeof(fdt64_t)) &&
	       fdt_size_dt_strings(fit) <= MAX_STRINGS_SIZE &&
	       fit_tags_are_bounded(fit, MAX_TAGS, MAX_NODE_TAG);
}

/* No signature covers the choice of a default, so there must be no choice. */
static int only_configuration(const void *fit)
{
	int all = fdt_path_offset(fit, FIT_CONFS_PATH);
	const char *name = fit_text(fit, all, FIT_DEFAULT_PROP);
	int conf = name ? fdt_first_subnode(fit, all) : -1;

	if (conf < 0 || fdt_next_subnode(fit, conf) >= 0 ||
	    strcmp(name, fit_get_name(fit, conf, NULL)) ||
	    fit_conf_get_node(fit, NULL) != conf)
		return -1;

	return conf;
}

/* With @name NULL: whether there is any key. */
static bool has_required_key(const void *blob, const char *name)
{
	int keys = fdt_subnode_offset(blob, 0, FIT_SIG_NODENAME);
	int key;

	if (keys < 0)
		return false;

	fdt_for_each_subnode(key, blob, keys)
	{
		const char *required = fit_text(blob, key, FIT_KEY_REQUIRED);
		const char *hint = fit_text(blob, key, FIT_KEY_HINT);

		if (required && !strcmp(required, "conf") &&
		    (!name || (hint && !strcmp(hint, name))))
			return true;
	}

	return false;
}

/* U-Boot's verifier hashes as many bytes as this unsigned property says. */
static bool hashed_strings_exist(const void *fit, int signature)
{
	int size;
	const fdt32_t *range =
		fdt_getprop(fit, signature, "hashed-strings", &size);

	return range && size == 2 * sizeof(*range) &&
	       fdt32_to_cpu(range[1]) <= fdt_size_dt_strings(fit);
}

/* U-Boot's verifier takes its keys from the control tree, and nothing else. */
static bool is_signed_by(const void *keys, const void *fit, int conf)
{
	const void *control = gd->fdt_blob;
	int error;

	gd->fdt_blob = keys;
	error = fit_config_verify(fit, conf);
	gd->fdt_blob = control;

	return !error;
}

static bool check_signature(const void *keys, const void *fit, int conf,
			    struct result *why)
{
	const char *signer = NULL, *objection;
	bool known = false;
	int node;

	/* U-Boot's verifier would accept anything. */
	if (!has_required_key(keys, NULL))
		return result_set(why, CNA_CODE_NO_KEY,
				  "the boot loader has no public key");

	fdt_for_each_subnode(node, fit, conf)
	{
		if (!fdt_getprop(fit, node, FIT_VALUE_PROP, NULL))
			continue;
		signer = fit_text(fit, node, FIT_KEY_HINT);
		if (!signer || !fit_text(fit, node, FIT_ALGO_PROP) ||
		    !hashed_strings_exist(fit, node))
			return malformed(why, "its signature is incomplete");
		known |= has_required_key(keys, signer);
	}
	if (!signer)
		return result_set(why, CNA_CODE_UNSIGNED, "it is not signed");

	/* guard: image-signature */
	if (is_signed_by(keys, fit, conf))
		return true;
	if (known)
		return result_set(why, CNA_CODE_ALTERED,
				  "it does not match its signature");
	objection = image_key_objection(keys, signer);
	if (objection)
		return result_set(why, CNA_CODE_WRONG_KEY, "its key, %s, %s",
				  signer, objection);

	return result_set(why, CNA_CODE_WRONG_KEY,
			  "the device does not have its key, %s", signer);
}

/* The root's properties, which a configuration's signature covers. */
static bool check_claims(const void *fit, u32 minimum, u32 *version,
			 struct result *why)
{
	const char *board = fit_text(fit, 0, "cna,board");
	u32 format;

	if (!get_number(fit, "cna,format-version", &format))
		return malformed(why, "it has no cna,format-version");
	if (format != FORMAT_VERSION)
		return malformed(why, "its format is version %u, not %u",
				 format, FORMAT_VERSION);
	if (!board || !get_number(fit, "cna,security-version", version))
		return malformed(why, "it lacks a board or a security version");
	if (strcmp(board, fit_board_name()))
		return result_set(why, CNA_CODE_OTHER_BOARD,
				  "it is for %.31s, and this is %s", board,
				  fit_board_name());
	/* guard: minimum-version */
	if (*version < minimum)
		return result_set(
			why, CNA_CODE_OLDER,
			"its security version is %u, and the minimum is %u",
			*version, minimum);

	return true;
}

static bool check_form(const void *fit, u32 size, int *conf, struct result *why)
{
	if (!check_size(fit, size, why))
		return false;
	if (!is_small_tree(fit) || fit_check_format(fit, size))
		return malformed(why, "its structure is not that of a FIT");
	*conf = only_configuration(fit);
	if (*conf < 0)
		return malformed(why,
				 "it needs one configuration, as the default");

	return true;
}

static bool check_by(const void *keys, const void *fit, u32 size, u32 minimum,
		     u32 *version, struct result *why)
{
	int conf = -1;

	return check_form(fit, size, &conf, why) &&
	       check_signature(keys, fit, conf, why) &&
	       check_claims(fit, minimum, version, why) &&
	       fit_check_images(fit, conf, why);
}

bool fit_check(const void *fit, u32 size, u32 minimum, u32 *version,
	       struct result *why)
{
	return check_by(gd->fdt_blob, fit, size, minimum, version, why);
}

bool fit_check_upload(const void *fit, u32 size, u32 minimum, u32 *version,
		      struct result *why)
{
	const void *keys;

	if (!image_keys_are_stored())
		return fit_check(fit, size, minimum, version, why);
	keys = image_keys_fetch(why);

	return keys && check_by(keys, fit, size, minimum, version, why);
}

bool fit_check_installed(const void *fit, u32 size, u32 minimum, u32 *version,
			 struct result *why)
{
	int conf = -1;

	if (!image_keys_are_stored())
		return fit_check(fit, size, minimum, version, why);

	/*
	 * The record vouches for the signature. So a boot needs no answer from
	 * the agent, and neither a revocation nor a lost store can prevent it.
	 */
	return check_form(fit, size, &conf, why) &&
	       check_claims(fit, minimum, version, why) &&
	       fit_check_images(fit, conf, why);
}
