/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Stands in for the monitor, so that the agent runs as a process. One socket
 * is the lab's wire, and the other takes the commands of transport_rig.py. Each
 * life of the agent is a new program in the same process. The clock all but
 * stands still unless a command moves it.
 */

#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cna/manage.h>

#include "machine.h"

#define BATCH	       32U
#define CALL_US	       5U
#define TICK_US	       10000U
#define MESSAGE_GAP_US 1000U
#define LINK_MBPS      1000U
#define WIRE_MIN       60U

enum operation {
	PASS_TIME,
	JUMP_CLOCK,
	FLAP_LINK,
	GIVE_SECRETS,
	STALL_SENDING,
	START_UPDATES,
	CHECK_UPLOAD,
	SEND_MESSAGE,
	TAKE_MESSAGE,
	RESTART, /* the value is the counter of the reason */
	RESET,
	PROBE
};

struct command {
	uint64_t operation;
	uint64_t value;
	struct cna_secrets secrets;
	struct mailbox message;
};

static struct {
	uint32_t ip;
	uint32_t resets;
	uint32_t upload_crc32;
	struct cna_peer_table peers;
	uint64_t now_us;
	uint64_t wanted_us; /* by the last run */
	uint32_t quarantine;
	uint32_t rules_lost;
	uint32_t rule_count;
	uint32_t update_state;
	uint32_t update_request;
	uint32_t refused; /* the message */
	struct mailbox message;
} report;

/* The linker's names for the ends of CNA_LASTING's section, if there is one. */
extern uint8_t __start_cna_lasting[] __attribute__((weak));
extern uint8_t __stop_cna_lasting[] __attribute__((weak));

_Alignas(8) uint8_t cna_manifest[CNA_MANIFEST_SIZE];
struct machine *machine;

static struct monitor *monitor;
static char **arguments;
static int wire;
static int control;
static uint32_t received;
static uint32_t sent;
static bool stalled;
static bool has_secrets;
static struct cna_secrets given_secrets;

static bool is_readable(int socket)
{
	struct pollfd wanted = { .fd = socket, .events = POLLIN };

	return poll(&wanted, 1U, 0) == 1;
}

static void read_all(int socket, void *bytes, size_t size)
{
	if (recv(socket, bytes, size, MSG_WAITALL) != (ssize_t)size) {
		exit(EXIT_SUCCESS);
	}
}

int cna_receive(void *frame, size_t capacity)
{
	uint32_t length;

	if ((received == BATCH) || !is_readable(wire)) {
		return CNA_E_AGAIN;
	}
	read_all(wire, &length, sizeof(length));
	length = ntohl(length);
	if (length > capacity) {
		abort();
	}
	read_all(wire, frame, length);
	received++;
	return (int)length;
}

int cna_send(const void *frame, size_t length)
{
	static const uint8_t padding[WIRE_MIN];
	size_t padded = (length < WIRE_MIN) ? WIRE_MIN : length;
	uint32_t prefix = htonl((uint32_t)padded);
	const struct iovec parts[] = { { &prefix, sizeof(prefix) },
				       { (void *)frame, length },
				       { (void *)padding, padded - length } };

	if ((length < CNA_FRAME_MIN) || (length > CNA_FRAME_MAX)) {
		abort();
	}
	if ((sent == BATCH) || stalled) {
		return CNA_E_AGAIN;
	}
	if (writev(wire, parts, 3) < 0) {
		exit(EXIT_SUCCESS);
	}
	sent++;
	return CNA_OK;
}

uint64_t cna_now_us(void)
{
	monitor->now_us += CALL_US;
	return monitor->now_us;
}

struct cna_endpoint cna_get_endpoint(void)
{
	struct cna_endpoint endpoint = {
		.port = (uint16_t)cna_manifest_number("trusted.echo_port"),
		.ip = monitor->ip,
	};

	(void)memcpy(endpoint.mac, machine->chip.mac, sizeof(endpoint.mac));
	return endpoint;
}

int cna_set_ip(uint32_t ip)
{
	monitor->ip = ip;
	return CNA_OK;
}

int cna_set_peers(const struct cna_peer_table *table)
{
	if (table->version != CNA_PEERS_VERSION) {
		abort();
	}
	monitor->peers = *table;
	return CNA_OK;
}

void *cna_kept_memory(void)
{
	return machine->kept;
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	if (!has_secrets) {
		return CNA_E_AGAIN;
	}
	*secrets = given_secrets;
	return CNA_OK;
}

void cna_reset_board(void)
{
	monitor->resets++;
}

bool fake_call_fails(void)
{
	return false;
}

static void run_until_idle(void)
{
	do {
		received = 0U;
		sent = 0U;
		policy_tick();
		report.wanted_us = cna_service_run();
	} while ((report.wanted_us == CNA_RUN_SOON) || is_readable(wire));
}

