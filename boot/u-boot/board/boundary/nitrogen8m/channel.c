// SPDX-License-Identifier: GPL-2.0+

#include <time.h>
#include <asm/system.h>
#include <linux/arm-smccc.h>
#include <linux/string.h>

#include "channel.h"

static u8 kept[CNA_MESSAGE_MAX];
static size_t kept_length;

static bool wait_for_service(ulong start, ulong timeout_ms)
{
	if (get_timer(start) >= timeout_ms)
		return false;
	/* The monitor's tick ends this, and runs the service. */
	wfi();

	return true;
}

bool channel_send(const void *message, size_t length, ulong timeout_ms)
{
	ulong start = get_timer(0);
	struct arm_smccc_res res;

	do {
		arm_smccc_smc(CNA_SMC_SEND_MESSAGE, (ulong)message, length, 0,
			      0, 0, 0, 0, &res);
	} while ((long)res.a0 == CNA_E_AGAIN &&
		 wait_for_service(start, timeout_ms));

	return res.a0 == CNA_OK;
}

static size_t take_once(u8 topic, u8 *message)
{
	size_t length = kept_length;
	struct arm_smccc_res res;

	if (length && kept[0] == topic) {
		memcpy(message, kept, length);
		kept_length = 0;
		return length;
	}

	arm_smccc_smc(CNA_SMC_TAKE_MESSAGE, (ulong)message, 0, 0, 0, 0, 0, 0,
		      &res);
	if (res.a0 != CNA_OK || !res.a1)
		return 0;
	if (message[0] == topic)
		return res.a1;

	memcpy(kept, message, res.a1);
	kept_length = res.a1;

	return 0;
}

size_t channel_take(u8 topic, void *message, ulong timeout_ms)
{
	ulong start = get_timer(0);
	size_t length;

	do {
		length = take_once(topic, message);
	} while (!length && wait_for_service(start, timeout_ms));

	return length;
}
