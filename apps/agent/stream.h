/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A TCP connection as bytes. What arrives is copied into a buffer as large as
 * the window, so no peer can hold lwIP's buffers by sending in small pieces.
 */

#ifndef STREAM_H
#define STREAM_H

#include <stdbool.h>

#include <lwip/prot/ethernet.h>
#include <lwip/tcp.h>

struct stream {
	struct tcp_pcb *pcb; /* NULL once the connection is gone */
	uint32_t ip;	     /* the peer's, in network order */
	uint16_t port;
	struct eth_addr mac;
	uint8_t *ring;
	size_t capacity;
	size_t start;
	size_t length;
	bool ended;   /* the peer sends no more */
	bool closed;  /* nor do we, and what arrives is discarded */
	bool blocked; /* a read or write came short, and nothing happened since
		       */
};

/* Makes the listener's connections start with SMALL_WINDOW. */
void stream_prepare_listener(struct tcp_pcb *listener);
/* Call in place of tcp_tmr(). */
void stream_tick(void);

void stream_open(struct stream *stream, struct tcp_pcb *pcb,
		 const struct eth_addr *mac, uint8_t ring[SMALL_WINDOW]);
/* The ring is in use until the stream is closed. */
void stream_widen(struct stream *stream, uint8_t ring[LARGE_WINDOW]);

size_t stream_read(struct stream *stream, uint8_t *bytes, size_t size);
size_t stream_write(struct stream *stream, const uint8_t *bytes, size_t size);
/* Sends what was written, and any acknowledgement that is owed. */
void stream_flush(struct stream *stream);

bool stream_is_delivered(const struct stream *stream);
bool stream_is_gone(const struct stream *stream);

/* Sends FIN after what was written. */
void stream_close(struct stream *stream);
/* Ends every stream: resets the connection unless it is gone. */
void stream_release(struct stream *stream);

#endif /* STREAM_H */