static size_t lasting_size(void)
{
	size_t size =
		(uintptr_t)__stop_cna_lasting - (uintptr_t)__start_cna_lasting;

	if (size > LASTING_MAX) {
		abort();
	}
	return size;
}

static void begin_life(void)
{
	bool is_boot = monitor->now_us == 0U;

	(void)memcpy(cna_manifest, machine->manifest, sizeof(cna_manifest));
	if (is_boot) {
		monitor->now_us = 1U;
		monitor->ip = cna_manifest_number("trusted.ip");
		monitor->status.link_mbps = LINK_MBPS;
		monitor->status.linux_moved_us = CNA_NEVER;
	} else if (lasting_size() != 0U) {
		(void)memcpy(__start_cna_lasting, machine->lasting,
			     lasting_size());
	}
	fake_update = monitor->update;
	policy_begin(is_boot);
}

/* The next life starts with the next command, which finds no agent at work. */
static void end_life(const struct command *command)
{
	policy_end();
	monitor->update = fake_update;
	if (command->operation == RESET) {
		machine->chip.rtc_at_boot_us += monitor->now_us;
		(void)memset(monitor, 0, sizeof(*monitor));
		(void)memset(machine->kept, 0, sizeof(machine->kept));
	} else {
		monitor->status.counters[command->value]++;
		monitor->status.counters[CNA_COUNT_SERVICE_RESTARTS]++;
	}
	if (lasting_size() != 0U) {
		(void)memcpy(machine->lasting, __start_cna_lasting,
			     lasting_size());
	}
	(void)send(control, &report, sizeof(report), 0);
	(void)recv(control, &report, 1U, MSG_PEEK);
	(void)execv(arguments[0], arguments);
	abort();
}

/* The message may be the boot loader's report. */
static void start_updates(enum cna_update_state state,
			  const struct mailbox *message)
{
	struct cna_update_status *status = &fake_update.status;

	fake_update_start(state);
	if (message->length == sizeof(status->report)) {
		(void)memcpy(&status->report, message->data, message->length);
	}
	if (state == CNA_UPDATE_HOLD) {
		status->hold_reason = CNA_HOLD_REQUESTED;
	}
	if ((state == CNA_UPDATE_HOLD) || (state == CNA_UPDATE_INSTALLING) ||
	    (state == CNA_UPDATE_INSTALLED)) {
		(void)cna_set_quarantine(CNA_NEVER);
	}
}

static void obey(const struct command *command)
{
	switch (command->operation) {
	case PASS_TIME:
		for (uint64_t end_us = monitor->now_us + command->value;
		     monitor->now_us < end_us; monitor->now_us += TICK_US) {
			run_until_idle();
		}
		break;
	case JUMP_CLOCK:
		monitor->now_us = command->value;
		break;
	case FLAP_LINK:
		monitor->status.link_ups++;
		break;
	case GIVE_SECRETS:
		given_secrets = command->secrets;
		has_secrets = true;
		break;
	case STALL_SENDING:
		stalled = command->value != 0U;
		break;
	case START_UPDATES:
		start_updates(command->value, &command->message);
		break;
	case CHECK_UPLOAD:
		report.upload_crc32 = fake_update_crc32();
		break;
	case SEND_MESSAGE:
		monitor->now_us += MESSAGE_GAP_US;
		report.refused = monitor->to_service.length != 0U;
		if (!report.refused) {
			monitor->to_service = command->message;
		}
		break;
	case TAKE_MESSAGE:
		report.message = monitor->to_linux;
		monitor->to_linux.length = 0U;
		break;
	case PROBE:
		probe(&command->message, &report.message);
		break;
	default:
		end_life(command);
	}
}

static void send_report(void)
{
	struct cna_status status;

	(void)cna_get_status(&status);
	report.ip = monitor->ip;
	report.resets = monitor->resets;
	report.peers = monitor->peers;
	report.now_us = monitor->now_us;
	report.quarantine = status.quarantine;
	report.rules_lost = status.rules_lost;
	report.rule_count = status.rule_count;
	report.update_state = fake_update.status.state;
	report.update_request = fake_update.request;
	(void)send(control, &report, sizeof(report), 0);
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		return EXIT_FAILURE;
	}
	arguments = argv;
	wire = (int)strtol(argv[1], NULL, 10);
	control = (int)strtol(argv[2], NULL, 10);
	machine = mmap(NULL, sizeof(*machine), PROT_READ | PROT_WRITE,
		       MAP_SHARED, (int)strtol(argv[3], NULL, 10), 0);
	monitor = &machine->monitor;
	begin_life();
	for (;;) {
		struct pollfd both[] = { { .fd = wire, .events = POLLIN },
					 { .fd = control, .events = POLLIN } };
		struct command command;

		(void)poll(both, 2U, -1);
		if (is_readable(control)) {
			read_all(control, &command, sizeof(command));
			obey(&command);
			run_until_idle();
			send_report();
		} else {
			run_until_idle();
		}
	}
}
