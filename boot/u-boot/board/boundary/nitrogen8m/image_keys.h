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
 * Returns a tree whose /signature has the built-in keys and the endorsed ones,
 * but none that is revoked. It lasts until the next call. NULL if the agent
 * does not vouch for its list.
 */
const void *image_keys_fetch(struct result *why);

/* Why that tree lacks the key that @text names, as "is ...", or NULL. */
const char *image_key_objection(const void *keys, const char *text);

#endif
