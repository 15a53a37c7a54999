/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_RECORD_STORE_H
#define __NITROGEN8M_RECORD_STORE_H

#include "record.h"

/* In the RPMB, or with the development key in ordinary sectors. */
void record_store_open(bool use_rpmb);

/* Unless @reason is NULL, each load fails with it from now on. */
void record_store_fail(const char *reason);

/* On failure the record has no slots, and its last result says why. */
bool record_load(enum kind kind, struct record *record);

/*
 * One atomic write, or none if nothing has changed since the last load or
 * save. Fails as a load does, and either record may then be in force.
 */
bool record_save(enum kind kind, struct record *record);

#endif
