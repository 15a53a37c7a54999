/*
 * The benchmark's traffic peer: what its files share
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_NET_ENET_PEER_H
#define HW_NET_ENET_PEER_H

#include "qapi/visitor.h"
#include "qobject/qdict.h"

#define PEER_INTERFACE_VERSION 1

/* Frames that the peer sends. Times count from the start of the run. */
typedef struct PeerStream {
    GByteArray *frame;
    uint32_t sequence_offset; /* of a big-endian 32-bit counter; 0 for none */
    uint64_t start_ns;
    uint64_t interval_ns;
    uint64_t count;

    uint64_t sent;
    int64_t first_ns;
    int64_t last_ns;
} PeerStream;

typedef struct PeerPlan {
    bool wait_for_board; /* start at the board's first datagram, not at once */
    uint64_t warmup_ns;
    uint64_t window_ns;
    uint64_t drain_ns;
    uint16_t echo_port; /* datagrams to it are sent back */
    uint16_t record_port; /* datagrams to it are reported one by one */
    uint32_t sequence_offset; /* in the frames to every other port */
    GArray *streams; /* PeerStream */
    GArray *copy_routines; /* uint64_t: entry points; x2 holds the size */
    uint64_t sample_ns; /* between samples of the PC; 0 for none */
} PeerPlan;

/* enet_peer_plan.c */
PeerPlan *peer_plan_read(Visitor *v, const char *name, Error **errp);
void peer_plan_free(PeerPlan *plan);

/* enet_peer_meter.c. There is one meter, on core 0. */
void peer_meter_prepare(const PeerPlan *plan);
void peer_meter_begin_run(void);
void peer_meter_open_window(void);
void peer_meter_close_window(void);
QDict *peer_meter_report(void);

#endif
