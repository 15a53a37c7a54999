/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the status and the metrics tell of the firmware. It may be NULL. */

#ifndef FIRMWARE_WRITE_H
#define FIRMWARE_WRITE_H

#include <cna/firmware.h>

#include "text.h"

void firmware_write(struct text *out, const char *key,
		    const struct cna_firmware_report *firmware);
void firmware_write_metrics(struct text *out,
			    const struct cna_firmware_report *firmware);

#endif /* FIRMWARE_WRITE_H */
