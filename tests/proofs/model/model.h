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

#include "cna_limits.h"
#include "cna_settings.h"
#include "enet_tx.h"
#include "proof.h"
#include "t_queue.h"
#include "t_run.h"

/* Free-running: the frames that have entered a ring or queue, and left it. */
struct indices {
	uint32_t in;
	uint32_t out;
};

/* What harnesses ask about the core's state. */
struct summary {
	struct indices tx[ENET_TX_RINGS];
	struct indices queue[T_QUEUES];
	uint32_t linux_limit;
	uint32_t rx_cursor;
	uint32_t trusted_ip;
	bool linux_started;
	bool service_running;
};

/* What has happened in this entry, for its harness to judge. */
struct history {
	struct summary before; /* as the entry first found it */
	struct summary after;  /* as it first released it */
	uint32_t register_writes;
	uint32_t register_reads;
	uint8_t linux_accesses;
	uint8_t linux_received;
	uint8_t shed_by_head;
	uint8_t service_runs;
	bool copy_failed;
	bool reached_timer;
	bool timer_armed;
	bool irq_raised;
	bool doorbell_rung;
	bool restarted;
};

extern struct history history;

enum visit {
	SCRAMBLE,
	REMEMBER,
	COMPARE
};

/* Names a variable of the core. The runner demands one for each. */
#define STATE(visit, variable)                                              \
	do {                                                                \
		static struct {                                             \
			__typeof__(variable) value;                         \
		} old;                                                      \
		const __typeof__(old) *now = (const void *)&(variable);     \
                                                                            \
		if ((visit) == SCRAMBLE) {                                  \
			HAVOC(variable);                                    \
		} else if ((visit) == REMEMBER) {                           \
			old = *now;                                         \
		} else {                                                    \
			CHECK(__CPROVER_equal(*now, old),                   \
			      "a refused call leaves " #variable " alone"); \
		}                                                           \
	} while (false)

/* Names one that the model follows in another way. */
#define STATE_APART(variable) ((void)0)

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
/* All but the counters, which a refused call does change. */
void visit_state(enum visit visit);

/* modules.c */
void modules_state(enum visit visit);
void modules_havoc(void);
void modules_invariant(enum role role);
void settings_assume_valid(const struct cna_setup *setup);
void settings_check_kept(void);
void counters_check_only(enum cna_counter counter);
uint32_t link_mode(void);

/* schedule.c */
void schedule_enter_service(void);
void schedule_state(enum visit visit);
void schedule_summarise(struct summary *summary);
void schedule_havoc(void);
void schedule_release(void);
void schedule_invariant(enum role role);
void schedule_linux_moves_frame(void);
void schedule_service_runs(void);
void schedule_waive_g3(void);
bool schedule_run_is_owed(void);
void schedule_after_call(bool received); /* the real t_timer_after_call() */
struct t_turn schedule_take_turn(uint64_t tick_us);
extern bool schedule_polled;

/* One file of runners/ */
void runner_state(enum visit visit);
void runner_note_lock(void);
/* Whether G3 counts afresh from the run that begins now. */
bool runner_earns_allowance(void);
void runner_release(void);
void runner_invariant(enum role role);

/* linux.c */
struct cna_linux_ring;
int linux_open_ring(const struct cna_smc_args *args,
		    struct cna_linux_ring *ring);

/* nic.c */
extern bool nic_running;
extern bool nic_may_restart; /* if not, any write to ECR fails the proof */
void nic_act(void);
bool is_harmless_rcr(uint32_t value);
uint32_t bus_address(const volatile void *memory);

/* nic_tx.c */
extern bool tx_acts_at_every_look; /* not only at barriers */
void tx_power_on(void);
void tx_state(enum visit visit);
void tx_summarise(struct summary *summary);
void tx_havoc(void);
void tx_invariant(enum role role);
void tx_start(uint32_t ring0, uint32_t ring2);
void tx_act(void);
bool tx_owns(const void *memory);
void tx_fill(const void *to, size_t size, bool from_linux);
void tx_tear(const void *to);
void tx_clean(const void *memory, size_t size);
void tx_judge(const void *frame, size_t size, bool passes);
uint32_t tx_overtakes(void);

/* nic_rx.c */
void rx_power_on(void);
void rx_state(enum visit visit);
void rx_summarise(struct summary *summary);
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
void rx_note_delivery(void);
bool rx_keeps_undelivered(void);
void rx_give_to_service(const void *from, size_t size);
bool rx_trusted_were_full(void);
uint32_t rx_drop_trusted(void);

#endif /* MODEL_H */
