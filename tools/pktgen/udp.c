/* SPDX-License-Identifier: BSD-3-Clause */

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "fail.h"
#include "run.h"
#include "udp.h"

#define RECEIVE_BUFFER_BYTES (4 << 20)

bool udp_parse_address(const char *text, struct sockaddr_in *address)
{
	const char *colon = strchr(text, ':');
	char host[INET_ADDRSTRLEN] = "";
	unsigned long port;
	char *end;

	if (colon == NULL || (size_t)(colon - text) >= sizeof(host) ||
	    isdigit((unsigned char)colon[1]) == 0) {
		return false;
	}
	memcpy(host, text, (size_t)(colon - text));
	port = strtoul(colon + 1, &end, 10);

	*address = (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons((uint16_t)port),
	};
	return *end == '\0' && port <= UINT16_MAX &&
	       inet_pton(AF_INET, host, &address->sin_addr) == 1;
}

static _Noreturn void fail_at(const char *action,
			      const struct sockaddr_in *address)
{
	const char *reason = strerror(errno);

	fail("cannot %s %s:%u: %s", action, inet_ntoa(address->sin_addr),
	     ntohs(address->sin_port), reason);
}

/* As far as we are allowed: a small buffer only shows as loss. */
static void enlarge_receive_buffer(int socket_fd)
{
	const int bytes = RECEIVE_BUFFER_BYTES;

	if (setsockopt(socket_fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes,
		       sizeof(bytes)) != 0) {
		(void)setsockopt(socket_fd, SOL_SOCKET, SO_RCVBUF, &bytes,
				 sizeof(bytes));
	}
}

int udp_open(const struct options *options)
{
	const struct sockaddr *local = (const struct sockaddr *)&options->bind;
	const struct sockaddr *remote = (const struct sockaddr *)&options->to;
	int socket_fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (socket_fd < 0) {
		fail("cannot open a socket: %s", strerror(errno));
	}
	enlarge_receive_buffer(socket_fd);

	if (options->bind.sin_family == AF_INET &&
	    bind(socket_fd, local, sizeof(options->bind)) != 0) {
		fail_at("bind to", &options->bind);
	}
	if (options->to.sin_family == AF_INET &&
	    connect(socket_fd, remote, sizeof(options->to)) != 0) {
		fail_at("send to", &options->to);
	}
	return socket_fd;
}

void udp_announce(int socket_fd)
{
	struct sockaddr_in address = { 0 };
	socklen_t size = sizeof(address);

	if (getsockname(socket_fd, (struct sockaddr *)&address, &size) != 0) {
		fail("cannot read the socket's address: %s", strerror(errno));
	}
	fprintf(stderr, "listening on %s:%u\n", inet_ntoa(address.sin_addr),
		ntohs(address.sin_port));
}

void udp_set_timeout(int socket_fd, uint64_t timeout_ns)
{
	struct timeval timeout = timeval_of(timeout_ns);

	if (setsockopt(socket_fd, SOL_SOCKET, SO_RCVTIMEO, &timeout,
		       sizeof(timeout)) != 0) {
		fail("cannot set a timeout: %s", strerror(errno));
	}
}

ssize_t udp_receive_until(int socket_fd, void *buffer, size_t size,
			  uint64_t deadline_ns)
{
	uint64_t now;

	while (!run_is_over() && (now = now_ns()) < deadline_ns) {
		ssize_t length;

		udp_set_timeout(socket_fd, deadline_ns - now);
		length = recv(socket_fd, buffer, size, 0);
		if (length >= 0) {
			return length;
		}
		udp_check_error("receive");
	}
	return -1;
}

void udp_check_error(const char *action)
{
	switch (errno) {
	case EAGAIN:
	case EINTR:
	case ENOBUFS:
	case ECONNREFUSED:
		return;
	default:
		fail("cannot %s: %s", action, strerror(errno));
	}
}
