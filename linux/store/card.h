/* SPDX-License-Identifier: GPL-2.0-or-later */

#ifndef CARD_H
#define CARD_H

#include <cna/courier.h>

/*
 * Give the RPMB at @fd one request, and put its answer in @frame. Returns 0, or
 * -1 with errno set.
 */
int card_carry(int fd, uint8_t frame[CNA_COURIER_FRAME_SIZE]);

#endif
