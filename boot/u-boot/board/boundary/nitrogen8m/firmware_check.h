/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_FIRMWARE_CHECK_H
#define __NITROGEN8M_FIRMWARE_CHECK_H

#include "firmware_format.h"
#include "result.h"

/* The anchor's key of that name, or NULL. */
const struct firmware_key *firmware_key(const struct firmware_anchor *anchor,
					const struct cna_key_name *name);

/**
 * firmware_check() - decide whether these bytes may run in EL3
 * @image:	anything at all, aligned for a head
 * @size:	how many bytes of it there are
 * @anchor:	the keys, the board, and a version that is a minimum too
 * @minimum:	the lowest security version to accept
 * @why:	returns the reason for a refusal
 */
bool firmware_check(const void *image, u32 size,
		    const struct firmware_anchor *anchor, u32 minimum,
		    struct result *why);

#endif
