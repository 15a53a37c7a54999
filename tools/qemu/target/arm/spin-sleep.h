/*
 * Sleeping in WFE and YIELD
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_SPIN_SLEEP_H
#define TARGET_ARM_SPIN_SLEEP_H

/* A machine sets this to have a vCPU's own thread sleep when it spins. */
extern bool arm_spin_sleeps;

#endif
