/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_SPL_TRIAL_H
#define __NITROGEN8M_SPL_TRIAL_H

#include <linux/types.h>

/* True at most once for each request that asks for a boot of the trial. */
bool trial_take_turn(bool has_started);

/* Nothing stops it again. BL31 takes it as the sign of a trial. */
void trial_start_watchdog(u32 seconds);

#endif
