/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "peer.h"
#include "referee.h"

struct peer peer;

static void capture(const struct frame *frame)
{
	peer.count++;
	peer.last = *frame;
}

void boot_with_echo(const struct party *trusted)
{
	board_power_on();
	board_use_addresses(trusted);
	referee_dismiss();
	nic.on_transmit = capture;
	assert_true(board_boot(1));
	board_run(SECOND_US / 2);
	peer.count = 0;
}

void before_each_test(void)
{
	boot_with_echo(&TRUSTED);
}

void send_to_board(struct frame frame)
{
	assert_true(nic_receive(&frame));
}

unsigned int ask(struct frame request)
{
	unsigned int before = peer.count;

	send_to_board(request);
	board_run(2 * SLOWEST_US);
	return peer.count - before;
}

void assert_answer(struct frame request, struct frame expected)
{
	assert_int_equal(ask(request), 1);
	assert_int_equal(peer.last.length, expected.length);
	assert_memory_equal(peer.last.bytes, expected.bytes, expected.length);
}

struct frame echo_of(struct frame request, const struct party *from)
{
	struct frame answer = frame_udp(from, &PEER, request.length);

	memcpy(&answer.bytes[AT_UDP_CHECKSUM], &request.bytes[AT_UDP_CHECKSUM],
	       request.length - AT_UDP_CHECKSUM);
	return answer;
}
