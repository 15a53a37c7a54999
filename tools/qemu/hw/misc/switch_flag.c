/*
 * A boolean property that qom-set can change at any time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/switch_flag.h"
#include "qapi/visitor.h"

static void visit_flag(Object *obj, Visitor *v, const char *name, void *flag,
                       Error **errp)
{
    visit_type_bool(v, name, flag, errp);
}

void switch_flag_add(Object *obj, const char *name, bool *flag, bool at_first)
{
    *flag = at_first;
    object_property_add(obj, name, "bool", visit_flag, visit_flag, NULL, flag);
}
