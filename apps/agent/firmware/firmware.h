/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the boot loader says of the firmware, and asks about each upload. */

#ifndef FIRMWARE_H
#define FIRMWARE_H

#include <cna/firmware.h>

#include "duty.h"

extern const struct duty firmware_duty;

/* The last report. NULL if none has come, or a fault has spoiled it. */
const struct cna_firmware_report *firmware_get(void);

#endif /* FIRMWARE_H */
