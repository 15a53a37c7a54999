/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The management agent: start-up, timers, and the order of one run. */

#include <lwip/dhcp.h>
#include <lwip/etharp.h>
#include <lwip/init.h>
#include <lwip/priv/tcp_priv.h>
#include <mbedtls/platform_util.h>

#include <cna/manage.h>

#include "address.h"
#include "api/api.h"
#include "connections.h"
#include "duties.h"
#include "firmware/firmware.h"
#include "identity.h"
#include "link.h"
#include "packets.h"
#include "peers.h"
#include "random.h"
#include "refusals.h"
#include "settings.h"
#include "store/store.h"
#include "stream.h"
#include "syn_cookies.h"
#include "tls.h"
#include "udp_echo.h"

#define MONITOR_POLL_MS 100U

struct timer {
	void (*fire)(void);
	uint32_t period_ms;
	uint64_t due_us;
};

static struct settings settings;
static bool started;
static bool awaits_secrets = true;
static bool can_serve;
static bool development_key;

/* True if they came just now. Without them the HTTPS port stays closed. */
static bool fetch_secrets(void)
{
	struct cna_secrets secrets;
	int result = cna_get_secrets(&secrets);

	awaits_secrets = result == CNA_E_AGAIN;
	if (result != CNA_OK) {
		return false;
	}
	development_key = secrets.development_key != 0U;
	random_add_seed(secrets.seed);
	can_serve = tls_init(&settings, secrets.key_seed);
	duties_open_store(&secrets);
	mbedtls_platform_zeroize(&secrets, sizeof(secrets));
	return true;
}

static bool has_link_returned(void)
{
	static uint32_t link_ups;
	struct cna_status status;

	if ((cna_get_status(&status) != CNA_OK) ||
	    (status.link_ups == link_ups)) {
		return false;
	}
	link_ups = status.link_ups;
	return true;
}

static void poll_monitor(void)
{
	if (has_link_returned()) {
		address_confirm();
	}
}

/* In every run, since the boot loader waits for the store. */
static void come_up(void)
{
	/* Anyone could guess a DHCP transaction begun before the seed came. */
	if (awaits_secrets && fetch_secrets()) {
		address_confirm();
	}
	if (duties_start() && can_serve && (identity_chain() != NULL)) {
		syn_cookies_init();
		connections_listen(address_network()->https_port);
	}
}

/* The monitor's slowest tick is often enough for these. */
static void run_timers(uint64_t now_us)
{
	static struct timer timers[] = {
		{ .fire = stream_tick, .period_ms = TCP_TMR_INTERVAL },
		{ .fire = etharp_tmr, .period_ms = ARP_TMR_INTERVAL },
		{ .fire = dhcp_fine_tmr, .period_ms = DHCP_FINE_TIMER_MSECS },
		{ .fire = address_tick, .period_ms = DHCP_COARSE_TIMER_MSECS },
		{ .fire = poll_monitor, .period_ms = MONITOR_POLL_MS },
		{ .fire = peers_tick, .period_ms = MONITOR_POLL_MS },
	};

	for (size_t i = 0U; i < LWIP_ARRAYSIZE(timers); i++) {
		struct timer *timer = &timers[i];
		uint64_t period_us = timer->period_ms * 1000ULL;

		if (now_us >= timer->due_us) {
			timer->fire();
			/* No drift, and no burst to make up for a pause. */
			timer->due_us = now_us + period_us -
					(now_us - timer->due_us) % period_us;
		}
	}
}

static void describe_transport(struct api_transport *transport)
{
	*transport = (struct api_transport){
		.firmware_version = CNA_VERSION,
		.firmware = firmware_get(),
		.boot_count = store_boots(),
		.development_key = development_key,
		.dhcp = address_network()->dhcp,
		.lockdown = settings.lockdown,
		.vlan = address_network()->vlan,
		.connections = connections_authenticated(),
		.refusals = refusals_list(),
		.refusal_kinds = REFUSAL_KINDS,
	};
}

static void start(void)
{
	settings = settings_read();
	api_init(describe_transport);
	tls_heap_init();
	random_init();
	lwip_init();
	(void)fetch_secrets();
	address_init(&settings, packets_init(&settings));
	udp_echo_init(settings.echo_port);
	duties_init();
	started = true;
}

uint64_t cna_service_run(void)
{
	uint64_t now_us;
	uint64_t send_us;
	uint64_t duties_us;
	bool flooded;
	bool busy;

	if (!started) {
		start();
	}
	come_up();
	flooded = packets_receive();
	now_us = cna_now_us();
	run_timers(now_us);
	address_publish();
	/* Before any long computation, and again after it. */
	busy = link_flush() == CNA_RUN_SOON;
	busy |= connections_run(now_us, flooded);
	send_us = link_flush();
	duties_us = duties_run(now_us);

	if (now_us >= connections_reset_us()) {
		cna_reset_board();
	}
	return (flooded || busy) ? CNA_RUN_SOON : LWIP_MIN(send_us, duties_us);
}
