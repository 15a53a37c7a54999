/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_COUNT_H
#define __NITROGEN8M_COUNT_H

#include "monitor.h"

/**
 * count_boot() - raise the boot count and hand it to the monitor
 * @secret:	the monitor's. A fused one leaves the RPMB open.
 * @reclaim:	overwrite other data in the development key's sector
 *
 * Return: NULL, or the reason why there is no count
 */
const char *count_boot(enum cna_secret secret, bool reclaim);

#endif
