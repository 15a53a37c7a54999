/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The induction's base: cna_init() establishes the invariant. */

#include "model/model.h"

void prove_boot(void)
{
	struct cna_phy_step step;
	struct cna_setup setup;
	bool has_phy;

	HAVOC(step);
	HAVOC(setup);

	/* A board's own set-up does not write BMCR. */
	ASSUME((step.reg > 0U) && (step.reg < 32U));
	settings_assume_valid(&setup);
	setup.phy.steps = &step;
	setup.phy.step_count = 1U;

	nic_may_restart = true;
	model_start(FROM_RESET);
	has_phy = cna_init(&setup);

	CHECK(!history.after.linux_started && (history.linux_accesses == 0U),
	      "G6: the MAC starts with no help from Linux");

	COVER(has_phy, "a PHY answers");
	COVER(!has_phy, "no PHY answers");
}

/* The same, built with the other runner. */
void prove_sandbox_boot(void)
{
	prove_boot();
}
