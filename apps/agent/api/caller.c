/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "caller.h"

const char *role_name(enum role role)
{
	static const char *const names[] = {
		[ROLE_NONE] = "none",
		[ROLE_VIEWER] = "viewer",
		[ROLE_OPERATOR] = "operator",
		[ROLE_ADMIN] = "admin",
	};

	return names[role];
}
