/* SPDX-License-Identifier: GPL-2.0+ */
/* Carry the frames of the agent's store to the RPMB. This needs no key. */

#ifndef __NITROGEN8M_COURIER_H
#define __NITROGEN8M_COURIER_H

/*
 * Once the monitor has its boot count: carry until the stored policy is in
 * force. Without this call, or without a store, the others carry nothing.
 */
void courier_start(void);

/* As wfi(), for the hold's loops. It first carries a frame, if one waits. */
void courier_wait(void);

/* Carry what has changed since the start, such as a fallback's quarantine. */
void courier_catch_up(void);

/* Leave the rest to Linux. */
void courier_stop(void);

#endif
