/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * ENET, from NXP's MIMX8MQ6_cm4.h and Linux 5.10's fec.h. The model does not
 * use the core's own header, so that a mistake there shows.
 */

#ifndef REGISTERS_H
#define REGISTERS_H

#include <stdint.h>

enum {
	EIR = 0x004,
	EIMR = 0x008,
	RDAR0 = 0x010,
	TDAR0 = 0x014,
	ECR = 0x024,
	MMFR = 0x040,
	MSCR = 0x044,
	MIBC = 0x064,
	RCR = 0x084,
	TCR = 0x0c4,
	PALR = 0x0e4,
	PAUR = 0x0e8,
	OPD = 0x0ec,
	TXIC0 = 0x0f0,
	TXIC1 = 0x0f4,
	TXIC2 = 0x0f8,
	RXIC0 = 0x100,
	RXIC1 = 0x104,
	RXIC2 = 0x108,
	IAUR = 0x118,
	IALR = 0x11c,
	GAUR = 0x120,
	GALR = 0x124,
	TFWR = 0x144,
	RDSR1 = 0x160,
	TDSR1 = 0x164,
	MRBR1 = 0x168,
	RDSR2 = 0x16c,
	TDSR2 = 0x170,
	MRBR2 = 0x174,
	RDSR0 = 0x180,
	TDSR0 = 0x184,
	MRBR0 = 0x188,
	RSFL = 0x190,
	RSEM = 0x194,
	RAEM = 0x198,
	RAFL = 0x19c,
	FTRL = 0x1b0,
	TACC = 0x1c0,
	RACC = 0x1c4,
	RCMR1 = 0x1c8,
	RCMR2 = 0x1cc,
	DMA1CFG = 0x1d8,
	DMA2CFG = 0x1dc,
	RDAR1 = 0x1e0,
	TDAR1 = 0x1e4,
	RDAR2 = 0x1e8,
	TDAR2 = 0x1ec,
	QOS = 0x1f0,
	MIB_FIRST = 0x200,
	MIB_LAST = 0x2e0,
	ATCR = 0x400,
	ATSTMP = 0x418,
	TGSR = 0x604,
	TCCR3 = 0x624,
	REGISTERS_END = 0x800,
};

#define EIR_GRA	    (1U << 28)
#define EIR_TXF	    (1U << 27)
#define EIR_RXF	    (1U << 25)
#define EIR_MII	    (1U << 23)
#define DAR_ACTIVE  (1U << 24)
#define ECR_ETHEREN (1U << 1)
#define ECR_SPEED   (1U << 5)
#define RCR_DRT	    (1U << 1)
#define RCR_PROM    (1U << 3)
#define RCR_10T	    (1U << 9)
#define TCR_GTS	    (1U << 0)
#define TCR_FDEN    (1U << 2)

#define MMFR_READ(phy, reg) (0x60020000U | ((phy) << 23) | ((reg) << 18))
#define MMFR_WRITE(phy, reg, data) \
	(0x50020000U | ((phy) << 23) | ((reg) << 18) | (data))

struct descriptor {
	uint16_t length;
	uint16_t status;
	uint32_t buffer;
	uint32_t flags;
	uint32_t launch_time;
	uint32_t updated;
	uint32_t rest[3];
};

#define BD_OWNED     (1U << 15)
#define BD_WRAP	     (1U << 13)
#define BD_LAST	     (1U << 11)
#define BD_TX_CRC    (1U << 10)
#define BD_BROADCAST (1U << 7)
#define BD_CRC_ERROR (1U << 2)
#define BD_TOO_LONG  ((1U << 5) | (1U << 0))

#define BD_UPDATED	(1U << 31)
#define BD_TX_INT	(1U << 30)
#define BD_TX_CHECKSUMS (3U << 27)
#define BD_RX_INT	(1U << 23)

/* Two bytes of SHIFT16 before a received frame, and the FCS after it. */
#define RX_SHIFT       2U
#define RX_OVERHEAD    6U
#define RX_BUFFER_SIZE 1984U

#endif /* REGISTERS_H */
