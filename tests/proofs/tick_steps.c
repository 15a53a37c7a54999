/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a tick does before it runs the service. */

#include "model/model.h"

#include "t_mmio.h"
#include "t_queue.h"
#include "t_rx.h"

void prove_poll(void)
{
	const struct t_rx *before = &history.before.rx;
	struct cna *cna;

	model_start(FROM_ANY_STATE);
	cna = cna_lock();
	t_rx_poll(cna);
	cna_unlock(cna);

	CHECK(history.linux_accesses == 0U,
	      "G6: a poll needs nothing of Linux");

	COVER((cna->rx.backlog.popped != before->backlog.popped) &&
		      (cna->rx.cursor < before->cursor),
	      "Linux's oldest frame is dropped, across the index's wrap");
	COVER(t_queue_is_empty(&before->trusted) &&
		      t_queue_is_full(&cna->rx.trusted) &&
		      !cna->mmio.linux_started,
	      "T-Queue fills while Linux is stopped");
}

void prove_link(void)
{
	const struct t_tx_ring *trusted = &history.after.tx.ring[T_TX_TRUSTED];
	struct cna *cna;

	nic_may_restart = true;
	model_start(FROM_ANY_STATE);
	cna = cna_lock();
	t_link_follow(cna, nondet_u64());
	cna_unlock(cna);

	COVER(history.restarted && (trusted->published < trusted->done) &&
		      (tx_overtakes() != 0U),
	      "a restart with an overtaken frame, across the index's wrap");
}
