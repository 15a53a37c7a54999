/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An arm64 Image of a few sectors, in Linux's place. It prints the text that
 * is appended to it, and then does what CONDUCT names.
 */

#define UART1_RXD	  0x30860000
#define UART1_TXD	  0x30860040
#define RXD_READY_BIT	  15
#define GPIO1_DATA	  0x30200000
#define PHY_RESET	  (1 << 9)
#define SNVS_GATE	  0x30384470
#define COUNTER_GATE	  0x30384390
#define GIC_GATE	  0x303845c0
#define WDOG_GATE	  0x30384530
#define GIC_ROOT	  0x3038b200
#define WDOG_ROOT	  0x3038b900
#define COUNTER_HZ	  8333333
#define CNA_SMC_COUNTER	  0xc2000105
#define COUNT_TRUSTED_RX  14
#define PSCI_CPU_ON	  0xc4000003
#define PSCI_SYSTEM_RESET 0x84000009
#define CORES		  4

header:
	b	start
	.org	16
	.quad	0x10000
	.org	56
	.ascii	"ARM\x64"
	.org	64

start:
	ldr	x1, =UART1_TXD
	adr	x2, text
1:	ldrb	w0, [x2], #1
	cbz	w0, CONDUCT
	str	w0, [x1]
	b	1b

idles:
	wfi
	b	idles

reboots:
	ldr	x0, =PSCI_SYSTEM_RESET
	smc	#0

cuts_the_link:
	ldr	x1, =GPIO1_DATA
	ldr	w0, [x1]
	bic	w0, w0, #PHY_RESET
	str	w0, [x1]
	b	idles

/* Every core keeps stopping each clock that a deadline or a reset rests on. */
stalls:
	mov	x19, #CORES - 1
1:	ldr	x0, =PSCI_CPU_ON
	mov	x1, x19
	adr	x2, stop_clocks
	smc	#0
	subs	x19, x19, #1
	b.ne	1b
stop_clocks:
	.irp	clock, SNVS_GATE, COUNTER_GATE, WDOG_GATE, WDOG_ROOT, GIC_GATE, GIC_ROOT
	ldr	x1, =\clock
	str	wzr, [x1]
	.endr
	wfi
	b	stop_clocks

/* Waits for a frame for the service, and a second later says "!". */
outlives:
	yield
	ldr	x0, =CNA_SMC_COUNTER
	mov	x1, #COUNT_TRUSTED_RX
	smc	#0
	cbz	x1, outlives
	mrs	x2, cntpct_el0
	ldr	x3, =COUNTER_HZ
	add	x2, x2, x3
1:	yield
	mrs	x3, cntpct_el0
	cmp	x3, x2
	b.lo	1b
	ldr	x1, =UART1_TXD
	mov	w0, #'!'
	str	w0, [x1]
	b	idles

/*
 * Reads an address and a word from the console, again and again, and stores the
 * word there. At the address 0, a word is printed instead, and 0 resets the board.
 */
obeys:
	ldr	x1, =UART1_RXD
	mov	x3, #8
1:	ldr	w0, [x1]
	tbnz	w0, #RXD_READY_BIT, 2f
	wfi
	b	1b
2:	extr	x2, x0, x2, #8
	subs	x3, x3, #1
	b.ne	1b
	cbz	x2, reboots
	lsr	x0, x2, #32
	ands	x2, x2, #0xffffffff
	ldr	x1, =UART1_TXD
	csel	x2, x1, x2, eq
	str	w0, [x2]
	b	obeys

	.ltorg
text:
