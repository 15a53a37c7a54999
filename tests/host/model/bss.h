/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef BSS_H
#define BSS_H

/* What TF-A does before it calls the platform. */
void zero_the_products_bss(void);
/* That part alone, which is quick. */
void zero_the_firewalls_bss(void);

#endif /* BSS_H */
