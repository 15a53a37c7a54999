/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * Core 1 makes one ACCESS, with x0 = TARGET, and notes how it ended. Core 0
 * runs on, and opens ENET's gate when the test says so.
 */

#define SRC	  0x30390000
#define ENET_GATE 0x303840a0
#define COMPLETED 1
#define ABORTED	  2

	ldr	x9, =MAILBOX
	stp	xzr, xzr, [x9]
	ldr	x0, =SRC
	adr	x1, second_core
	lsr	w2, w1, #24
	ubfx	w3, w1, #2, #22
	str	w2, [x0, #0x7c]
	str	w3, [x0, #0x80]
	mov	w1, #3
	str	w1, [x0, #0x08]
1:	wfe
	ldr	w1, [x9, #8]
	cbz	w1, 1b
	ldr	x0, =ENET_GATE
	str	w1, [x0]
idle:	wfi
	b	idle

second_core:
	adr	x0, vectors
	msr	vbar_el3, x0
	ldr	x9, =MAILBOX
	ldr	x0, =TARGET
	mov	w2, #COMPLETED
	ACCESS
report:	str	w1, [x9, #4]
	dmb	sy
	str	w2, [x9]
	b	idle
	.ltorg

	.balign	0x800
vectors:
	.skip	0x200
	mov	w2, #ABORTED
	b	report
