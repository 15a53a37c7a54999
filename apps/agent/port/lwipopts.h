/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef LWIPOPTS_H
#define LWIPOPTS_H

#include "agent_limits.h"

#define NO_SYS		     1
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_NETCONN	     0
#define LWIP_SOCKET	     0
#define LWIP_STATS	     0
#define LWIP_SINGLE_NETIF    1
/* agent.c runs the timers from the 64-bit clock. */
#define LWIP_TIMERS	     0

#define IP_REASSEMBLY	      0
#define IP_FRAG		      0
#define IP_DEFAULT_TTL	      64
#define LWIP_CHKSUM_ALGORITHM 3

/* Only the gateway and the DHCP server are ever looked up: see packets.c. */
#define ARP_TABLE_SIZE	   8
#define ARP_QUEUEING	   1
#define ARP_QUEUE_LEN	   16
#define MEMP_NUM_ARP_QUEUE 32

/* The heap holds what is sent. The pool holds what is out of order. */
#define MEM_ALIGNMENT	  8
#define MEM_SIZE	  (448 * 1024)
#define PBUF_POOL_SIZE	  96
#define PBUF_POOL_BUFSIZE 1520

/* One to spare, so that lwIP never ends a connection to answer a SYN. */
#define MEMP_NUM_TCP_PCB	  (CONNECTIONS_MAX + 1)
#define MEMP_NUM_TCP_PCB_LISTEN	  1
#define MEMP_NUM_TCP_SEG	  1024
#define LWIP_TCP_PCB_NUM_EXT_ARGS 1
#define TCP_MSS			  1460
#define TCP_WND			  LARGE_WINDOW
#define TCP_WND_UPDATE_THRESHOLD  (SMALL_WINDOW / 2)
#define TCP_SND_BUF		  8192
#define TCP_SND_QUEUELEN	  24
#define LWIP_TCP_RTO_TIME	  1000
/* Only an operator's connection may hold buffers from the pool. */
#define TCP_OOSEQ_PBUFS_LIMIT(pcb) \
	(((pcb)->prio == TCP_PRIO_MAX) ? LARGE_WINDOW / TCP_MSS : 0)

#define LWIP_DHCP		 1
/* Whoever answers the probes could keep the agent without an address. */
#define LWIP_DHCP_DOES_ACD_CHECK 0
#define LWIP_ACD		 0
/* The usual options, and a name of 64 characters. */
#define LWIP_NETIF_HOSTNAME	 1
#define DHCP_OPTIONS_LEN	 (68 + 68)

/* No name is resolved. It makes DHCP ask for the name servers, for peers.c. */
#define LWIP_DNS	1
#define DNS_MAX_SERVERS 4

/* By default, leases count in minutes and attempts back off to one a minute. */
#define DHCP_DEFINE_CUSTOM_TIMEOUTS
#define DHCP_COARSE_TIMER_SECS	    1
#define DHCP_TIMEOUT_SIZE_T	    u32_t
#define DHCP_NEXT_TIMEOUT_THRESHOLD 2
#define DHCP_SET_TIMEOUT_FROM_OFFERED_T0_LEASE(ticks, dhcp) \
	((ticks) = LWIP_MAX((dhcp)->offered_t0_lease, 4U))
#define DHCP_SET_TIMEOUT_FROM_OFFERED_T1_RENEW(ticks, dhcp) \
	((ticks) = LWIP_MAX((dhcp)->offered_t1_renew, 2U))
#define DHCP_SET_TIMEOUT_FROM_OFFERED_T2_REBIND(ticks, dhcp) \
	((ticks) = LWIP_MAX((dhcp)->offered_t2_rebind, 3U))
#define DHCP_REQUEST_BACKOFF_SEQUENCE(tries) \
	((u16_t)(500U << LWIP_MIN(tries, 4)))

#define LWIP_HOOK_FILENAME "syn_cookies.h"
#define LWIP_HOOK_TCP_ISN(local_ip, local_port, remote_ip, remote_port) \
	syn_cookies_isn()
#define LWIP_HOOK_TCP_INPACKET_PCB(pcb, header, size, size_1, options_2, p) \
	syn_cookies_inspect(pcb, header, (p)->tot_len)

#endif /* LWIPOPTS_H */
