/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_counters.h"
#include "cna_settings.h"
#include "enet_mac.h"
#include "enet_rx.h"
#include "mii.h"
#include "t_link.h"
#include "t_mmio.h"
#include "t_tx.h"

#define HUNG_POLLS	       8U
#define HUNG_POLLS_WITH_FRAMES 240U

static uint32_t mac_mode;
static uint32_t stalled_polls;

static void restart(uint32_t mode)
{
	mac_mode = mode;
	stalled_polls = 0U;
	enet_mac_stop();
	t_tx_reap();
	t_mmio_apply();
	enet_mac_start(cna_settings()->trusted.mac, mode);
	t_tx_kick();
	/* An interrupt that was being coalesced may be lost. */
	t_mmio_raise(ENET_EIR_TXF | ENET_EIR_RXF);
	cna_count(CNA_COUNT_RESTARTS, 1U);
}

/*
 * Linux's TX watchdog can no longer restart a MAC that has hung or stopped at a
 * bus error. A restart loses unread frames, so it waits longer for those.
 */
static bool has_hung(void)
{
	uint32_t patience =
		enet_rx_has_more_than(0U) ? HUNG_POLLS_WITH_FRAMES : HUNG_POLLS;

	stalled_polls = t_tx_is_stalled() ? stalled_polls + 1U : 0U;
	/* guard: mac-watchdog */
	return (stalled_polls > patience) ||
	       ((cna_port_reg_read(ENET_ECR) & ENET_ECR_ETHEREN) == 0U);
}

void t_link_follow(uint64_t now_us)
{
	if (mii_follow(now_us) &&
	    ((mii_link()->mode != mac_mode) || has_hung())) {
		restart(mii_link()->mode);
	}
}

bool t_link_init(void)
{
	enet_rx_init();
	restart(1000U | ENET_MODE_FULL);
	return mii_init(&cna_settings()->phy);
}
