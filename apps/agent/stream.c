/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/priv/tcp_priv.h>

#include "stream.h"

static err_t start_small(u8_t id, struct tcp_pcb_listen *listener,
			 struct tcp_pcb *pcb)
{
	(void)id;
	(void)listener;
	pcb->rcv_wnd = SMALL_WINDOW;
	pcb->rcv_ann_wnd = SMALL_WINDOW;
	/* lwIP sizes segments by this, and asserts that they never shrink. */
	pcb->snd_wnd_max = UINT16_MAX;
	return ERR_OK;
}

void stream_prepare_listener(struct tcp_pcb *listener)
{
	static const struct tcp_ext_arg_callbacks callbacks = {
		.passive_open = start_small,
	};

	tcp_ext_arg_set_callbacks(listener, tcp_ext_arg_alloc_id(), &callbacks);
}

/*
 * lwIP leaves the persist timer running when a late ACK empties the queue, and
 * then asserts that it is not empty.
 */
void stream_tick(void)
{
	for (struct tcp_pcb *pcb = tcp_active_pcbs; pcb != NULL;
	     pcb = pcb->next) {
		if (pcb->unsent == NULL) {
			pcb->persist_backoff = 0U;
		}
	}
	tcp_tmr();
}

static void store(struct stream *stream, const struct pbuf *data)
{
	size_t end = (stream->start + stream->length) % stream->capacity;
	u16_t first = (u16_t)LWIP_MIN(data->tot_len, stream->capacity - end);

	LWIP_ASSERT("lwIP trims to the window",
		    data->tot_len <= stream->capacity - stream->length);
	(void)pbuf_copy_partial(data, &stream->ring[end], first, 0U);
	(void)pbuf_copy_partial(data, stream->ring, data->tot_len - first,
				first);
	stream->length += data->tot_len;
}

static err_t on_data(void *context, struct tcp_pcb *pcb, struct pbuf *data,
		     err_t error)
{
	struct stream *stream = context;

	(void)error;
	stream->blocked = false;
	if (data == NULL) {
		stream->ended = true;
		return ERR_OK;
	}
	if (stream->closed) {
		tcp_recved(pcb, data->tot_len);
	} else {
		store(stream, data);
	}
	(void)pbuf_free(data);
	return ERR_OK;
}

static err_t on_acknowledged(void *context, struct tcp_pcb *pcb, u16_t length)
{
	struct stream *stream = context;

	(void)pcb;
	(void)length;
	stream->blocked = false;
	return ERR_OK;
}

static void on_gone(void *context, err_t error)
{
	struct stream *stream = context;

	(void)error;
	stream->pcb = NULL;
}

void stream_open(struct stream *stream, struct tcp_pcb *pcb,
		 const struct eth_addr *mac, uint8_t ring[SMALL_WINDOW])
{
	*stream = (struct stream){
		.pcb = pcb,
		.ip = ip4_addr_get_u32(&pcb->remote_ip),
		.port = pcb->remote_port,
		.mac = *mac,
		.ring = ring,
		.capacity = SMALL_WINDOW,
	};
	tcp_arg(pcb, stream);
	tcp_recv(pcb, on_data);
	tcp_sent(pcb, on_acknowledged);
	tcp_err(pcb, on_gone);
	tcp_nagle_disable(pcb);
}

static void peek(const struct stream *stream, uint8_t *bytes, size_t size)
{
	size_t first = LWIP_MIN(size, stream->capacity - stream->start);

	(void)memcpy(bytes, &stream->ring[stream->start], first);
	(void)memcpy(&bytes[first], stream->ring, size - first);
}

void stream_widen(struct stream *stream, uint8_t ring[LARGE_WINDOW])
{
	peek(stream, ring, stream->length);
	stream->ring = ring;
	stream->capacity = LARGE_WINDOW;
	stream->start = 0U;
	tcp_setprio(stream->pcb, TCP_PRIO_MAX);
	tcp_recved(stream->pcb, LARGE_WINDOW - SMALL_WINDOW);
}

size_t stream_read(struct stream *stream, uint8_t *bytes, size_t size)
{
	size_t got = LWIP_MIN(size, stream->length);

	if (got == 0U) {
		stream->blocked = !stream->ended;
		return 0U;
	}
	peek(stream, bytes, got);
	stream->start = (stream->start + got) % stream->capacity;
	stream->length -= got;
	tcp_recved(stream->pcb, (u16_t)got);
	return got;
}

size_t stream_write(struct stream *stream, const uint8_t *bytes, size_t size)
{
	u16_t taken = (u16_t)LWIP_MIN(size, tcp_sndbuf(stream->pcb));

	if ((taken == 0U) || (tcp_write(stream->pcb, bytes, taken,
					TCP_WRITE_FLAG_COPY) != ERR_OK)) {
		stream->blocked = true;
		return 0U;
	}
	return taken;
}

void stream_flush(struct stream *stream)
{
	struct tcp_pcb *pcb = stream->pcb;

	/* A client that follows Nagle holds its request until it hears. */
	if (tcp_is_flag_set(pcb, TF_ACK_DELAY)) {
		tcp_set_flags(pcb, TF_ACK_NOW);
	}
	if ((pcb->unsent != NULL) || tcp_is_flag_set(pcb, TF_ACK_NOW)) {
		(void)tcp_output(pcb);
	}
}

bool stream_is_delivered(const struct stream *stream)
{
	return tcp_sndqueuelen(stream->pcb) == 0U;
}

/*
 * TIME-WAIT is cut short. It guards against old segments, which cannot pass
 * both a new cookie and TLS.
 */
bool stream_is_gone(const struct stream *stream)
{
	return (stream->pcb == NULL) || (stream->pcb->state == TIME_WAIT);
}

/* tcp_close() would reset a peer that is still sending, and lose our answer. */
void stream_close(struct stream *stream)
{
	if (!stream->closed) {
		stream->closed = true;
		tcp_recved(stream->pcb, (u16_t)stream->length);
		stream->length = 0U;
		(void)tcp_shutdown(stream->pcb, 0, 1);
	}
}

void stream_release(struct stream *stream)
{
	if (stream->pcb != NULL) {
		tcp_abort(stream->pcb);
		stream->pcb = NULL;
	}
}
