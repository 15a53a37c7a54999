/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Variables that outlast a restart of the service, though not a reset. */

#ifndef CNA_LASTING_H
#define CNA_LASTING_H

#define CNA_LASTING_VERSION 1U

/*
 * For a static variable with no initializer. It starts as zeros. A life that
 * failed may have left anything in it, so check it before you trust it.
 */
#define CNA_LASTING __attribute__((section("cna_lasting")))

#endif /* CNA_LASTING_H */
