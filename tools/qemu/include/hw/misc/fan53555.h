/*
 * FAN53555 voltage regulator
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_FAN53555_H
#define HW_MISC_FAN53555_H

#include "hw/qdev-core.h"

/* Input "vsel" picks one of two settings. Output "millivolts" carries it. */
#define TYPE_FAN53555 "fan53555"

/* Both settings. */
void fan53555_set(DeviceState *dev, unsigned millivolts);

#endif
