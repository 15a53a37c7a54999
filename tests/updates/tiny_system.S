/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An arm64 Image of a few sectors, in Linux's place. It prints the text that
 * is appended to it, and then does what CONDUCT names.
 */

#define UART1_TXD	  0x30860040
#define GPIO1_DATA	  0x30200000
#define PHY_RESET	  (1 << 9)
#define SNVS_GATE	  0x30384470
#define COUNTER_GATE	  0x30384390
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

/*
 * The monitor opens SNVS's gate to store a request. Every core watches for
 * that, closes the gate again, and then resets the board or stops its time.
 */
outruns:
stalls:
	ldr	x1, =SNVS_GATE
	str	wzr, [x1]
	mov	x19, #CORES - 1
1:	ldr	x0, =PSCI_CPU_ON
	mov	x1, x19
	adr	x2, watch
	smc	#0
	subs	x19, x19, #1
	b.ne	1b
watch:
	ldr	x1, =SNVS_GATE
1:	ldr	w0, [x1]
	yield
	cbz	w0, 1b
	str	wzr, [x1]
	.ifc	CONDUCT, outruns
	b	reboots
	.endif
	ldr	x1, =COUNTER_GATE
	str	wzr, [x1]
	b	idles

	.ltorg
text:
