/* SPDX-License-Identifier: BSD-3-Clause */

#include <errno.h>
#include <stdlib.h>

#include "batch.h"
#include "fail.h"
#include "udp.h"

struct batch *batch_new(unsigned int count, size_t buffer_size)
{
	struct batch *batch =
		fail_if_null(calloc(1, sizeof(*batch) + count * buffer_size));

	batch->buffer_size = buffer_size;
	for (unsigned int i = 0U; i < count; i++) {
		batch->vectors[i].iov_base = batch_payload(batch, i);
		batch->vectors[i].iov_len = buffer_size;
		batch->messages[i].msg_hdr.msg_iov = &batch->vectors[i];
		batch->messages[i].msg_hdr.msg_iovlen = 1;
	}
	return batch;
}

uint8_t *batch_payload(struct batch *batch, unsigned int index)
{
	return &batch->buffers[index * batch->buffer_size];
}

int batch_receive(struct batch *batch, int socket_fd, unsigned int count)
{
	int received;

	for (unsigned int i = 0U; i < count; i++) {
		struct msghdr *header = &batch->messages[i].msg_hdr;

		header->msg_name = &batch->peers[i];
		header->msg_namelen = sizeof(batch->peers[i]);
		batch->vectors[i].iov_len = batch->buffer_size;
	}

	received = recvmmsg(socket_fd, batch->messages, count, MSG_WAITFORONE,
			    NULL);
	if (received < 0) {
		udp_check_error("receive");
		return errno == EAGAIN ? -1 : 0;
	}

	for (int i = 0; i < received; i++) {
		batch->vectors[i].iov_len = batch->messages[i].msg_len;
	}
	return received;
}
