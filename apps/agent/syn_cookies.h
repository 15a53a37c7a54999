/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * SYN cookies (RFC 4987), which lwIP lacks. It answers each SYN as usual, with
 * a keyed hash for a sequence number, and is then made to forget it. When an
 * ACK brings the hash back, lwIP is shown the SYN again.
 */

#ifndef SYN_COOKIES_H
#define SYN_COOKIES_H

#include <stdbool.h>

#include <lwip/err.h>

struct netif;
struct tcp_hdr;
struct tcp_pcb;

/* Needs the seed. */
void syn_cookies_init(void);

/* Call after each frame. True: lwIP must now be given that frame again. */
bool syn_cookies_settle(struct netif *netif);
/* What lwIP sends meanwhile, the peer has had already. */
bool syn_cookies_are_replaying(void);

/* lwIP's hooks. The first also drops segments that would make it assert. */
err_t syn_cookies_inspect(const struct tcp_pcb *pcb,
			  const struct tcp_hdr *header, u16_t size);
u32_t syn_cookies_isn(void);

#endif /* SYN_COOKIES_H */
