// SPDX-License-Identifier: GPL-2.0+
/* The messages of cna/firmware.h. Only the agent can write the answers. */

#include <linux/kernel.h>
#include <linux/libfdt.h>
#include <linux/string.h>

#include "channel.h"
#include "emmc.h"
#include "firmware.h"
#include "firmware_report.h"
#include "update_slot.h"

#define ANSWER_MS 5000
/* An agent that restarts loses the message that it has taken. */
#define ATTEMPTS  2

/* Of the FIT that SPL has just loaded. It stays zeros if that cannot be read.
 */
static const u8 *recovery_digest(void)
{
	static struct identity fit;
	static bool is_measured;

	if (!is_measured && !emmc_read_boot(RECOVERY_SECTOR, 1, FIT_BUFFER) &&
	    fdt_magic(FIT_BUFFER) == FDT_MAGIC) {
		u32 size = fdt_totalsize(FIT_BUFFER);

		if (size <= RECOVERY_SIZE &&
		    !emmc_read_boot(RECOVERY_SECTOR,
				    DIV_ROUND_UP(size, SECTOR_SIZE),
				    FIT_BUFFER))
			slot_identify(size, &fit);
	}
	is_measured = true;

	return fit.sha256;
}

static bool await_answer(u32 id, struct cna_firmware_answer *answer)
{
	u8 message[CNA_MESSAGE_MAX];
	uint stale;

	/* That of an earlier attempt may come first. */
	for (stale = 0; stale <= ATTEMPTS; stale++) {
		if (channel_take(CNA_TOPIC_FIRMWARE, message, ANSWER_MS) !=
		    sizeof(*answer))
			return false;
		memcpy(answer, message, sizeof(*answer));
		if (answer->id == id)
			return answer->version == CNA_FIRMWARE_REPORT_VERSION;
	}

	return false;
}

static bool exchange(struct cna_firmware_answer *answer)
{
	static u32 last_id;
	struct cna_firmware_report report = {
		.topic = CNA_TOPIC_FIRMWARE,
		.version = CNA_FIRMWARE_REPORT_VERSION,
		.id = ++last_id,
	};
	uint attempt;

	if (!monitor_has_closed(CNA_HAS_AGENT))
		return false;

	firmware_describe(&report);
	if (report.running == CNA_FIRMWARE_RECOVERY)
		memcpy(report.sha256, recovery_digest(), sizeof(report.sha256));

	for (attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (channel_send(&report, sizeof(report), ANSWER_MS) &&
		    await_answer(report.id, answer))
			return true;
	}

	return false;
}

void firmware_report(void)
{
	struct cna_firmware_answer answer;

	exchange(&answer);
}

bool firmware_awaits_check(void)
{
	struct cna_firmware_answer answer;

	return firmware_takes_updates() && exchange(&answer) &&
	       answer.upload_is_firmware;
}
