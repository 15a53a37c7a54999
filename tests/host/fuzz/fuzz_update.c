/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An input is a story over many boots: the service's requests, the boot
 * loader's calls, time, an SNVS that fails, resets and power cuts. The monitor
 * must follow update_rules.c at every step, and keep the promises below, which
 * do not rest on those rules.
 */

#include <string.h>

#include "board.h"
#include "input.h"
#include "linux_ram.h"
#include "require.h"
#include "service.h"
#include "update_platform.h"
#include "update_rules.h"

#define TRIAL_SECONDS 5U
#define LOADER_RAM    (RAM_END - 2 * CNA_FETCH_MAX)
/* Each end of the staging area has a pattern, as far as a fetch reaches. */
#define MARKED	      (2 * CNA_FETCH_MAX)

static uint8_t staging[CNA_IMAGE_MAX];
static uint32_t lease_seconds;
static uint64_t refusals;
static bool spl_tries_firmware;

/* What the promises are about. It outlasts a reset. */
static struct past {
	bool service_confirmed; /* since a system last started */
	/* Since the lease was last whole. */
	uint64_t ran_us; /* up to the last tick of each boot */
	uint64_t counted_until_us;
	bool snvs_failed;
} past;

static void note_whole_lease(void)
{
	past.ran_us = 0;
	past.counted_until_us = board.now_us;
	past.snvs_failed = platform.snvs_fails;
}

static void check_promises(const struct cna_update_status *status)
{
	bool linux_runs = status->state == CNA_UPDATE_RUNNING ||
			  status->state == CNA_UPDATE_TRIAL;

	REQUIRE(!linux_runs || platform.kept.request == CNA_REQUEST_NONE,
		"Linux runs while a reset would repeat a request");
	REQUIRE(platform.kept.request != CNA_REQUEST_CONFIRM ||
			past.service_confirmed,
		"a trial is confirmed without the service");
	if (linux_runs) {
		past.service_confirmed = false;
	}
}

static void check_state(void)
{
	struct cna_update_status status;
	struct cna_status board_status;

	REQUIRE(!board.locked, "a call kept the lock");
	(void)cna_read_update(&status);
	(void)cna_get_status(&board_status);
	check_promises(&status);
	REQUIRE(memcmp(&status, &rules.status, sizeof(status)) == 0,
		"the status is wrong, in state %u for %u", status.state,
		rules.status.state);
	REQUIRE(platform.written.request == rules.request &&
			platform.written.hold_reason == rules.hold_reason,
		"the wrong request is written for the next boot");
	REQUIRE(!rules.quarantined ||
			(board_status.quarantine != CNA_QUARANTINE_OFF &&
			 board_status.quarantine_ends_us == CNA_NEVER),
		"Linux is not quarantined");
	REQUIRE(board_status.counters[CNA_COUNT_BAD_UPDATE_CALLS] == refusals,
		"the count of refusals is wrong");
}

static void boot(void)
{
	const struct cna_update_setup setup = {
		.enabled = true,
		.is_firmware_trial = spl_tries_firmware,
		.request = platform.kept.request,
		.hold_reason = platform.kept.hold_reason,
		.lease_used_seconds = platform.kept.lease_used_seconds,
		.staging = platform.kept.request == CNA_REQUEST_HOLD ? staging
								     : NULL,
		.trial_seconds = TRIAL_SECONDS,
		.lease_seconds = lease_seconds,
	};
	uint32_t flags = board.boot_flags;

	board_power_on();
	board.boot_flags = flags;
	board.flags_are_stuck = platform.snvs_fails;
	service_reset();
	REQUIRE(board_boot(0), "no PHY was found");
	platform.written = platform.kept;
	refusals = 0;
	past.counted_until_us = board.now_us;
	if (setup.request == CNA_REQUEST_HOLD) {
		note_whole_lease();
	}
	rules_boot(&setup);
	cna_update_init(&setup);
}

/* The rules move first, since the monitor's call may end in a reset. */
#define EXPECT(by_rules, by_monitor)                                        \
	do {                                                                \
		int right = (by_rules);                                     \
		int result = (by_monitor);                                  \
                                                                            \
		REQUIRE(result == right, "%s gave %d, not %d", #by_monitor, \
			result, right);                                     \
		REQUIRE(board.now_us < rules.reset_us, "a reset is late");  \
		refusals += right != CNA_OK;                                \
	} while (0)

static void the_service_requests(void)
{
	uint32_t choice = take(1);
	uint32_t request = choice < 250 ? choice % 5 : choice << 24;

	past.service_confirmed |= request == CNA_REQUEST_CONFIRM &&
				  rules.status.state == CNA_UPDATE_TRIAL;
	EXPECT(rules_request(request), cna_update_request(request));
}

static void the_service_renews(void)
{
	if (rules.status.state != CNA_UPDATE_RESETTING) {
		note_whole_lease();
	}
	EXPECT(rules_renew_lease(), cna_update_renew_lease());
}

/* One less than an edge, the edge, or one more. */
static uint64_t near(const uint64_t *edges, size_t count)
{
	uint32_t choice = take(1);

	return edges[choice % count] + (choice / count + 1) % 3 - 1;
}

