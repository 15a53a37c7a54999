/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The state, its start, and the calls from Linux. */

#include <string.h>

#include "cna_linux.h"
#include "t_firewall.h"
#include "t_mmio.h"
#include "t_rx.h"
#include "t_timer.h"
#include "t_tx.h"

static struct cna state;

struct cna *cna_lock(void)
{
	cna_port_lock();
	return &state;
}

void cna_unlock(const struct cna *cna)
{
	(void)cna;
	cna_port_unlock();
}

bool cna_init(const struct cna_setup *setup)
{
	struct cna *cna = cna_lock();
	bool has_phy;

	(void)memset(cna, 0, sizeof(*cna));
	cna->setup = *setup;
	t_firewall_init(cna);
	t_rx_init(cna);
	t_tx_init(cna);
	t_timer_init(cna);
	t_mmio_init(cna);
	has_phy = t_link_init(cna);
	cna_unlock(cna);
	return has_phy;
}

static int move_frames(struct cna *cna, bool receive,
		       const struct cna_smc_args *args, uint64_t *used)
{
	struct cna_linux_ring ring = { 0 };
	int result = cna_linux_open_ring(cna, args, &ring);

	if (result != CNA_OK) {
		return result;
	}
	result = receive ? t_rx_receive(cna, &ring) : t_tx_transmit(cna, &ring);
	*used = ring.used;
	t_timer_after_call(cna, receive);
	return result;
}

static int dispatch(struct cna *cna, uint32_t function,
		    const struct cna_smc_args *args, uint64_t *value)
{
	switch (function) {
	case CNA_SMC_VERSION:
		*value = (CNA_SMC_VERSION_MAJOR << 16) | CNA_SMC_VERSION_MINOR;
		return CNA_OK;
	case CNA_SMC_REG_READ:
		return t_mmio_read(cna, args->x1, value);
	case CNA_SMC_REG_WRITE:
		return t_mmio_write(cna, args->x1, args->x2);
	case CNA_SMC_TRANSMIT:
	case CNA_SMC_RECEIVE:
		return move_frames(cna, function == CNA_SMC_RECEIVE, args,
				   value);
	case CNA_SMC_COUNTER:
		if (args->x1 >= (uint64_t)CNA_COUNTERS) {
			return CNA_E_INVALID;
		}
		*value = cna->counters[args->x1];
		return CNA_OK;
	case CNA_SMC_PROTECTIONS:
		*value = cna->setup.missing_protections;
		return CNA_OK;
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}

int cna_smc(uint32_t function, const struct cna_smc_args *args, uint64_t *value)
{
	struct cna *cna = cna_lock();
	int result;

	*value = 0U;
	result = dispatch(cna, function, args, value);
	if (result != CNA_OK) {
		/* The first counters stand in the order of the errors. */
		cna->counters[CNA_E_NOT_SUPPORTED - result]++;
	}
	cna_unlock(cna);
	return result;
}

void cna_count_bus_error(void)
{
	struct cna *cna = cna_lock();

	cna->counters[CNA_COUNT_BUS_ERRORS]++;
	cna_unlock(cna);
}
