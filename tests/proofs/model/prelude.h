/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Read before each source of the core when it runs against the model. */

#ifndef PRELUDE_H
#define PRELUDE_H

#include <cna/enet.h>
#include <cna/port.h>
#include <cna/smc.h>

/* sizes.c shows that the real sizes stand in the same relations. */
#ifndef CNA_BATCH
#define CNA_BATCH 2U
#endif
#define CNA_RX_SLOTS	   4U
#define CNA_TX_SLOTS	   4U
#define CNA_BACKLOG_SLOTS  2U
#define CNA_TX_WINDOW	   3U
#define CNA_FRAMES_PER_RUN 4U

#undef CNA_CHAIN_MAX
#define CNA_CHAIN_MAX 2U

/*
 * Descriptors have contents in the model, and frames have none. Choosing by
 * type spares CBMC a possible write to every byte of every frame buffer.
 */
struct cna_linux_desc;

bool linux_write_desc(struct cna_linux_ptr to,
		      const struct cna_linux_desc *from, size_t size);
bool linux_write_frame(struct cna_linux_ptr to, const void *from, size_t size);

/* clang-format off */
#define cna_port_linux_write(to, from, size)				\
	_Generic((from), struct cna_linux_desc *: linux_write_desc,	\
		 default: linux_write_frame)(to, from, size)
/* clang-format on */

#endif /* PRELUDE_H */
