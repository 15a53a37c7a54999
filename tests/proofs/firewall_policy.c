/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An induction over the calls that change the policy, the tick and a reset.
 * The parser and the rules have their own proofs, and here give any answer.
 */

#include "proof.h"
#include "t_firewall.h"
#include "t_rules.h"

static struct cna core;
static uint32_t kept_flags;
static bool locked;
static uint8_t times_locked;
static uint8_t loads;
static bool policy_is_valid;

struct cna *cna_lock(void)
{
	locked = true;
	times_locked++;
	return &core;
}

void cna_unlock(const struct cna *cna)
{
	locked = false;
}

uint32_t cna_port_boot_flags(void)
{
	return kept_flags | (nondet_flag() ? CNA_BOOT_QUARANTINE : 0U);
}

/* A write that fails may leave anything. */
bool cna_port_keep_flags(uint32_t flags)
{
	bool works = nondet_flag();

	kept_flags = works ? flags : (nondet_u32() & 3U);
	return works;
}

bool t_policy_is_valid(const struct cna_policy *policy)
{
	return policy_is_valid;
}

void t_rules_load(const struct cna_policy *policy)
{
	CHECK(locked && policy_is_valid,
	      "only a valid set is loaded, under the lock");
	loads++;
}

void t_rules_init(void)
{
}

void t_packet_init(void)
{
}

bool t_packet_read(enum cna_direction direction, const uint8_t *frame,
		   size_t length, struct t_packet *packet)
{
	packet->is_arp = nondet_flag();
	return nondet_flag();
}

bool t_rules_accept(const struct t_packet *packet, size_t length)
{
	return nondet_flag();
}

static bool is_quarantined(void)
{
	return t_firewall_quarantine(&core) != CNA_QUARANTINE_OFF;
}

static bool was_ordered(const struct t_firewall *firewall)
{
	return (firewall->quarantine == CNA_QUARANTINE_REQUESTED) ||
	       (firewall->quarantine == CNA_QUARANTINE_AFTER_RESET);
}

static void invariant(enum role role)
{
	const struct t_firewall *firewall = &core.firewall;
	uint32_t flags =
		(was_ordered(firewall) ? CNA_KEPT_QUARANTINE : 0U) |
		((firewall->has_rules || firewall->rules_lost) ? CNA_KEPT_RULES
							       : 0U);

	INVARIANT(role,
		  firewall->active == (firewall->has_rules || is_quarantined()),
		  "frames are judged whenever a policy is in force");
	INVARIANT(role,
		  (kept_flags <= 3U) &&
			  IMPLIES(firewall->kept, kept_flags == flags),
		  "the kept flags say what is in force");
}

static void check_result(int result)
{
	CHECK((times_locked == 1U) && !locked,
	      "a change is one turn of the lock");
	CHECK((result == CNA_OK) == core.firewall.kept,
	      "a change that succeeds outlasts a reset");
}

static void set_quarantine(struct cna *before)
{
	uint64_t ends_us = nondet_u64();
	int result = cna_set_quarantine(ends_us);

	if ((ends_us == 0U) && before->firewall.rules_lost) {
		CHECK((result == CNA_E_DENIED) &&
			      __CPROVER_equal(core.firewall, before->firewall),
		      "a release does not shed lost rules");
		return;
	}
	check_result(result);
	CHECK(is_quarantined() == (ends_us != 0U),
	      "a quarantine starts or ends at once");
}

static void set_policy(struct cna *before)
{
	struct cna_policy policy;
	int result;

	HAVOC(policy);
	policy_is_valid = nondet_flag();
	result = cna_set_policy(&policy);
	if (!policy_is_valid) {
		CHECK((result == CNA_E_INVALID) &&
			      __CPROVER_equal(core.firewall, before->firewall),
		      "a bad set changes nothing");
		return;
	}
	check_result(result);
	CHECK((loads == 1U) &&
		      (core.firewall.quarantine == before->firewall.quarantine),
	      "a good set is loaded, and lifts no quarantine that was ordered");
	CHECK(core.firewall.has_rules ==
		      ((policy.rule_count | policy.default_action[0] |
			policy.default_action[1]) != 0U),
	      "a set is in force unless it is empty");
	COVER(before->firewall.rules_lost && !is_quarantined(),
	      "new rules end a quarantine");
}

static void tick(const struct cna *before)
{
	bool was_quarantined = is_quarantined();
	uint64_t now_us = nondet_u64();

	cna_manage_tick(&core, now_us);
	CHECK(IMPLIES(was_quarantined && !is_quarantined(),
		      (now_us >= before->firewall.ends_us) &&
			      !before->firewall.rules_lost),
	      "time ends only a quarantine that has expired");
	COVER(was_quarantined && !is_quarantined(), "a quarantine expires");
}

static void reset(const struct cna *before)
{
	const struct t_firewall *old = &before->firewall;

	core.firewall = (struct t_firewall){ 0 };
	t_firewall_init(&core);
	CHECK(IMPLIES(old->kept && (was_ordered(old) || old->has_rules ||
				    old->rules_lost),
		      is_quarantined() && (core.firewall.ends_us == CNA_NEVER)),
	      "after a reset, a quarantine stands in for any policy");
	COVER(!is_quarantined(), "a reset with no policy");
}

static void judge(void)
{
	bool passes = t_firewall_passes(
		&core, nondet_flag() ? CNA_TO_LINUX : CNA_FROM_LINUX, NULL,
		CNA_FRAME_MIN);

	CHECK(!(passes && is_quarantined()), "nothing passes a quarantine");
	COVER(passes && core.firewall.has_rules, "a frame passes the rules");
}

void prove_firewall_policy(void)
{
	struct cna before;

	HAVOC(core);
	core.firewall.active = nondet_flag();
	core.firewall.has_rules = nondet_flag();
	core.firewall.rules_lost = nondet_flag();
	core.firewall.kept = nondet_flag();
	kept_flags = nondet_u32();
	invariant(ASSUMED);
	before = core;

	switch (nondet_u8()) {
	case 0U:
		set_quarantine(&before);
		break;
	case 1U:
		set_policy(&before);
		break;
	case 2U:
		tick(&before);
		break;
	case 3U:
		reset(&before);
		break;
	default:
		judge();
		break;
	}
	invariant(CHECKED);
	CHECK(__CPROVER_equal(core.setup, before.setup) &&
		      __CPROVER_equal(core.mmio, before.mmio) &&
		      __CPROVER_equal(core.link, before.link) &&
		      __CPROVER_equal(core.tx, before.tx) &&
		      __CPROVER_equal(core.rx, before.rx) &&
		      __CPROVER_equal(core.timer, before.timer),
	      "the firewall leaves the rest of the core alone");
}
