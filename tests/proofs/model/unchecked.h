/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Turns off CBMC's pointer checks for the rest of a file of the model, where
 * they cost much and say nothing of the core. No source of the core may follow.
 */

#ifdef CBMC
#pragma CPROVER check push
#pragma CPROVER check disable "pointer"
#endif
