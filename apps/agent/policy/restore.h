/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a boot makes of the store, and of the flags that SNVS has kept. */

#ifndef RESTORE_H
#define RESTORE_H

/*
 * Loads the stored rules, and leaves in the store the quarantine that is due.
 * It never lets Linux onto the network.
 */
void restore_policy(void);

#endif /* RESTORE_H */
