/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_FIRMWARE_REPORT_H
#define __NITROGEN8M_FIRMWARE_REPORT_H

#include <linux/types.h>

/* Tell the agent, if there is one. The first call overwrites FIT_BUFFER. */
void firmware_report(void);

/* Whether the agent says that an admin sent the submitted upload as firmware.
 */
bool firmware_awaits_check(void);

#endif
