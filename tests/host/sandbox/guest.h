/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The sandbox's port. In place of S-EL0 there is a guest that takes frames,
 * spends time, makes calls and faults, as a test tells it to.
 */

#ifndef GUEST_H
#define GUEST_H

#include <cna/sandbox_abi.h>
#include <cna/sandbox_port.h>

#define READ_ONLY_SIZE 0x3000U
#define RAM_SIZE_GUEST 0x40000U

#define SECRET_BYTE 0x5e
#define CANARY	    0xca11a2b1ca11a2LL

extern struct guest {
	uint64_t work_us;	 /* in each run, after its frames; or NEVER */
	uint64_t call_every_us;	 /* of that work, it takes the lock; or 0 */
	void (*meanwhile)(void); /* after each stretch of work */
	unsigned int faults_to_come;
	unsigned int disturbances_to_come;
	bool stalled;	      /* it runs, but takes no frame */
	bool echoes;	      /* and takes no frame while an answer waits */
	bool polls_the_clock; /* for ever, in no time */
	bool timer_stopped;
	bool has_secrets;
	bool unrefereed;
	uint64_t x2; /* of each call */

	unsigned int lives;
	unsigned int slices;
	unsigned int received;
	unsigned int board_resets;
	uint32_t note;
	uint64_t used_us;
	uint64_t slice_ended_us;
} guest;

extern uint8_t guest_image[READ_ONLY_SIZE];
extern uint8_t guest_ram[RAM_SIZE_GUEST];

void guest_reset(void);
/* For a test in which frames are dropped or echoed, or G3 is given up. */
void guest_dismiss_referee(void);
/* Lets time pass until the guest has made this call, and gives the result. */
int64_t guest_call(uint64_t number, uint64_t x0, uint64_t x1);

#endif /* GUEST_H */
