/*
 * The i.MX8MQ blocks that a part's own key passes through: fuses, SNVS and CAAM
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_KEYS_H
#define HW_MISC_IMX8MQ_KEYS_H

#include "hw/misc/imx8mq_regs.h"

#define IMX8MQ_KEY_SIZE 32

/* What was burnt before the part first ran. */
typedef struct Imx8mqPart {
    uint32_t serial; /* the high word of the unique ID; it decides the OTPMK */
    uint64_t mac; /* or 0 */
    bool closed;
} Imx8mqPart;

/* Input "clock". Property "file" keeps the fuses. */
#define TYPE_IMX8MQ_OCOTP "imx8mq-ocotp"
void imx8mq_ocotp_connect(Imx8mqRegs *ocotp, const Imx8mqPart *part);
bool imx8mq_ocotp_is_closed(Imx8mqRegs *ocotp);
void imx8mq_ocotp_srk_hash(Imx8mqRegs *ocotp, uint8_t hash[IMX8MQ_KEY_SIZE]);
void imx8mq_ocotp_otpmk(Imx8mqRegs *ocotp, uint8_t key[IMX8MQ_KEY_SIZE]);

/* The states of SNVS's security monitor that CAAM tells apart from failure. */
enum {
    IMX8MQ_SSM_NON_SECURE = 11,
    IMX8MQ_SSM_TRUSTED = 13,
    IMX8MQ_SSM_SECURE = 15,
};

/* Inputs "clock" and "power-lost". */
#define TYPE_IMX8MQ_SNVS "imx8mq-snvs"
void imx8mq_snvs_connect(DeviceState *snvs, Imx8mqRegs *ocotp);
unsigned imx8mq_snvs_state(DeviceState *snvs);
void imx8mq_snvs_master_key(DeviceState *snvs, uint8_t key[IMX8MQ_KEY_SIZE]);

/* Link "dma", and an interrupt for each job ring. */
#define TYPE_IMX8MQ_CAAM "imx8mq-caam"
#define IMX8MQ_CAAM_RINGS 3
void imx8mq_caam_connect(DeviceState *caam, DeviceState *snvs);
/* Locks the rings' owners until the next reset. */
void imx8mq_caam_lock_rings(DeviceState *caam);

/* CAAM's entropy source, which lies over its first page. */
#define TYPE_IMX8MQ_TRNG "imx8mq-trng"
#define IMX8MQ_TRNG_OFFSET 0x600

#endif
