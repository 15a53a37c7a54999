/* SPDX-License-Identifier: GPL-2.0+ */
/* CNA's calls for the boot loader. */

#ifndef __NITROGEN8M_MONITOR_H
#define __NITROGEN8M_MONITOR_H

#include <linux/compiler.h>
#include <linux/types.h>

/* Last, since U-Boot's stdint.h has no types. The build copies it from CNA. */
#include <cna/boot.h>

struct public_fuses {
	u64 uid;
	u32 grades;
	u64 mac;
	u8 trusted_mac[6]; /* which the fused one must not be */
};

/* Each of these is false if the monitor refuses, or is not CNA's. */
bool monitor_get_version(ulong *version, enum cna_secret *secret);
bool monitor_get_rpmb_key(u8 *key);
bool monitor_give_count(u32 count, const uint *cid);
bool monitor_fetch_upload(void *buffer, u32 size);
bool monitor_set_pad(u32 offset, u32 value);

/* What monitor_get_version() has heard, which outlasts monitor_close(). */
bool monitor_is_present(void);
bool monitor_has_closed(ulong controller);	/* one of CNA_CLOSED_* */
const struct public_fuses *monitor_fuses(void); /* NULL from an older monitor */

/* Names the page through which Linux reaches its devices' resets. */
bool monitor_offers_devices(ulong page);

/* False if updates are off. @hold_top is where U-Boot's RAM ends in a hold. */
bool monitor_get_request(enum cna_update_request *request, ulong *hold_top);

/* Does not return if it is refused: a reset is then on its way. */
void monitor_report(struct cna_boot_report *report);

/* Returns the size of the upload that the operator has submitted, or 0. */
u32 monitor_poll_upload(void);

void __noreturn monitor_reset_into_hold(void);
void __noreturn monitor_reset(void);
void monitor_close(void);

#endif
