/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The interface that a trusted service sees. */

#include <cna/manage.h>

#include "system.h"

static void in_a_run(void (*calls)(void))
{
	unsigned int runs = service.runs;

	service.stalled = true;
	service.meanwhile = calls;
	while (service.runs == runs) {
		board_tick();
	}
	service.meanwhile = NULL;
}

static void send_bad_lengths(void)
{
	const size_t lengths[] = { 0, CNA_FRAME_MIN - 1, CNA_FRAME_MAX + 1,
				   0x10000 + 60, SIZE_MAX };
	const struct frame frame = frame_udp(&TRUSTED, &PEER, 2048);

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		assert_int_equal(cna_send(frame.bytes, lengths[i]),
				 CNA_E_LENGTH);
	}
}

TEST(the_service_cannot_send_a_frame_of_a_bad_length)
{
	in_a_run(send_bad_lengths);
	assert_int_equal(nic_transmit(1), 0);
}

static void receive_into_small_buffers(void)
{
	uint8_t small[59];
	uint8_t exact[60];

	assert_int_equal(cna_receive(small, sizeof(small)), CNA_E_LENGTH);
	assert_int_equal(cna_receive(exact, sizeof(exact)), 60);
	assert_int_equal(cna_receive(exact, sizeof(exact)), CNA_E_AGAIN);
}

TEST(a_frame_that_does_not_fit_stays_queued)
{
	arrive_for_service(1);
	in_a_run(receive_into_small_buffers);
}

TEST(one_run_receives_one_batch_and_sends_one)
{
	fill_trusted_queue();
	service.stalled = false;
	service.to_send = 100;
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	assert_int_equal(service.received, BATCH);
	assert_int_equal(service.sent, BATCH);
	settle();
}

TEST(a_new_ip_address_moves_both_filters)
{
	struct party old_address = LINUX;
	struct party new_address = LINUX;

	old_address.ip = TRUSTED.ip;
	new_address.ip = 0x0a000007;
	assert_int_equal(cna_set_ip(new_address.ip), CNA_OK);
	assert_int_equal(cna_get_endpoint().ip, new_address.ip);

	assert_true(arrive(frame_udp(&PEER, &old_address, 60), FOR_LINUX));
	assert_true(arrive(frame_udp(&PEER, &new_address, 60), FOR_SERVICE));
	driver_queue(&eth0, frame_udp(&old_address, &PEER, 60), 1, false);
	driver_queue(&eth0, frame_udp(&new_address, &PEER, 60), 1, true);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(a_shared_ip_address_cannot_be_changed)
{
	board_power_on();
	board_use_addresses(&SHARED);
	boot_system();
	assert_int_equal(cna_set_ip(0x0a000007), CNA_E_DENIED);
	assert_int_equal(cna_get_endpoint().ip, LINUX.ip);
	assert_true(cna_get_endpoint().shared);
}

static void assert_sent_as_peer(bool is_dropped)
{
	driver_queue(&eth0, frame_udp(&PEER, &EVERYONE, 60), 1, is_dropped);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
}

TEST(frames_from_a_peer_are_dropped_and_counted_once_it_is_named)
{
	struct cna_peer_table table = { .peers[0].ip = PEER.ip };
	struct cna_status status;

	assert_int_equal(cna_set_peers(&table), CNA_E_INVALID);
	assert_sent_as_peer(false);
	table.version = CNA_PEERS_VERSION;
	assert_int_equal(cna_set_peers(&table), CNA_OK);
	assert_sent_as_peer(true);
	assert_int_equal(cna_get_status(&status), CNA_OK);
	assert_int_equal(status.counters[CNA_COUNT_TX_PEER], 1);
}

TEST(a_service_on_shared_addresses_has_no_peers)
{
	const struct cna_peer_table table = { .version = CNA_PEERS_VERSION,
					      .peers[0].ip = PEER.ip };

	board_power_on();
	board_use_addresses(&SHARED);
	boot_system();
	assert_int_equal(cna_set_peers(&table), CNA_E_DENIED);
	assert_sent_as_peer(false);
}

TEST(the_status_says_when_linux_has_powered_off)
{
	struct cna_status status;

	assert_int_equal(cna_get_status(&status), CNA_OK);
	assert_int_equal(status.linux_off, 0);
	cna_note_linux_off();
	assert_int_equal(cna_get_status(&status), CNA_OK);
	assert_int_equal(status.linux_off, 1);
}
