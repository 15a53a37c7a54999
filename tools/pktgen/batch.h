/* SPDX-License-Identifier: BSD-3-Clause */

/* The buffers of one sendmmsg() or recvmmsg(). */

#ifndef BATCH_H
#define BATCH_H

#include <netinet/in.h>
#include <stdint.h>
#include <sys/socket.h>

#define BATCH_MAX 256

struct batch {
	struct mmsghdr messages[BATCH_MAX];
	struct iovec vectors[BATCH_MAX];
	struct sockaddr_in peers[BATCH_MAX];
	size_t buffer_size;
	uint8_t buffers[];
};

/* Zeroed buffers for so many datagrams. Release it with free(). */
struct batch *batch_new(unsigned int count, size_t buffer_size);
uint8_t *batch_payload(struct batch *batch, unsigned int index);

/*
 * Wait for one datagram and take up to count. Afterwards each message has its
 * datagram's length and sender, so that sending it is an echo. Returns how many
 * came, or -1 after the socket's timeout.
 */
int batch_receive(struct batch *batch, int socket_fd, unsigned int count);

#endif /* BATCH_H */
