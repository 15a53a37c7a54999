/* SPDX-License-Identifier: GPL-2.0+ */
/*
 * CNA's calls for the boot loader. The numbers and layouts are those of
 * mx8_boot_calls.h and cna/update.h, and docs/smc.md is their manual.
 */

#ifndef __NITROGEN8M_MONITOR_H
#define __NITROGEN8M_MONITOR_H

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define CNA_BOOT_CALLS_VERSION 1

#define CNA_DIGEST_SIZE	    32
#define CNA_BOARD_NAME_SIZE 32
#define CNA_REASON_SIZE	    96

#define CNA_SLOTS     2
#define CNA_SLOT_NONE CNA_SLOTS

#define CNA_REPORT_QUARANTINE  BIT(0)
#define CNA_REPORT_UNPROTECTED BIT(1)

enum cna_secret {
	CNA_SECRET_NONE,
	CNA_SECRET_DEVELOPMENT,
	CNA_SECRET_FUSED,
};

enum cna_request {
	CNA_REQUEST_NONE,
	CNA_REQUEST_HOLD,
	CNA_REQUEST_CONFIRM,
	CNA_REQUEST_REVERT,
};

enum cna_slot_state {
	CNA_SLOT_EMPTY,
	CNA_SLOT_CONFIRMED,
	CNA_SLOT_TRIAL,
	CNA_SLOT_FAILED,
	CNA_SLOT_SPARE,
	CNA_SLOT_STATES
};

enum cna_code {
	CNA_CODE_NONE,
	CNA_CODE_INSTALLED,
	CNA_CODE_CONFIRMED,
	CNA_CODE_REVERTED,
	CNA_CODE_UNSIGNED,
	CNA_CODE_ALTERED,
	CNA_CODE_WRONG_KEY,
	CNA_CODE_TRUNCATED,
	CNA_CODE_OVERSIZED,
	CNA_CODE_OLDER,
	CNA_CODE_OTHER_BOARD,
	CNA_CODE_MALFORMED,
	CNA_CODE_STORAGE_FAILED,
	CNA_CODE_RECORD_FAILED,
	CNA_CODE_NO_KEY,
	CNA_CODE_NOT_CONFIRMED,
	CNA_CODE_SLOT_DAMAGED,
	CNA_CODES
};

enum cna_stage {
	CNA_STAGE_BOOTING,
	CNA_STAGE_HOLDING,
	CNA_STAGE_INSTALLED,
};

struct cna_slot {
	u32 state;
	u32 security_version;
	u32 size;
	u32 reserved;
	u8 sha256[CNA_DIGEST_SIZE];
};

struct cna_report {
	u32 version;
	u32 stage;
	u32 flags;
	u32 running_slot;
	u32 minimum_version;
	u32 code;
	struct cna_slot slots[CNA_SLOTS];
	char board[CNA_BOARD_NAME_SIZE];
	char reason[CNA_REASON_SIZE];
};

/* Each of these is false if the monitor refuses, or is not CNA's. */
bool monitor_get_version(ulong *version, enum cna_secret *secret);
bool monitor_get_rpmb_key(u8 *key);
bool monitor_give_count(u32 count, const uint *cid);
bool monitor_fetch_upload(void *buffer, u32 size);

/* False if updates are off. @hold_top is where U-Boot's RAM ends in a hold. */
bool monitor_get_request(enum cna_request *request, ulong *hold_top);

/* Does not return if it is refused: a reset is then on its way. */
void monitor_report(struct cna_report *report);

/* Returns the size of the upload, once the operator has submitted one. */
u32 monitor_wait_for_upload(void);

void __noreturn monitor_reset_into_hold(void);
void __noreturn monitor_reset(void);
void __noreturn monitor_wait_for_reset(void);
void monitor_close(void);

#endif
