/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The event log's entries for a firmware's trial and its end. */

#ifndef FIRMWARE_NEWS_H
#define FIRMWARE_NEWS_H

#include <cna/firmware.h>

/* Logs how the running firmware stands, unless the log already says so. */
void news_log(const struct cna_firmware_report *firmware);

#endif /* FIRMWARE_NEWS_H */
