/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Between two entries, nothing that the NIC does breaks the invariant. */

#include "model/model.h"

#include "t_tx.h"

void prove_nic(void)
{
	uint32_t overtakes;

	model_start(FROM_ANY_STATE);
	cna_port_lock();
	overtakes = tx_overtakes();
	nic_act();
	cna_port_unlock();

	COVER((overtakes == 0U) && (tx_overtakes() == CNA_TX_WINDOW),
	      "a whole window overtakes a trusted frame");
}

/* Nor does anything that it does between two reads of ownership bits (G1). */
void prove_reap(void)
{
	tx_acts_at_every_look = true;
	model_start(FROM_ANY_STATE);
	cna_port_lock();
	t_tx_reap();
	cna_port_unlock();

	COVER((history.after.linux_limit != history.before.linux_limit) &&
		      (tx_overtakes() != 0U),
	      "the window moves while a trusted frame waits");
}
