/* SPDX-License-Identifier: GPL-2.0+ */
/*
 * The channel to the trusted service: docs/reference/smc.md in CNA. A message's
 * first byte is its topic. A timeout of 0 tries once.
 */

#ifndef __NITROGEN8M_CHANNEL_H
#define __NITROGEN8M_CHANNEL_H

#include <linux/types.h>

/* Last, since U-Boot's stdint.h has no types. The build copies it from CNA. */
#include <cna/smc.h>

/* False if the monitor refuses it, or the service leaves the last one there. */
bool channel_send(const void *message, size_t length, ulong timeout_ms);

/*
 * Returns the length of the next message of @topic, or 0. @message has room for
 * CNA_MESSAGE_MAX bytes. The latest message of another topic is kept for the
 * call that asks for that topic.
 */
size_t channel_take(u8 topic, void *message, ulong timeout_ms);

#endif
