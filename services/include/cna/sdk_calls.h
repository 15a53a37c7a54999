/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The monitor's calls from which the SDK makes those of cna/manage.h and
 * cna/update.h that need no privilege. A service has no use for them.
 */

#ifndef CNA_SDK_CALLS_H
#define CNA_SDK_CALLS_H

#include <cna/update.h>

/* As cna_set_policy(). Only a count above CNA_RULES_MAX is invalid. */
int cna_load_rules(const struct cna_rule_table *table);
int cna_read_rules(struct cna_rule_table *table);

/*
 * As cna_update_get_status(), but the report's texts are unchecked, and of an
 * upload it knows only the size, once that has been handed over.
 */
int cna_read_update(struct cna_update_status *status);

/*
 * Gives the boot loader the first 1 to CNA_IMAGE_MAX bytes of the staging area.
 * CNA_E_DENIED outside CNA_UPDATE_HOLD, else CNA_E_INVALID for another size.
 */
int cna_hand_over(uint64_t size);

#endif /* CNA_SDK_CALLS_H */
