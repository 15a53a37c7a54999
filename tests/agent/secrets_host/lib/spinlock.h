/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef SPINLOCK_H
#define SPINLOCK_H

#include <stdlib.h>

typedef int spinlock_t;

static inline void spin_lock(spinlock_t *lock)
{
	if ((*lock)++ != 0) {
		abort();
	}
}

static inline void spin_unlock(spinlock_t *lock)
{
	(*lock)--;
}

#endif /* SPINLOCK_H */
