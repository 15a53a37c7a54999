/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <lwip/inet_chksum.h>
#include <lwip/ip.h>
#include <lwip/priv/tcp_priv.h>
#include <mbedtls/sha256.h>

#include "link.h"
#include "random.h"
#include "syn_cookies.h"

/* A cookie is good in its own period of 17 s, and in the next. */
#define PERIOD_SHIFT 24U
#define SHA256_SIZE  32U

/* Hashed whole. Its length is fixed, so the key needs no HMAC around it. */
static struct {
	uint8_t key[CNA_SECRET_SIZE];
	uint32_t period;
	ip4_addr_t source;
	ip4_addr_t destination;
	uint32_t sequence;
	uint16_t source_port;
	uint16_t destination_port;
	struct eth_addr mac;
} syn;

static uint32_t cookie;
static uint16_t peer_window;
static bool returned;
static bool replaying;

void syn_cookies_init(void)
{
	if (random_secret(NULL, syn.key, sizeof(syn.key)) != 0) {
		abort();
	}
}

static uint32_t bake(uint32_t periods_ago)
{
	uint8_t hash[SHA256_SIZE];
	uint32_t value;

	syn.period = (uint32_t)(cna_now_us() >> PERIOD_SHIFT) - periods_ago;
	if (mbedtls_sha256((const uint8_t *)&syn, sizeof(syn), hash, 0) != 0) {
		abort();
	}
	(void)memcpy(&value, hash, sizeof(value));
	return value;
}

/*
 * lwIP would obey a late MSS option, and then assert on what it has queued. We
 * negotiate none, and it reads those of a SYN or RST for no open connection.
 */
static bool has_late_options(const struct tcp_hdr *header)
{
	return ((TCPH_FLAGS(header) & (TCP_SYN | TCP_RST)) == 0U) &&
	       (TCPH_HDRLEN_BYTES(header) != TCP_HLEN);
}

/*
 * lwIP keeps a segment that comes early, and asserts if its data or its FIN
 * turns out to lie past the window. An honest peer sends it again.
 */
static bool could_overrun(const struct tcp_pcb *pcb,
			  const struct tcp_hdr *header, u16_t size)
{
	return (pcb->state != LISTEN) &&
	       ((TCPH_FLAGS(header) & (TCP_SYN | TCP_RST)) == 0U) &&
	       TCP_SEQ_GT(header->seqno, pcb->rcv_nxt) &&
	       (((TCPH_FLAGS(header) & TCP_FIN) != 0U) ||
		TCP_SEQ_GT(header->seqno + size, pcb->rcv_nxt + pcb->rcv_wnd));
}

/* lwIP has checked the header, and put it in host order. */
err_t syn_cookies_inspect(const struct tcp_pcb *pcb,
			  const struct tcp_hdr *header, u16_t size)
{
	uint8_t flags = TCPH_FLAGS(header) & (TCP_SYN | TCP_ACK | TCP_RST);

	if (has_late_options(header) || could_overrun(pcb, header, size)) {
		return ERR_VAL;
	}
	if ((pcb->state != LISTEN) || replaying) {
		return ERR_OK;
	}
	syn.mac = *link_sender();
	syn.source = *ip4_current_src_addr();
	syn.destination = *ip4_current_dest_addr();
	syn.source_port = header->src;
	syn.destination_port = header->dest;
	if (flags == TCP_SYN) {
		syn.sequence = header->seqno;
		cookie = bake(0U);
	} else if (flags == TCP_ACK) {
		syn.sequence = header->seqno - 1U;
		cookie = header->ackno - 1U;
		peer_window = header->wnd;
		/* guard: syn-cookie */
		returned = (cookie == bake(0U)) || (cookie == bake(1U));
	}
	return returned ? ERR_INPROGRESS : ERR_OK;
}

u32_t syn_cookies_isn(void)
{
	return cookie;
}

/*
 * It has no options, so we send segments of 536 bytes. They need no path MTU
 * discovery, and a peer cannot make them smaller to use up our buffers.
 */
static void write_tcp_header(struct pbuf *packet)
{
	struct tcp_hdr *tcp = packet->payload;

	*tcp = (struct tcp_hdr){
		.src = lwip_htons(syn.source_port),
		.dest = lwip_htons(syn.destination_port),
		.seqno = lwip_htonl(syn.sequence),
		.wnd = lwip_htons(peer_window),
	};
	TCPH_HDRLEN_FLAGS_SET(tcp, TCP_HLEN / 4U, TCP_SYN);
	tcp->chksum = inet_chksum_pseudo(packet, IP_PROTO_TCP, TCP_HLEN,
					 &syn.source, &syn.destination);
}

static void write_ip_header(struct pbuf *packet)
{
	struct ip_hdr *ip = packet->payload;

	(void)memset(ip, 0, IP_HLEN);
	IPH_VHL_SET(ip, 4U, IP_HLEN / 4U);
	IPH_LEN_SET(ip, lwip_htons(IP_HLEN + TCP_HLEN));
	IPH_PROTO_SET(ip, IP_PROTO_TCP);
	ip4_addr_copy(ip->src, syn.source);
	ip4_addr_copy(ip->dest, syn.destination);
	IPH_CHKSUM_SET(ip, inet_chksum(ip, IP_HLEN));
}

static bool replay_syn(struct netif *netif)
{
	struct pbuf *packet = pbuf_alloc(PBUF_IP, TCP_HLEN, PBUF_RAM);

	if (packet == NULL) {
		return false;
	}
	write_tcp_header(packet);
	(void)pbuf_add_header(packet, IP_HLEN);
	write_ip_header(packet);
	replaying = true;
	(void)ip4_input(packet, netif);
	replaying = false;
	return true;
}

bool syn_cookies_settle(struct netif *netif)
{
	if (returned) {
		returned = false;
		return replay_syn(netif);
	}
	/* lwIP keeps the newest first. */
	if ((tcp_active_pcbs != NULL) && (tcp_active_pcbs->state == SYN_RCVD)) {
		tcp_abandon(tcp_active_pcbs, 0);
	}
	return false;
}

bool syn_cookies_are_replaying(void)
{
	return replaying;
}
