/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_RESULT_H
#define __NITROGEN8M_RESULT_H

#include "monitor.h"

/* What happened, for the operator. */
struct result {
	u32 code; /* enum cna_update_code */
	char reason[CNA_REASON_SIZE];
};

/* Makes the reason printable ASCII. Returns false, for a failure to pass on. */
bool __printf(3, 4) result_set(struct result *result, enum cna_update_code code,
			       const char *fmt, ...);

#endif
