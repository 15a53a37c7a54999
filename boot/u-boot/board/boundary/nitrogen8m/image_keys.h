/* SPDX-License-Identifier: GPL-2.0+ */
/* Which keys may sign an image: docs/reference/image-keys.md in CNA. */

#ifndef __NITROGEN8M_IMAGE_KEYS_H
#define __NITROGEN8M_IMAGE_KEYS_H

#include "result.h"

/* Whether the agent has a store, and so a say. The record is then authentic. */
bool image_keys_are_stored(void);

/* Tell the agent which keys are built in. Nothing here depends on it. */
void image_keys_announce(void);

/*
 * Returns a tree whose /signature has the built-in keys and the added ones, but
 * none that is revoked. It lasts until the next call. NULL if the agent does
 * not vouch for its list.
 */
const void *image_keys_fetch(struct result *why);

/* Whether that tree lacks the key of this name because it is revoked. */
bool image_key_is_revoked(const void *keys, const char *name);

#endif
