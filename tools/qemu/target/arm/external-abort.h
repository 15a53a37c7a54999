/*
 * Routing of synchronous external aborts
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_EXTERNAL_ABORT_H
#define TARGET_ARM_EXTERNAL_ABORT_H

/* QEMU 10.0 ignores SCR_EL3.EA. A machine sets this to have it obeyed. */
extern bool arm_obey_scr_ea;

#endif
