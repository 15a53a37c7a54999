/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef CALL_ENTRY_H
#define CALL_ENTRY_H

#include <stdint.h>

/* Makes a function's call of an SVC that the monitor has sent back. */
int cna_answer_call(void *x0, void *x1, uint64_t x2, uint64_t number);

#endif /* CALL_ENTRY_H */
