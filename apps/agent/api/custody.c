/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "custody.h"

static const struct policy_custody *of_policy;
static const struct update_custody *of_update;

void custody_set_policy(const struct policy_custody *custody)
{
	of_policy = custody;
}

void custody_set_update(const struct update_custody *custody)
{
	of_update = custody;
}

const struct policy_custody *custody_of_policy(void)
{
	return of_policy;
}

const struct update_custody *custody_of_update(void)
{
	return of_update;
}
