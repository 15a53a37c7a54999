/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls of cna/update.h about an upload, and the status that shows it. */

#include <string.h>

#include <cna/update.h>

#include "own_memory.h"

/* From service.ld.S. Both outlast a restart, and the first starts as zeros. */
extern struct cna_upload cna_kept_upload;
extern uint8_t cna_staging[CNA_IMAGE_MAX];

/* The staging area is mapped only in a hold. */
static bool takes_uploads(void)
{
	struct cna_update_status status;

	(void)cna_read_update(&status);
	return status.state == CNA_UPDATE_HOLD;
}

/* An earlier life may have failed by writing over it. */
static struct cna_upload *kept_upload(void)
{
	struct cna_upload *upload = &cna_kept_upload;

	if ((upload->size > CNA_IMAGE_MAX) ||
	    (upload->received > upload->size)) {
		*upload = (struct cna_upload){ 0 };
	}
	return upload;
}

/* The monitor counts it, and says whether the state or the call is at fault. */
static int refuse(void)
{
	return cna_hand_over(0U);
}

int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE])
{
	if (!cna_may_read(sha256, CNA_DIGEST_SIZE)) {
		return CNA_E_RANGE;
	}
	if (!takes_uploads() || (size == 0U) || (size > CNA_IMAGE_MAX)) {
		return refuse();
	}
	cna_kept_upload.received = 0U;
	cna_kept_upload.size = size;
	(void)memcpy(cna_kept_upload.sha256, sha256, CNA_DIGEST_SIZE);
	return CNA_OK;
}

int cna_update_write(uint32_t offset, const void *data, uint32_t length)
{
	struct cna_upload *upload = kept_upload();

	if (!cna_may_read(data, length)) {
		return CNA_E_RANGE;
	}
	if (!takes_uploads() || (upload->size == 0U) ||
	    /* guard: upload-has-no-gap */
	    (offset > upload->received) || (length > CNA_UPDATE_WRITE_MAX) ||
	    (length > upload->size - offset)) {
		return refuse();
	}
	(void)memcpy(&cna_staging[offset], data, length);
	upload->received = offset + length;
	return CNA_OK;
}

int cna_update_submit(void)
{
	struct cna_upload *upload = kept_upload();
	int result = (upload->received == upload->size)
			     ? cna_hand_over(upload->size)
			     : refuse();

	/* The monitor has its size now, until the boot loader reports. */
	if (result == CNA_OK) {
		upload->size = 0U;
		upload->received = 0U;
	}
	return result;
}

/* Whatever the boot loader wrote, it becomes printable ASCII with an end. */
static void clean_text(char *text, size_t size)
{
	text[size - 1U] = '\0';
	for (char *next = text; *next != '\0'; next++) {
		if ((*next < ' ') || (*next > '~')) {
			*next = '?';
		}
	}
}

int cna_update_get_status(struct cna_update_status *status)
{
	int result = cna_read_update(status);
	struct cna_upload *upload;

	if (result != CNA_OK) {
		return result;
	}
	upload = &status->upload;
	if (upload->size != 0U) {
		upload->received = upload->size;
		(void)memcpy(upload->sha256, cna_kept_upload.sha256,
			     CNA_DIGEST_SIZE);
	} else if (kept_upload()->size != 0U) {
		*upload = cna_kept_upload;
	}
	clean_text(status->report.board, sizeof(status->report.board));
	clean_text(status->report.reason, sizeof(status->report.reason));
	return CNA_OK;
}
