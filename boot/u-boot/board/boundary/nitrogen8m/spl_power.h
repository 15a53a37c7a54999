/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_SPL_POWER_H
#define __NITROGEN8M_SPL_POWER_H

/* Set the rails that DRAM training needs. Returns 0 or a negative errno. */
int nitrogen8m_power_init(void);

#endif
