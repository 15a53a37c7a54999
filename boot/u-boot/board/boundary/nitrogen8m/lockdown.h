/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_LOCKDOWN_H
#define __NITROGEN8M_LOCKDOWN_H

/* Fits Linux's tree to what the monitor has closed. Returns a libfdt error. */
int lockdown_fix_tree(void *blob);

#endif
