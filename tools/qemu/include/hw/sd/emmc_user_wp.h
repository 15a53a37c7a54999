/*
 * Write protection of an eMMC's user area by groups, and of the whole card
 *
 * Property "file" keeps the non-volatile part.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_SD_EMMC_USER_WP_H
#define HW_SD_EMMC_USER_WP_H

#include "hw/sd/emmc_writes.h"

#define TYPE_EMMC_USER_WP "emmc-user-wp"
OBJECT_DECLARE_SIMPLE_TYPE(EmmcUserWp, EMMC_USER_WP)

/* Puts this part's fields in the registers, and leaves the CSD's CRC stale. */
void emmc_user_wp_show(EmmcUserWp *s, uint8_t *csd, uint8_t *ext_csd);

/* Each of these three returns false if the card refuses. CMD6 on USER_WP: */
bool emmc_user_wp_switch(EmmcUserWp *s, uint8_t *ext_csd, uint8_t value);

/* CMD27, which here changes only the two protection bits: */
bool emmc_user_wp_program_csd(EmmcUserWp *s, const uint8_t *csd);

/* CMD28 and CMD29: */
bool emmc_user_wp_set_group(EmmcUserWp *s, const uint8_t *csd,
                            const uint8_t *ext_csd, uint64_t address,
                            bool protect);

bool emmc_user_wp_protects(EmmcUserWp *s, EmmcArea area, uint64_t address);

/* What a power cycle and RST_n do, and CMD0 does not. */
void emmc_user_wp_end_power_on_period(EmmcUserWp *s);

#endif
