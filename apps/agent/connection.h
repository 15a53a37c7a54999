/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* One HTTPS connection, on its way from a stranger's to an operator's. */

#ifndef CONNECTION_H
#define CONNECTION_H

#include "stream.h"
#include "tls.h"

enum stage {
	STAGE_FREE,
	STAGE_SILENT,	 /* its first TLS record is still to come */
	STAGE_WAITING,	 /* for a handshake of its own */
	STAGE_HANDSHAKE, /* has a TLS session from here... */
	STAGE_QUEUED,	 /* authenticated, and waiting for a seat */
	STAGE_SEATED,	 /* ...to here */
	STAGE_LINGERING, /* closed by us */
};

struct connection {
	enum stage stage;
	bool authenticated;
	bool familiar; /* an operator has come from its address before */
	/* The weight of the strangers at its MAC, and at its MAC and IP. */
	uint32_t mac_crowd;
	uint32_t crowd;
	uint64_t deadline_us;
	uint64_t since_us; /* in this stage; seated, since its last progress */
	uint64_t
		stalled_us; /* how long its handshake has waited for the peer */
	uint64_t blocked_us; /* since when it has now, or 0 */
	struct seat *seat;
	struct stream stream;
	struct tls tls;
};

#endif /* CONNECTION_H */
