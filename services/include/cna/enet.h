/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The i.MX8M's ENET. Sources: NXP's SDK (MIMX8MQ6_cm4.h, fsl_enet.h) and Linux
 * 5.10 (drivers/net/ethernet/freescale/fec.h).
 */

#ifndef CNA_ENET_H
#define CNA_ENET_H

#include <stdint.h>

#define ENET_EIR       0x004U
#define ENET_EIMR      0x008U
#define ENET_RDAR0     0x010U
#define ENET_TDAR0     0x014U
#define ENET_ECR       0x024U
#define ENET_MMFR      0x040U
#define ENET_MSCR      0x044U
#define ENET_MIBC      0x064U
#define ENET_RCR       0x084U
#define ENET_TCR       0x0c4U
#define ENET_PALR      0x0e4U
#define ENET_PAUR      0x0e8U
#define ENET_OPD       0x0ecU
#define ENET_TXIC0     0x0f0U
#define ENET_TXIC1     0x0f4U
#define ENET_TXIC2     0x0f8U
#define ENET_RXIC0     0x100U
#define ENET_RXIC1     0x104U
#define ENET_RXIC2     0x108U
#define ENET_IAUR      0x118U
#define ENET_IALR      0x11cU
#define ENET_GAUR      0x120U
#define ENET_GALR      0x124U
#define ENET_TFWR      0x144U
#define ENET_RDSR1     0x160U
#define ENET_TDSR1     0x164U
#define ENET_MRBR1     0x168U
#define ENET_RDSR2     0x16cU
#define ENET_TDSR2     0x170U
#define ENET_MRBR2     0x174U
#define ENET_RDSR0     0x180U
#define ENET_TDSR0     0x184U
#define ENET_MRBR0     0x188U
#define ENET_RSFL      0x190U
#define ENET_RSEM      0x194U
#define ENET_RAEM      0x198U
#define ENET_RAFL      0x19cU
#define ENET_FTRL      0x1b0U
#define ENET_TACC      0x1c0U
#define ENET_RACC      0x1c4U
#define ENET_RCMR1     0x1c8U
#define ENET_RCMR2     0x1ccU
#define ENET_DMA1CFG   0x1d8U
#define ENET_DMA2CFG   0x1dcU
#define ENET_RDAR1     0x1e0U
#define ENET_TDAR2     0x1ecU
#define ENET_QOS       0x1f0U
#define ENET_MIB_FIRST 0x200U
#define ENET_MIB_LAST  0x2e0U
#define ENET_ATCR      0x400U
#define ENET_ATSTMP    0x418U
#define ENET_TGSR      0x604U
#define ENET_TCCR3     0x624U

#define ENET_EIR_GRA   0x10000000U
#define ENET_EIR_TXF   0x08000000U
#define ENET_EIR_RXF   0x02000000U
#define ENET_EIR_MII   0x00800000U
#define ENET_EIR_EBERR 0x00400000U

#define ENET_ECR_RESET	 0x001U
#define ENET_ECR_ETHEREN 0x002U
#define ENET_ECR_EN1588	 0x010U /* also selects enhanced descriptors */
#define ENET_ECR_SPEED	 0x020U
#define ENET_ECR_DBSWP	 0x100U /* little-endian descriptors */
/* Linux's stop leaves ETHEREN alone set, to keep MDIO working. */
#define ENET_ECR_RUNNING (ENET_ECR_ETHEREN | ENET_ECR_EN1588)

#define ENET_RCR_LOOP	       0x001U
#define ENET_RCR_DRT	       0x002U
#define ENET_RCR_MII_MODE      0x004U
#define ENET_RCR_PROM	       0x008U
#define ENET_RCR_RGMII_EN      0x040U
#define ENET_RCR_RMII_10T      0x200U
#define ENET_RCR_MAX_FL(bytes) ((bytes) << 16)

#define ENET_TCR_GTS  0x1U
#define ENET_TCR_FDEN 0x4U

#define ENET_MMFR_OP_MASK   0xf0030000U
#define ENET_MMFR_READ	    0x60020000U /* clause 22, with the turnaround bits */
#define ENET_MMFR_WRITE	    0x50020000U
#define ENET_MMFR_PHY_SHIFT 23U
#define ENET_MMFR_REG_SHIFT 18U

#define ENET_TFWR_STRFWD     0x100U
#define ENET_RACC_SHIFT16    0x80U
#define ENET_QOS_ROUND_ROBIN 0x1U
#define ENET_DMACFG_ENABLE   0x10200U /* round robin ignores the slope */
#define ENET_DAR_ACTIVE	     0x01000000U

/* Around a received frame: RACC's SHIFT16 padding, and the FCS. */
#define ENET_RX_PAD	 2U
#define ENET_FCS_SIZE	 4U
#define ENET_RX_OVERHEAD (ENET_RX_PAD + ENET_FCS_SIZE)

#define ENET_BUFFER_SIZE 2048U
#define ENET_ALIGNED	 __attribute__((aligned(64)))

struct enet_desc {
	uint16_t length;
	uint16_t status;
	uint32_t buffer;
	uint32_t flags;
	uint32_t protocol;
	uint32_t updated;
	uint32_t timestamp;
	uint32_t reserved[2];
};

/* A received frame, with what the NIC said of it. */
struct enet_frame {
	const uint8_t *data;
	uint16_t length;
	uint16_t status;
	uint32_t flags;
};

#define ENET_DESC_OWNED	    0x8000U /* TX ready, RX empty */
#define ENET_DESC_WRAP	    0x2000U
#define ENET_DESC_LAST	    0x0800U
#define ENET_DESC_TX_CRC    0x0400U
#define ENET_DESC_RX_ERRORS 0x0037U

#define ENET_FLAG_TX_INT	 0x40000000U
#define ENET_FLAG_TX_CHECKSUMS	 0x18000000U
#define ENET_FLAG_TX_CLASS(ring) ((ring) << 20)
#define ENET_FLAG_RX_INT	 0x00800000U

#endif /* CNA_ENET_H */
