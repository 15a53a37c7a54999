/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * In BL31's place: counts its starts in SNVS, prints "BL31" and the count, and
 * sleeps. At its first start it also enables WDOG1.
 */

#define UART1_TX    0x30860040
#define WDOG1	    0x30280000
#define SNVS_STARTS 0x3037009c
#define WCR_ENABLE  4

	ldr	x0, =SNVS_STARTS
	ldr	w1, [x0]
	add	w1, w1, #1
	str	w1, [x0]

	ldr	x0, =UART1_TX
	adr	x3, text
1:	ldrb	w4, [x3], #1
	cbz	w4, 2f
	str	w4, [x0]
	b	1b
2:	add	w4, w1, #'0'
	str	w4, [x0]

	cmp	w1, #1
	b.ne	3f
	ldr	x0, =WDOG1
	ldrh	w1, [x0]
	orr	w1, w1, #WCR_ENABLE
	strh	w1, [x0]
3:	wfi
	b	3b

text:	.asciz	"BL31 "
