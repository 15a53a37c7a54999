/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Reads the parts that a complete survey's root names. */

#ifndef LOAD_H
#define LOAD_H

#include "survey.h"

/* The parts of one root. */
struct edition {
	struct sealed_root root;
	struct image image;
};

/* False once all is read, and the contents have adopted it. */
bool load_next(struct edition *edition, uint32_t boot_mark,
	       struct rpmb_access *access);
void load_take(struct edition *edition, const struct rpmb_access *access);

#endif /* LOAD_H */
