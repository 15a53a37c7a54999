/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>

#include "counters.h"

const char *const counter_group_names[GROUPS] = {
	[GROUP_LINUX] = "linux",       [GROUP_TRUSTED] = "trusted",
	[GROUP_REFUSALS] = "refusals", [GROUP_SERVICE] = "service",
	[GROUP_MONITOR] = "monitor",
};

#define ROW(index, group, name, help)                        \
	{                                                    \
		CNA_COUNT_##index, GROUP_##group, name, help \
	}
#define REFUSAL(index, name) ROW(index, REFUSALS, name, NULL)

const struct counter counters[] = {
	ROW(LINUX_TX, LINUX, "tx_frames", "Frames that Linux sent."),
	ROW(LINUX_RX, LINUX, "rx_frames", "Frames that Linux received."),
	ROW(LINUX_TX_BYTES, LINUX, "tx_bytes", "Bytes that Linux sent."),
	ROW(LINUX_RX_BYTES, LINUX, "rx_bytes", "Bytes that Linux received."),
	ROW(TRUSTED_TX, TRUSTED, "tx_frames", "Frames that the agent sent."),
	ROW(TRUSTED_RX, TRUSTED, "rx_frames", "Frames for the agent."),
	ROW(TRUSTED_TX_BYTES, TRUSTED, "tx_bytes",
	    "Bytes that the agent sent."),
	ROW(TRUSTED_RX_BYTES, TRUSTED, "rx_bytes", "Bytes for the agent."),

	REFUSAL(NOT_SUPPORTED, "call_not_supported"),
	REFUSAL(INVALID, "call_invalid"),
	REFUSAL(DENIED, "call_denied"),
	REFUSAL(RANGE, "call_range"),
	REFUSAL(CHAIN, "call_chain"),
	REFUSAL(LENGTH, "call_length"),
	REFUSAL(STOPPED, "call_stopped"),
	REFUSAL(AGAIN, "call_again"),
	REFUSAL(TX_MALFORMED, "tx_malformed"),
	REFUSAL(TX_IDENTITY, "tx_identity"),
	REFUSAL(TX_PEER, "tx_peer"),
	REFUSAL(TX_NOT_OWN, "tx_not_own"),
	REFUSAL(TX_LINK_CONTROL, "tx_link_control"),
	REFUSAL(TX_QUARANTINED, "tx_quarantined"),
	REFUSAL(TX_FIREWALLED, "tx_firewalled"),
	REFUSAL(TX_UNJUDGED, "tx_unjudged"),
	REFUSAL(RX_DAMAGED, "rx_damaged"),
	REFUSAL(RX_UNREAD, "rx_unread"),
	REFUSAL(RX_SHED, "rx_shed"),
	REFUSAL(RX_QUARANTINED, "rx_quarantined"),
	REFUSAL(RX_FIREWALLED, "rx_firewalled"),
	REFUSAL(RX_UNJUDGED, "rx_unjudged"),
	REFUSAL(BAD_POLICIES, "bad_policy"),
	REFUSAL(BAD_UPDATE_CALLS, "bad_update_call"),

	ROW(SERVICE_RUNS, SERVICE, "runs", "Runs of the agent."),
	ROW(SERVICE_PREEMPTIONS, SERVICE, "preemptions",
	    "Times that the timer preempted it."),
	ROW(SERVICE_CPU_US, SERVICE, "cpu_seconds", "CPU time that it used."),
	ROW(SERVICE_RESTARTS, SERVICE, "restarts",
	    "Times that it was restarted."),
	ROW(SERVICE_FAULTS, SERVICE, "faults", "Restarts after a fault."),
	ROW(SERVICE_STALLS, SERVICE, "stalls", "Restarts after a stall."),
	ROW(SERVICE_BAD_CALLS, SERVICE, "bad_calls",
	    "Its calls that were unknown or outside its memory."),
	ROW(SERVICE_NO_TIMER, SERVICE, "turns_without_timer",
	    "Turns lost to a stopped timer."),
	ROW(SERVICE_DROPPED, SERVICE, "dropped_frames",
	    "Its frames dropped while it was failing."),

	ROW(TICKS, MONITOR, "ticks", "Ticks of the secure timer."),
	ROW(RESTARTS, MONITOR, "mac_restarts", "Restarts of the MAC."),
	ROW(MDIO_TIMEOUTS, MONITOR, "mdio_timeouts",
	    "PHY accesses that timed out."),
	ROW(BUS_ERRORS, MONITOR, "bus_errors",
	    "External aborts in the normal world."),
	ROW(CLOCK_REPAIRS, MONITOR, "clock_repairs",
	    "Times that Linux had changed one of the NIC's PLLs."),
};

const size_t counter_rows = COUNT_OF(counters);

const struct protection protections[] = {
	{ CNA_PROTECT_MEMORY, "memory" },
	{ CNA_PROTECT_ENET, "enet" },
	{ CNA_PROTECT_DMA, "dma" },
	{ CNA_PROTECT_CONTROLLERS, "controllers" },
	{ CNA_PROTECT_DOMAINS, "domains" },
	{ CNA_PROTECT_TICK, "tick" },
	{ CNA_PROTECT_SECRETS, "secrets" },
	{ CNA_PROTECT_CLOCKS, "clocks" },
	{ CNA_PROTECT_PADS, "pads" },
	{ CNA_PROTECT_WATCHDOG, "watchdog" },
	{ 0U, NULL },
};

void counter_write(struct text *out, const struct counter *counter,
		   const struct cna_status *status)
{
	uint64_t value = status->counters[counter->index];

	if (counter->index == CNA_COUNT_SERVICE_CPU_US) {
		text_add_duration(out, value);
	} else {
		text_add(out, "%" PRIu64, value);
	}
}
