/* SPDX-License-Identifier: GPL-2.0+ */
/* The running firmware, and its record: docs/internals/firmware-updates.md. */

#ifndef __NITROGEN8M_FIRMWARE_H
#define __NITROGEN8M_FIRMWARE_H

#include "record.h"

/* What SPL's choice means for Linux. */
struct firmware_verdict {
	bool on_trial;
	bool fell_back;
	bool holds_only;
};

/* First, while what SPL has left is still there. */
void firmware_init(void);

/* Bring the record up to date with SPL's choice. An unfit trial ends here. */
void firmware_settle(enum cna_update_request request,
		     struct firmware_verdict *verdict);

/* Returns unless the firmware is on trial. The reset brings the old one back.
 */
void firmware_abandon_trial(const char *reason);

bool firmware_takes_updates(void);

/* The one that firmware_describe() tells of. */
struct record *firmware_record(void);

/* Sets @image's version, or else @record's last result. */
bool firmware_check_upload(const void *upload, struct identity *image,
			   struct record *record);

/* All but the message's head, and a recovery firmware's digest. */
void firmware_describe(struct cna_firmware_report *report);

#endif
