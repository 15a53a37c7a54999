/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The input is what a peer sends. However it and the answers are split, the
 * answers and their effects are the same. No peer can cause a 5xx, put a
 * control character in an answer, or change anything with a refused request.
 * Only an upload that times out keeps what it has sent.
 */

#include <string.h>

#include "fake_device.h"
#include "oracle.h"

#define TRANSCRIPT_SIZE (4U << 20)

struct outcome {
	struct fake_device device;
	struct cna_update_status update;
	uint32_t upload_crc32;
	enum api_state state;
	bool reset;
	size_t length;
	uint8_t transcript[TRANSCRIPT_SIZE];
};

/* With a seed of 0, nothing is split. */
static size_t piece_of(size_t most, uint32_t *seed)
{
	size_t size;

	if (*seed == 0U) {
		return most;
	}
	*seed = (*seed * 1664525U + 1013904223U) | 1U;
	size = 1U + (*seed >> (((*seed & 0x300U) == 0U) ? 23 : 30));
	return (size < most) ? size : most;
}

static bool starts_with(const uint8_t *bytes, const char *word)
{
	return memcmp(bytes, word, strlen(word)) == 0;
}

static uint64_t commands_obeyed(void)
{
	return device.changes + fake_update.commands;
}

static void check_upload(const uint8_t *answer)
{
	if (starts_with(answer, "HTTP/1.1 100 ")) {
		return;
	}
	REQUIRE((fake_update.upload_changes == 0U) ||
		starts_with(answer, "HTTP/1.1 20") ||
		starts_with(answer, "HTTP/1.1 408 "));
	fake_update.upload_changes = 0U;
}

static void check_answer(const uint8_t *bytes, size_t length, bool changed)
{
	bool succeeded = starts_with(bytes, "HTTP/1.1 20");

	REQUIRE(succeeded || starts_with(bytes, "HTTP/1.1 100 ") ||
		starts_with(bytes, "HTTP/1.1 4"));
	REQUIRE(succeeded || !changed);
	REQUIRE(bytes[length - 1U] == '\n');
	for (size_t i = 0U; i < length; i++) {
		REQUIRE(((bytes[i] >= ' ') && (bytes[i] <= '~')) ||
			(bytes[i] == '\r') || (bytes[i] == '\n'));
	}
}

static void take_answers(struct api_connection *connection, uint32_t *seed,
			 uint64_t changes, struct outcome *outcome)
{
	const uint8_t *bytes;
	uint64_t before = changes;

	for (size_t left; (left = api_output(connection, &bytes)) > 0U;) {
		check_answer(bytes, left, commands_obeyed() != before);
		check_upload(bytes);
		before = commands_obeyed();
		while (left > 0U) {
			size_t size = piece_of(left, seed);

			REQUIRE(api_output(connection, &bytes) == left);
			REQUIRE(outcome->length + size <= TRANSCRIPT_SIZE);
			memcpy(&outcome->transcript[outcome->length], bytes,
			       size);
			outcome->length += size;
			left -= size;
			api_sent(connection, size);
		}
	}
	REQUIRE(commands_obeyed() == before);
}

/* HTTP ignores empty lines before a request, so their number picks the state.
 */
static void boot_for(const uint8_t *data, size_t size)
{
	size_t lines = 0U;

	while ((lines < size) && (data[lines] == '\n')) {
		lines++;
	}
	fake_device_boot();
	fake_update_start((CNA_UPDATE_HOLD + lines) %
			  (CNA_UPDATE_RESETTING + 1U));
	if (fake_update.status.state == CNA_UPDATE_TRIAL) {
		fake_update.status.report.running_slot = 0U;
		fake_update.status.report.flags = CNA_REPORT_FIRMWARE;
		fake_update.lease_us = 1U;
	}
	device.firmware.flags = CNA_FIRMWARE_UPDATES;
	device.firmware.sha256[0] = 0x10U;
	device.transport.firmware = &device.firmware;
}

static void converse(const uint8_t *data, size_t size, uint32_t seed,
		     struct outcome *outcome)
{
	static struct api_connection connection;

	boot_for(data, size);
	fake_device_open(&connection);
	outcome->length = 0U;
	for (size_t done = 0U;
	     (done < size) && (api_state(&connection) != API_FINISHED);) {
		uint64_t changes = commands_obeyed();
		uint8_t *into;
		size_t room = api_input(&connection, &into);
		size_t length = piece_of(
			(room < size - done) ? room : (size - done), &seed);

		REQUIRE(length > 0U);
		memcpy(into, &data[done], length);
		done += length;
		api_received(&connection, length);
		take_answers(&connection, &seed, changes, outcome);
	}
	outcome->state = api_state(&connection);
	outcome->reset = api_wants_reset(&connection);
	REQUIRE(!outcome->reset || (outcome->state == API_FINISHED));

	/* A stored request resets the board, so its answer is the last. */
	REQUIRE(outcome->reset || (fake_update.commands == 0U) ||
		(fake_update.status.state != CNA_UPDATE_RESETTING));

	api_time_out(&connection);
	take_answers(&connection, &seed, commands_obeyed(), outcome);
	REQUIRE(api_state(&connection) == API_FINISHED);
	outcome->device = device;
	outcome->update = fake_update.status;
	outcome->upload_crc32 = fake_update_crc32();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct outcome whole;
	static struct outcome split;
	uint32_t seed = 0U;

	for (size_t i = 0U; i < size; i++) {
		seed = seed * 31U + data[i];
	}
	converse(data, size, 0U, &whole);
	converse(data, size, seed | 1U, &split);

	REQUIRE(whole.length == split.length);
	REQUIRE(memcmp(whole.transcript, split.transcript, whole.length) == 0);
	REQUIRE((whole.state == split.state) && (whole.reset == split.reset));
	REQUIRE(memcmp(&whole.device.status, &split.device.status,
		       sizeof(device.status)) == 0);
	REQUIRE(memcmp(&whole.device.policy, &split.device.policy,
		       sizeof(device.policy)) == 0);
	REQUIRE(memcmp(&whole.update, &split.update, sizeof(whole.update)) ==
		0);
	REQUIRE(whole.upload_crc32 == split.upload_crc32);
	return 0;
}
