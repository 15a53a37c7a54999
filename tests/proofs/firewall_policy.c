/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An induction over the calls that change the policy, the tick and a reset, for
 * any table. The parser and the rules have their own proofs, and here give any
 * answer.
 */

#include "proof.h"

/* NOLINTBEGIN(bugprone-suspicious-include): for their state */
#include "quarantine.c"
#include "t_firewall.c"
/* NOLINTEND(bugprone-suspicious-include) */

struct state {
	struct cna_rule_table rules;
	struct firewall firewall;
	struct quarantine quarantine;
};

static struct state before;
static uint32_t kept_flags;
static bool locked;
static uint8_t times_locked;
static bool rules_accepted;
static bool is_arp;

void cna_port_lock(void)
{
	locked = true;
	times_locked++;
}

void cna_port_unlock(void)
{
	locked = false;
}

uint32_t cna_port_boot_flags(void)
{
	return kept_flags |
	       (nondet_u32() & (CNA_BOOT_QUARANTINE | CNA_BOOT_STORE));
}

/* A write that fails may leave anything. */
bool cna_port_keep_flags(uint32_t flags)
{
	bool works = nondet_flag();

	kept_flags = works ? flags : (nondet_u32() & 3U);
	return works;
}

void cna_port_copy(void *to, const void *from, size_t size)
{
	CHECK(locked && (to == &rules) && (size == sizeof(rules)),
	      "a table is loaded whole, under the lock");
	rules = *(const struct cna_rule_table *)from;
}

void cna_count(enum cna_counter counter, uint64_t amount)
{
	CHECK((uint32_t)counter < CNA_COUNTERS_NOW, "a counter exists");
}

bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet)
{
	bool can_be_judged = nondet_flag();

	packet->is_arp = nondet_flag();
	is_arp = can_be_judged && packet->is_arp;
	return can_be_judged;
}

bool t_rules_accept(struct cna_rule_table *table, const struct t_packet *packet,
		    size_t length)
{
	CHECK(table == &rules, "the loaded table judges");
	rules_accepted = nondet_flag();
	return rules_accepted;
}

static struct state state(void)
{
	return (struct state){ rules, firewall, quarantine };
}

static bool is_unchanged(void)
{
	return __CPROVER_equal(rules, before.rules) &&
	       __CPROVER_equal(firewall, before.firewall) &&
	       __CPROVER_equal(quarantine, before.quarantine);
}

static bool is_quarantined(void)
{
	return (quarantine.reason != CNA_QUARANTINE_OFF) ||
	       quarantine.rules_lost;
}

static bool was_ordered(const struct quarantine *of)
{
	return (of->reason == CNA_QUARANTINE_REQUESTED) ||
	       (of->reason == CNA_QUARANTINE_AFTER_RESET);
}

static bool can_drop(const struct cna_rule_table *table)
{
	return (table->count != 0U) || (table->drops_by_default[0] != 0U) ||
	       (table->drops_by_default[1] != 0U);
}

static void invariant(enum role role)
{
	uint32_t flags =
		(was_ordered(&quarantine) ? CNA_KEPT_QUARANTINE : 0U) |
		((can_drop(&rules) || quarantine.rules_lost) ? CNA_KEPT_RULES
							     : 0U);

	INVARIANT(role, rules.count <= CNA_RULES_MAX,
		  "the count stays inside the table");
	INVARIANT(role, firewall.is_cut_off == is_quarantined(),
		  "Linux is cut off for as long as a quarantine lasts");
	INVARIANT(role,
		  firewall.active == (can_drop(&rules) || is_quarantined()),
		  "frames are judged whenever a policy is in force");
	INVARIANT(role,
		  (kept_flags <= 3U) &&
			  IMPLIES(!quarantine.unkept, kept_flags == flags),
		  "the kept flags say what is in force");
}

static void check_result(int result)
{
	CHECK((times_locked == 1U) && !locked,
	      "a change is one turn of the lock");
	CHECK((result == CNA_OK) == !quarantine.unkept,
	      "a change that succeeds outlasts a reset");
}

static void set_quarantine(void)
{
	uint64_t ends_us = nondet_u64();
	int result = cna_set_quarantine(ends_us);

	if ((ends_us == 0U) && before.quarantine.rules_lost) {
		CHECK((result == CNA_E_DENIED) && is_unchanged(),
		      "a release does not shed lost rules");
		return;
	}
	check_result(result);
	CHECK(is_quarantined() == (ends_us != 0U),
	      "a quarantine starts or ends at once");
}

static void load_rules(void)
{
	struct cna_rule_table table;
	int result;

	HAVOC(table);
	result = cna_load_rules(&table);
	if (table.count > CNA_RULES_MAX) {
		CHECK((result == CNA_E_INVALID) && is_unchanged(),
		      "a bad table changes nothing");
		return;
	}
	check_result(result);
	CHECK(__CPROVER_equal(rules, table) &&
		      (quarantine.reason == before.quarantine.reason),
	      "a table is loaded, and lifts no quarantine that was ordered");
	COVER(before.quarantine.rules_lost && !is_quarantined(),
	      "new rules end a quarantine");
}

static void tick(void)
{
	bool was_quarantined = is_quarantined();
	uint64_t now_us = nondet_u64();

	quarantine_tick(now_us);
	CHECK(IMPLIES(was_quarantined && !is_quarantined(),
		      (now_us >= before.quarantine.ends_us) &&
			      !before.quarantine.rules_lost),
	      "time ends only a quarantine that has expired");
	COVER(was_quarantined && !is_quarantined(), "a quarantine expires");
}

static void reset(void)
{
	static const struct state bss;
	const struct quarantine *old = &before.quarantine;

	rules = bss.rules;
	firewall = bss.firewall;
	quarantine = bss.quarantine;
	quarantine_init();
	CHECK(IMPLIES(!old->unkept && (was_ordered(old) || old->rules_lost ||
				       can_drop(&before.rules)),
		      is_quarantined() && (quarantine.ends_us == CNA_NEVER)),
	      "after a reset, a quarantine stands in for any policy");
	COVER(!is_quarantined(), "a reset with no policy");
}

static void judge_frame(void)
{
	bool passes =
		t_firewall_passes(nondet_flag() ? CNA_TO_LINUX : CNA_FROM_LINUX,
				  NULL, CNA_FRAME_MIN);

	CHECK(!(passes && is_quarantined()), "nothing passes a quarantine");
	CHECK(IMPLIES(passes && can_drop(&rules), is_arp || rules_accepted),
	      "only ARP passes without the rules' consent");
	COVER(passes && can_drop(&rules), "a frame passes the rules");
}

void prove_firewall_policy(void)
{
	HAVOC(rules);
	HAVOC(firewall);
	HAVOC(quarantine);
	firewall.active = nondet_flag();
	firewall.is_cut_off = nondet_flag();
	quarantine.rules_lost = nondet_flag();
	quarantine.unkept = nondet_flag();
	kept_flags = nondet_u32();
	invariant(ASSUMED);
	before = state();

	switch (nondet_u8()) {
	case 0U:
		set_quarantine();
		break;
	case 1U:
		load_rules();
		break;
	case 2U:
		tick();
		break;
	case 3U:
		reset();
		break;
	default:
		judge_frame();
		break;
	}
	invariant(CHECKED);
}
