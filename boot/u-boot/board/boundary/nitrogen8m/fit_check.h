/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_FIT_CHECK_H
#define __NITROGEN8M_FIT_CHECK_H

#include "result.h"

/* What U-Boot puts before the device tree's command line. */
#define SLOT_ARGUMENT "rauc.slot=%c "

/* The name that an image must carry, from U-Boot's own device tree. */
const char *fit_board_name(void);

/**
 * fit_check() - decide whether these bytes may boot, by the built-in keys
 * @fit:	anything at all
 * @size:	how many bytes of it there are
 * @minimum:	the lowest security version to accept
 * @version:	returns the image's security version
 * @why:	returns the reason for a refusal
 */
bool fit_check(const void *fit, u32 size, u32 minimum, u32 *version,
	       struct result *why);

/* Likewise, by the keys that count now. */
bool fit_check_upload(const void *fit, u32 size, u32 minimum, u32 *version,
		      struct result *why);

/* Likewise, for bytes that have the digest which the record gives their slot.
 */
bool fit_check_installed(const void *fit, u32 size, u32 minimum, u32 *version,
			 struct result *why);

/*
 * With updates off, where a FIT may have any form that bootm takes: returns
 * NULL, or what is wrong with the kernel of its default configuration.
 */
const char *fit_check_unsigned(const void *fit);

/* The kernel's command line in a FIT that has passed. */
const char *fit_bootargs(const void *fit);

/* Between the files that check a FIT. */

struct fit_part {
	int node;
	const void *data;
	size_t size;
};

/* Of a tree with a valid header: whether libfdt's walks of it will end. */
bool fit_tags_are_bounded(const void *fdt, int max_tags, int max_node_tag);
/* A property that is exactly one string, or NULL. */
const char *fit_text(const void *fit, int node, const char *name);
bool fit_check_images(const void *fit, int conf, struct result *why);
/* Of a kernel that matches its hash. Returns NULL, or what is wrong. */
const char *fit_check_kernel(const void *fit, const struct fit_part *image);

#endif