static void the_service_hands_over(void)
{
	const uint64_t edges[] = { 100, CNA_FETCH_MAX + 2, CNA_IMAGE_MAX, 0,
				   (1ULL << 32) + 100 };
	uint64_t size = near(edges, ARRAY_SIZE(edges));

	EXPECT(rules_hand_over(size), cna_hand_over(size));
}

static void the_service_releases_linux(void)
{
	(void)cna_set_quarantine(0);
	rules.quarantined = false;
}

static struct cna_boot_report good_report(uint32_t stage)
{
	uint32_t choice = take(1);

	return (struct cna_boot_report){
		.version = CNA_UPDATE_VERSION,
		.stage = stage,
		.flags = choice / 2 % 4 |
			 (choice >= 192 ? CNA_REPORT_FIRMWARE : 0),
		.running_slot =
			stage == CNA_STAGE_BOOTING ? choice % 2 : CNA_SLOT_NONE,
		.code = choice % CNA_CODES,
		.slots = { { .state = choice / 8 % 5, .size = CNA_IMAGE_MAX },
			   { .state = CNA_SLOT_TRIAL } },
		.reason = "any bytes \xff",
	};
}

static int send_report(const struct cna_boot_report *report)
{
	memcpy(linux_ram_at(LOADER_RAM, sizeof(*report)), report,
	       sizeof(*report));
	/* So that a second look at it would show. */
	linux_ram.changes_after_read = true;
	return cna_loader_report(LOADER_RAM, sizeof(*report));
}

static void report_stage(uint32_t stage)
{
	struct cna_boot_report report = good_report(stage);

	EXPECT(rules_report(&report), send_report(&report));
}

static void the_loader_reports(void)
{
	report_stage(take(1) % 3);
}

static void the_loader_reports_nonsense(void)
{
	struct cna_boot_report report = good_report(take(1) % 3);
	bool boots = report.stage == CNA_STAGE_BOOTING;
	const struct {
		uint32_t *field;
		uint32_t first_bad;
	} flaws[] = {
		{ &report.version, CNA_UPDATE_VERSION + 1 },
		{ &report.stage, CNA_STAGE_INSTALLED + 1 },
		{ &report.flags, CNA_REPORT_FIRMWARE << 1 },
		{ &report.running_slot, boots ? CNA_SLOTS : 0 },
		{ &report.code, CNA_CODES },
		{ &report.slots[0].state, CNA_SLOT_SPARE + 1 },
		{ &report.slots[1].state, CNA_SLOT_SPARE + 1 },
		{ &report.slots[0].size, CNA_IMAGE_MAX + 1 },
		{ &report.slots[1].size, CNA_IMAGE_MAX + 1 },
	};
	uint32_t choice = take(1);
	size_t which = choice % ARRAY_SIZE(flaws);

	*flaws[which].field =
		choice < 192 ? flaws[which].first_bad : choice << 24;
	EXPECT(CNA_E_INVALID, send_report(&report));
}

static void the_loader_misplaces_a_report(void)
{
	const uint64_t size = sizeof(struct cna_boot_report);
	const uint64_t addresses[] = { RAM_BASE - 1, RAM_END - size + 1,
				       LOADER_RAM + (1ULL << 32), 0 - size };
	const uint64_t sizes[] = { 0, size - 1, size + 1, size + (1ULL << 32) };
	uint32_t choice = take(1);

	if (choice < 128) {
		EXPECT(CNA_E_RANGE,
		       cna_loader_report(addresses[choice % 4], size));
	} else {
		EXPECT(CNA_E_INVALID,
		       cna_loader_report(LOADER_RAM, sizes[choice % 4]));
	}
}

static void the_loader_finds_no_slot(void)
{
	EXPECT(rules_hold(), cna_loader_hold());
}

static void the_loader_polls(void)
{
	uint64_t right_size;
	uint64_t size = 1;

	EXPECT(rules_poll(&right_size), cna_loader_poll(&size));
	REQUIRE(size == right_size, "a poll gave the wrong size");
}

static void the_loader_fetches(void)
{
	uint64_t size = rules.status.upload.size;
	const uint64_t lengths[] = { 40, 0, CNA_FETCH_MAX, 1ULL << 32 };
	uint64_t length = near(lengths, ARRAY_SIZE(lengths));
	const uint64_t offsets[] = { 0, size - length, size, 0 - length };
	uint64_t offset = near(offsets, ARRAY_SIZE(offsets));
	const uint64_t addresses[] = { RAM_BASE, RAM_END - length, 0 - length,
				       LOADER_RAM };
	uint64_t address = near(addresses, ARRAY_SIZE(addresses));
	uint64_t refused = refusals;

	linux_ram.writes = 0;
	linux_ram.bad_address = LOADER_RAM + 39;
	EXPECT(rules_fetch(address, offset, length),
	       cna_loader_fetch(address, offset, length));
	linux_ram.bad_address = 0;
	if (refusals != refused) {
		REQUIRE(linux_ram.writes == 0, "a refused fetch wrote");
	} else {
		REQUIRE(linux_ram.writes == 1 &&
				memcmp(linux_ram_at(address, length),
				       &staging[offset], length) == 0,
			"a fetch gave the wrong bytes");
	}
}

