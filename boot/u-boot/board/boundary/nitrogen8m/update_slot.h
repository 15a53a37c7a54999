/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_UPDATE_SLOT_H
#define __NITROGEN8M_UPDATE_SLOT_H

#include "record.h"

/* Holds the one image that is being installed or booted. */
#define FIT_BUFFER ((void *)CONFIG_SYS_LOAD_ADDR)

/* Of the first @size bytes in FIT_BUFFER. The version is left alone. */
void slot_identify(u32 size, struct identity *image);

/* Read a slot into FIT_BUFFER. False unless it holds exactly @image. */
bool slot_read(enum kind kind, uint slot, const struct identity *image,
	       struct result *why);

/* Likewise of Linux's, for as many bytes as its own header says. */
bool slot_read_unbound(uint slot, struct identity *image, struct result *why);

/* Write @image from FIT_BUFFER, and read it back. */
bool slot_write(enum kind kind, uint slot, const struct identity *image,
		struct result *why);

#endif
