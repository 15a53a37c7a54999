/*
 * An eMMC's replay-protected memory block
 *
 * Property "file" keeps it. Switches "fail-writes", "drop-writes" and
 * "replay-counter" break it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_SD_EMMC_RPMB_H
#define HW_SD_EMMC_RPMB_H

#include "qemu/units.h"
#include "qom/object.h"

#define TYPE_EMMC_RPMB "emmc-rpmb"
OBJECT_DECLARE_SIMPLE_TYPE(EmmcRpmb, EMMC_RPMB)

#define EMMC_RPMB_SIZE (128 * KiB)
#define EMMC_RPMB_FRAME_SIZE 512

/* Forgets any request under way. */
void emmc_rpmb_reset(EmmcRpmb *s);

/* CMD23: the next transfer has this many frames. */
void emmc_rpmb_start(EmmcRpmb *s, unsigned frames, bool reliable);

/* Takes a frame from the host, and gives it one. */
void emmc_rpmb_put(EmmcRpmb *s, const uint8_t *frame);
void emmc_rpmb_get(EmmcRpmb *s, uint8_t *frame);

#endif
