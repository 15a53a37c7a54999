/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Memory that outlasts a restart of the service, though not a reset. */

#ifndef CNA_KEPT_H
#define CNA_KEPT_H

#define CNA_KEPT_VERSION 1U
#define CNA_KEPT_SIZE	 2048U

/* It starts as zeros. A life that failed may have left anything in it. */
void *cna_kept_memory(void);

#endif /* CNA_KEPT_H */
