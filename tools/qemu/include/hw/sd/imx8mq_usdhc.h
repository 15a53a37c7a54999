/*
 * i.MX8MQ uSDHC
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_SD_IMX8MQ_USDHC_H
#define HW_SD_IMX8MQ_USDHC_H

#define TYPE_IMX8MQ_USDHC "imx8mq-usdhc"

#endif
