/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What a tick does before it runs the service. */

#include "model/model.h"

#include "t_link.h"
#include "t_mmio.h"
#include "t_rx.h"

void prove_poll(void)
{
	const struct summary *before = &history.before;
	const struct summary *after = &history.after;
	const struct indices *trusted = &before->queue[T_QUEUE_TRUSTED];

	model_start(FROM_ANY_STATE);
	cna_port_lock();
	t_rx_poll(t_mmio_linux_started());
	cna_port_unlock();

	CHECK(history.linux_accesses == 0U,
	      "G6: a poll needs nothing of Linux");

	COVER((after->queue[T_QUEUE_BACKLOG].out !=
	       before->queue[T_QUEUE_BACKLOG].out) &&
		      (after->rx_cursor < before->rx_cursor),
	      "Linux's oldest frame is dropped, across the index's wrap");
	COVER((trusted->in == trusted->out) &&
		      t_queue_is_full(T_QUEUE_TRUSTED) && !after->linux_started,
	      "T-Queue fills while Linux is stopped");
}

void prove_make_room(void)
{
	const struct summary *before = &history.before;
	const struct summary *after = &history.after;

	model_start(FROM_ANY_STATE);
	cna_port_lock();
	t_rx_make_room(t_mmio_linux_started());
	cna_port_unlock();

	CHECK(history.linux_accesses == 0U,
	      "G6: making room needs nothing of Linux");

	COVER((after->rx_cursor - before->rx_cursor == CNA_RX_SLOTS / 2U) &&
		      (history.shed_by_head != 0U) &&
		      (after->queue[T_QUEUE_TRUSTED].in !=
		       before->queue[T_QUEUE_TRUSTED].in),
	      "a frame is shed, and a trusted one beside it is queued");
}

void prove_link(void)
{
	const struct indices *trusted = &history.after.tx[ENET_TX_RING2];

	nic_may_restart = true;
	model_start(FROM_ANY_STATE);
	cna_port_lock();
	t_link_follow(nondet_u64());
	cna_port_unlock();

	COVER(history.restarted && (trusted->in < trusted->out) &&
		      (tx_overtakes() != 0U),
	      "a restart with an overtaken frame, across the index's wrap");
}
