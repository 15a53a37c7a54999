/* SPDX-License-Identifier: GPL-2.0+ */
/* The boot with updates on: docs/internals/boot.md in CNA. */

#ifndef __NITROGEN8M_UPDATE_H
#define __NITROGEN8M_UPDATE_H

#include "boot_linux.h"
#include "firmware.h"
#include "update_slot.h"

/*
 * Install uploads until the board is reset. With @count_again, pause and reset
 * it instead: nobody can connect without a boot count.
 */
void __noreturn update_hold(bool count_again);

/* Get a Linux ready for linux_start(), or reset into the hold. */
void update_choose_linux(enum cna_update_request request,
			 const struct firmware_verdict *firmware,
			 struct cna_boot_report *report);

/* A report of this record, with no slot running. */
void update_describe(const struct record *record, enum cna_boot_stage stage,
		     struct cna_boot_report *report);

/* All that bootm does with FIT_BUFFER, short of the jump. */
bool linux_prepare(uint slot, struct result *why);

#endif
