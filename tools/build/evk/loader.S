/* SPDX-License-Identifier: BSD-3-Clause */
/* The least that a boot loader does. QEMU has already loaded the files. */

	ldr	x0, =BOOT_CLOSE
	smc	#0
	ldr	x0, =DTB_ADDRESS
	mov	x1, xzr
	mov	x2, xzr
	mov	x3, xzr
	ldr	x4, =KERNEL_ADDRESS
	br	x4
