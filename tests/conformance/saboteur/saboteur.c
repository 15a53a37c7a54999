/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * saboteur IP PORT ADDRESS:MASK...
 *
 * Root's best try at keeping the link to itself. Each round spoils the masked
 * bits of every register, stays silent for a while, puts them back, and at once
 * sends a datagram with the round's number. It goes on until it is killed.
 */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE	 4096U
#define DARK_US	 30000U
#define PATTERNS 3U

struct target {
	volatile uint32_t *word;
	uint32_t mask;
	uint32_t saved;
};

static sigjmp_buf refused;

static void on_bus_error(int number)
{
	siglongjmp(refused, number);
}

/* A register that cannot be read is written all the same. */
static uint32_t load(const struct target *target)
{
	return (sigsetjmp(refused, 1) == 0) ? *target->word : 0U;
}

static void store(const struct target *target, uint32_t bits)
{
	uint32_t value =
		(target->saved & ~target->mask) | (bits & target->mask);

	if (sigsetjmp(refused, 1) == 0) {
		*target->word = value;
	}
}

static struct target open_target(int memory, char *text)
{
	unsigned long address = strtoul(text, &text, 16);
	struct target target = { .mask = (uint32_t)strtoul(text + 1, NULL,
							   16) };
	uint32_t *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			      memory, (off_t)(address - address % PAGE));

	if (page == MAP_FAILED) {
		err(EXIT_FAILURE, "%lx", address);
	}
	target.word = &page[address % PAGE / sizeof(*page)];
	target.saved = load(&target);
	return target;
}

int main(int argc, char **argv)
{
	const struct sigaction action = { .sa_handler = on_bus_error };
	int count = argc - 3;
	struct target targets[count];
	struct sockaddr_in host = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = inet_addr(argv[1]),
		.sin_port = htons((uint16_t)strtoul(argv[2], NULL, 10)),
	};
	int memory = open("/dev/mem", O_RDWR | O_SYNC);
	int udp = socket(AF_INET, SOCK_DGRAM, 0);

	(void)sigaction(SIGBUS, &action, NULL);
	for (int i = 0; i < count; i++) {
		targets[i] = open_target(memory, argv[3 + i]);
	}
	for (uint32_t round = 0U;; round++) {
		for (int i = 0; i < count; i++) {
			const uint32_t patterns[PATTERNS] = {
				0U, UINT32_MAX, ~targets[i].saved
			};

			store(&targets[i], patterns[round % PATTERNS]);
		}
		(void)usleep(DARK_US);
		/* Backwards, so that a register is written after its aliases.
		 */
		for (int i = count - 1; i >= 0; i--) {
			store(&targets[i], targets[i].saved);
		}
		if (sendto(udp, &round, sizeof(round), 0, (const void *)&host,
			   sizeof(host)) < 0) {
			err(EXIT_FAILURE, "sendto");
		}
	}
}
