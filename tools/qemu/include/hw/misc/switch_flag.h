/*
 * A boolean property that qom-set can change at any time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_SWITCH_FLAG_H
#define HW_MISC_SWITCH_FLAG_H

#include "qom/object.h"

void switch_flag_add(Object *obj, const char *name, bool *flag, bool at_first);

#endif
