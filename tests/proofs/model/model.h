/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The world around the core: the port, the NIC, Linux and the service.
 *
 * Taking the lock gives the core any state that satisfies the invariant, and
 * releasing it checks the invariant. So one proof for each entry covers every
 * sequence of entries, from any number of cores.
 */

#ifndef MODEL_H
#define MODEL_H

#include "prelude.h"

#include "cna_state.h"
#include "proof.h"

/* What has happened in this entry, for its harness to judge. */
struct history {
	struct cna before; /* as the entry first found it */
	struct cna after;  /* as it first released it */
	uint32_t register_writes;
	uint32_t register_reads;
	uint8_t linux_accesses;
	uint8_t linux_received;
	uint8_t service_runs;
	bool timer_armed;
	bool irq_raised;
	bool doorbell_rung;
	bool restarted;
};

extern struct history history;
extern struct cna *core;

/* The service's own memory, from which it sends and into which it receives. */
extern uint8_t service_buffer[ENET_BUFFER_SIZE];
extern size_t service_buffer_size;

enum start {
	FROM_RESET,
	FROM_ANY_STATE,
	FROM_SERVICE
};

#define BUFFER_BITS 11U
_Static_assert(ENET_BUFFER_SIZE == 1U << BUFFER_BITS, "a buffer's size");

/* The size is a power of two. CBMC would build a whole divider for a %. */
#define MOD(value, size) ((value) & ((size)-1U))

/* lock.c */
void model_start(enum start from);
void check_locked(void);

/* schedule.c */
void schedule_enter_service(void);
void schedule_havoc(void);
void schedule_release(void);
void schedule_invariant(enum role role);
void schedule_linux_moves_frame(void);
bool schedule_run_is_owed(void);

/* linux.c */
struct cna_linux_ring;
int linux_open_ring(const struct cna_smc_args *args,
		    struct cna_linux_ring *ring);

/* nic.c */
extern bool nic_running;
extern bool nic_may_restart; /* if not, any write to ECR fails the proof */
void nic_act(void);
uint32_t bus_address(const volatile void *memory);

/* nic_tx.c */
extern bool tx_acts_at_every_look; /* not only at barriers */
void tx_power_on(void);
void tx_havoc(void);
void tx_invariant(enum role role);
void tx_start(uint32_t ring0, uint32_t ring2);
void tx_act(void);
bool tx_owns(const void *memory);
void tx_fill(const void *to, size_t size, bool from_linux);
void tx_clean(const void *memory, size_t size);
void tx_judge(const void *frame, size_t size, bool passes);
uint32_t tx_overtakes(void);

/* nic_rx.c */
void rx_power_on(void);
void rx_havoc(void);
void rx_invariant(enum role role);
void rx_start(uint32_t ring0);
void rx_note_returns(void);
void rx_act(void);
bool rx_owns(const void *memory);
void rx_invalidate(const void *memory, size_t size);
void rx_enqueue(const void *to, const void *from, size_t size);
void rx_judge(const void *frame, size_t size, bool passes);
void rx_give_to_linux(const void *from, size_t size);
void rx_give_to_service(const void *from, size_t size);

#endif /* MODEL_H */
