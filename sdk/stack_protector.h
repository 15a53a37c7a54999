/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef STACK_PROTECTOR_H
#define STACK_PROTECTOR_H

#include <stdint.h>

/*
 * Takes the result of CNA_CALL_GET_CANARY. No function that is protected may be
 * under way, unless it never returns.
 */
void cna_use_canary(int64_t result);

#endif /* STACK_PROTECTOR_H */
