/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef UDP_H
#define UDP_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "options.h"

/* Reads "192.0.2.1:5000". Names are not looked up. */
bool udp_parse_address(const char *text, struct sockaddr_in *address);

/* A socket bound to --bind and connected to --to, where they were given. */
int udp_open(const struct options *options);
/* Tell whoever started us that packets may now be sent, and where. */
void udp_announce(int socket_fd);
/* Make a receive fail with EAGAIN after so long a silence. 0: never. */
void udp_set_timeout(int socket_fd, uint64_t timeout_ns);
/* One datagram's length, or -1 at the deadline or at the end of the run. */
ssize_t udp_receive_until(int socket_fd, void *buffer, size_t size,
			  uint64_t deadline_ns);

/* Exit if errno says worse than "try again" or "an ICMP error came". */
void udp_check_error(const char *action);

#endif /* UDP_H */
