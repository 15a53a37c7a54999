/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The calls with which a trusted service replaces Linux. The state and the
 * upload outlast a restart of the service. The boot loader does the rest.
 */

#ifndef CNA_UPDATE_H
#define CNA_UPDATE_H

#include <cna/manage.h>
#include <cna/update_calls.h>

#define CNA_UPDATE_WRITE_MAX 0x4000U /* bytes in one cna_update_write() */

/* Works in every state. With CNA_UPDATE_OFF the others give CNA_E_DENIED. */
int cna_update_get_status(struct cna_update_status *status);

/*
 * The next three give CNA_E_DENIED outside CNA_UPDATE_HOLD.
 *
 * Drops any earlier upload and starts one of 1 to CNA_IMAGE_MAX bytes, or gives
 * CNA_E_INVALID and keeps the earlier one.
 */
int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE]);

/*
 * Copies up to CNA_UPDATE_WRITE_MAX bytes into the staging area, and sets
 * `received` to offset + length. CNA_E_INVALID: there is no upload, the offset
 * is past `received`, or the end is past `size`.
 */
int cna_update_write(uint32_t offset, const void *data, uint32_t length);

/*
 * Hands a whole upload to the boot loader, or gives CNA_E_INVALID. The state is
 * then INSTALLING until the boot loader reports, which drops the upload:
 * INSTALLED, or HOLD with the refusal in the report.
 */
int cna_update_submit(void);

#endif /* CNA_UPDATE_H */
