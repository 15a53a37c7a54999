/* SPDX-License-Identifier: BSD-3-Clause */
/*
 * A BL33 for the emulated EVK. It enters EL3 in ways that a kernel at EL1
 * cannot, and prints a line of "what value" for each outcome.
 */

#define UART2_TX	0x30890040
#define PSCI_CPU_ON	0xc4000003
#define PSCI_AFFINITY	0xc4000004
#define AARCH32_SVC	0x1d3
#define ICC_IAR0_EL1	S3_0_C12_C8_0
#define MRC_ICC_IAR0	0xee1c0f18

	.macro	print name, value
	mov	x1, \value
	adr	x0, .Lname\@
	bl	print_line
	b	.Lnext\@
.Lname\@:
	.asciz	"\name "
	.balign	4
.Lnext\@:
	.endm

	.macro	psci name, function, core
	ldr	x0, =\function
	mov	x1, #\core
	.if	\function == PSCI_CPU_ON
	adr	x2, vectors
	.else
	mov	x2, xzr
	.endif
	smc	#0
	print	\name, x0
	.endm

	/* The vectors leave x20 to x22 and continue at x19. */
	.macro	print_exception name, instruction
	print	\name\()_vector, x20
	print	\name\()_syndrome, x21
	adr	x0, \instruction
	sub	x22, x22, x0
	print	\name\()_distance, x22
	.endm

	adr	x0, vectors
	msr	vbar_el2, x0
	isb

	psci	state_of_core_0, PSCI_AFFINITY, 0
	psci	state_of_core_4, PSCI_AFFINITY, 4
	psci	state_of_cluster_1, PSCI_AFFINITY, 0x100
	psci	start_core_4, PSCI_CPU_ON, 4

	adr	x19, 1f
trap64:	mrs	x0, ICC_IAR0_EL1
1:	print_exception aarch64, trap64

	adr	x19, 1f
	msr	hcr_el2, xzr
	mov	x0, #AARCH32_SVC
	msr	spsr_el2, x0
	adr	x0, trap32
	msr	elr_el2, x0
	eret
trap32:	.word	MRC_ICC_IAR0
1:	print_exception aarch32, trap32

	print	end, xzr
	b	.

/* The string at x0, then x1 in binary. */
print_line:
	ldr	x2, =UART2_TX
1:	ldrb	w3, [x0], #1
	cbz	w3, 2f
	str	w3, [x2]
	b	1b
2:	mov	x0, #64
3:	ror	x1, x1, #63
	mov	w3, #'0'
	bfxil	w3, w1, #0, #1
	str	w3, [x2]
	subs	x0, x0, #1
	b.ne	3b
	mov	w3, #'\n'
	str	w3, [x2]
	ret

	.balign	0x800
vectors:
	.rept	16
1:	mov	x20, #(1b - vectors)
	mrs	x21, esr_el2
	mrs	x22, elr_el2
	br	x19
	.balign	0x80
	.endr
