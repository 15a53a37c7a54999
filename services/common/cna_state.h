/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The core's whole state. A function that takes it holds the lock. */

#ifndef CNA_STATE_H
#define CNA_STATE_H

#include <cna/enet.h>
#include <cna/manage.h>
#include <cna/monitor.h>
#include <cna/port.h>
#include <cna/smc.h>
#include <cna_config.h>

/* Sizes are powers of two, so free-running indices may wrap. */
#ifndef CNA_BATCH	       /* the proofs choose smaller ones */
#define CNA_BATCH	   32U /* frames of one kind in one entry */
#define CNA_RX_SLOTS	   512U
#define CNA_TX_SLOTS	   256U
#define CNA_BACKLOG_SLOTS  256U
/* G1's bound of 256, less the 64 short frames that a 4 KiB FIFO could hold. */
#define CNA_TX_WINDOW	   192U
#define CNA_FRAMES_PER_RUN 256U /* G3 */
#endif

/* A received frame, with what the NIC said of it. */
struct cna_frame {
	const uint8_t *data;
	uint16_t length;
	uint16_t status;
	uint32_t flags;
};

struct t_queue_slot {
	uint16_t length;
	uint16_t status;
	uint32_t flags;
	uint8_t data[ENET_BUFFER_SIZE - 8U];
};

struct t_queue {
	struct t_queue_slot *slots;
	uint32_t size;
	uint32_t pushed;
	uint32_t popped;
};

#define T_LINK_REGISTERS 6U

struct t_link {
	uint32_t phy;
	uint32_t mode; /* as the MAC was last started */
	bool resolved; /* the link has stayed up since mode was read */
	uint32_t ups;
	uint32_t step;
	uint16_t seen[T_LINK_REGISTERS];
	uint64_t next_poll_us;
	uint32_t stalled_polls;
};

struct t_mmio {
	uint32_t shadow[ENET_QOS / 4U + 1U]; /* what Linux last wrote */
	uint32_t events; /* EIR bits that only Linux's view has */
	bool linux_started;
};

enum t_tx_world {
	T_TX_LINUX,
	T_TX_TRUSTED,
	T_TX_WORLDS
};

struct t_tx_ring {
	uint32_t published;
	uint32_t done;
	uint32_t origin; /* the frame that the first descriptor was given */
	uint32_t lead;	 /* weighted bytes sent beyond this world's share */
	uint16_t length[CNA_TX_SLOTS];
	uint32_t flags[CNA_TX_SLOTS];
};

struct t_tx {
	struct t_tx_ring ring[T_TX_WORLDS];
	bool has_sent;	      /* since t_tx_is_stalled() last looked */
	uint32_t linux_limit; /* Linux may publish up to here (G1) */
	bool linux_waits;
};

struct t_rx {
	uint32_t cursor;
	struct t_queue trusted;
	struct t_queue backlog; /* classified, and waiting for Linux */
	uint64_t linux_read_us;
	bool linux_waits;
};

struct t_timer {
	uint64_t deadline_us;
	uint32_t interval_us;
	uint32_t linux_frames; /* since the service last began a run (G3) */
	bool service_running;
	uint32_t service_received; /* in this run */
	uint32_t service_sent;
};

struct t_firewall {
	bool active; /* frames must be judged */
	bool has_rules;
	bool rules_lost; /* in a reset, which quarantines Linux too */
	bool kept;	 /* the port holds the flags for this state */
	enum cna_quarantine quarantine;
	uint64_t ends_us;
};

struct cna_activity {
	uint64_t frames;
	uint64_t seen_us; /* when that count was first seen */
};

struct cna {
	struct cna_setup setup;
	uint64_t counters[CNA_COUNTERS];
	struct t_firewall firewall;
	struct cna_activity linux_moved;
	struct t_mmio mmio;
	struct t_link link;
	struct t_tx tx;
	struct t_rx rx;
	struct t_timer timer;
};

struct cna *cna_lock(void);
void cna_unlock(const struct cna *cna);

/* The part of a tick that serves cna/manage.h. */
void cna_manage_tick(struct cna *cna, uint64_t now_us);

static inline uint32_t cna_min(uint32_t a, uint32_t b)
{
	return (a < b) ? a : b;
}

#endif /* CNA_STATE_H */
