/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef UPDATE_WRITE_H
#define UPDATE_WRITE_H

#include "report.h"
#include "text.h"

/* The update object of docs/reference/agent.md. */
void update_write(struct text *out, const char *key,
		  const struct report *report);

/* Members that the firmware object has too. There are CNA_SLOTS slots. */
void update_write_slots(struct text *out, const struct cna_slot *slots);
void update_write_result(struct text *out, uint32_t code, const char *reason);

#endif /* UPDATE_WRITE_H */