/* Neither a reset nor anything else but the service makes a lease longer. */
static void count_lease(void)
{
	if (rules.status.lease_ends_us != CNA_NEVER) {
		past.ran_us += board.now_us - past.counted_until_us;
		past.counted_until_us = board.now_us;
	}
}

static void the_tick_comes(void)
{
	bool is_resetting;

	count_lease();
	rules_tick();
	is_resetting = cna_update_tick();
	REQUIRE(board.now_us < rules.reset_us, "a reset is late");
	REQUIRE(is_resetting == (rules.status.state == CNA_UPDATE_RESETTING),
		"Linux runs on while a request awaits its reset");
	REQUIRE(is_resetting || lease_seconds == 0 || past.snvs_failed ||
			past.ran_us < lease_seconds * SECOND_US,
		"Linux has outrun its lease");
	REQUIRE(rules.status.lease_ends_us == CNA_NEVER ||
			platform.snvs_fails ||
			platform.kept.lease_used_seconds ==
				rules_lease_used_seconds(),
		"a reset would find the wrong part of the lease used");
}

static void time_passes(void)
{
	const uint64_t edges[] = { SECOND_US, SECOND_US / 3, 3 * SECOND_US,
				   TRIAL_SECONDS * SECOND_US, 1ULL << 32 };

	board.now_us += near(edges, ARRAY_SIZE(edges));
}

static void time_passes_to_a_tick(void)
{
	time_passes();
	the_tick_comes();
}

static void wait_until(uint64_t us)
{
	if (us != CNA_NEVER && us > board.now_us) {
		board.now_us = us - 1;
		the_tick_comes();
		board.now_us = us;
	}
	the_tick_comes();
}

static void a_deadline_comes(void)
{
	wait_until(take(1) % 2 == 0 ? rules.reset_us
				    : rules.status.lease_ends_us);
}

static void snvs_fails_or_mends(void)
{
	platform.snvs_fails = !platform.snvs_fails;
	board.flags_are_stuck = platform.snvs_fails;
	past.snvs_failed = true;
}

static void the_power_is_cut(void)
{
	platform_lose_power();
	note_whole_lease();
	boot();
}

/* SPL marks a trial with a hold's reason, beside a request for no hold. */
static void spl_changes_its_choice(void)
{
	spl_tries_firmware = !spl_tries_firmware;
	if (spl_tries_firmware && platform.kept.request != CNA_REQUEST_HOLD) {
		platform.kept.hold_reason = CNA_HOLD_LEASE;
	}
	boot();
}

/* So that a short story gets as far as an installation. */
static void the_update_goes_on(void)
{
	switch (rules.status.state) {
	case CNA_UPDATE_STARTING:
		report_stage(rules.setup.request == CNA_REQUEST_HOLD
				     ? CNA_STAGE_HOLDING
				     : CNA_STAGE_BOOTING);
		break;
	case CNA_UPDATE_HOLD:
		the_service_hands_over();
		break;
	case CNA_UPDATE_INSTALLING:
		the_loader_fetches();
		break;
	case CNA_UPDATE_RESETTING:
		wait_until(rules.reset_us);
		break;
	default:
		the_service_requests();
		break;
	}
}

static void (*const actions[])(void) = {
	the_update_goes_on,
	the_update_goes_on,
	the_update_goes_on,
	the_service_requests,
	the_service_renews,
	the_service_hands_over,
	the_service_releases_linux,
	the_loader_reports,
	the_loader_reports_nonsense,
	the_loader_misplaces_a_report,
	the_loader_finds_no_slot,
	the_loader_polls,
	the_loader_fetches,
	the_tick_comes,
	time_passes,
	time_passes_to_a_tick,
	a_deadline_comes,
	snvs_fails_or_mends,
	boot, /* after a reset that the monitor did not ask for */
	the_power_is_cut,
	spl_changes_its_choice,
};

static void mark_staging(void)
{
	for (uint32_t i = 0; i < MARKED; i++) {
		staging[i] = (uint8_t)(1 + i % 251);
		staging[CNA_IMAGE_MAX - 1 - i] = (uint8_t)(1 + i % 241);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t leases[] = { 0, 7, 3, 86400 };

	if (staging[0] == 0) {
		mark_staging();
	}
	input_open(data, size);
	lease_seconds = leases[take(1) % ARRAY_SIZE(leases)];
	platform.snvs_fails = false;
	spl_tries_firmware = false;
	past = (struct past){ 0 };

	if (setjmp(platform.at_reset) == 0) {
		the_power_is_cut();
	} else {
		REQUIRE(board.now_us >= rules.reset_us, "a reset is early");
		REQUIRE(platform.written.request == rules.request &&
				platform.written.hold_reason ==
					rules.hold_reason,
			"a reset comes before its request is written");
		boot();
	}
	check_state();
	while (input_is_left()) {
		actions[take(1) % ARRAY_SIZE(actions)]();
		check_state();
	}
	return 0;
}
