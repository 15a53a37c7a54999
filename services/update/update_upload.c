/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The staging area: the service fills it, and the boot loader reads it. */

#include "cna_linux.h"
#include "update.h"

int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE])
{
	struct cna_upload *upload = &update.status.upload;
	struct cna *cna = cna_lock();

	if (update.status.state != CNA_UPDATE_HOLD) {
		return update_finish(cna, CNA_E_DENIED);
	}
	if ((size == 0U) || (size > CNA_IMAGE_MAX)) {
		return update_finish(cna, CNA_E_INVALID);
	}
	upload->size = size;
	upload->received = 0U;
	cna_port_copy(upload->sha256, sha256, CNA_DIGEST_SIZE);
	return update_finish(cna, CNA_OK);
}

int cna_update_write(uint32_t offset, const void *data, uint32_t length)
{
	struct cna_upload *upload = &update.status.upload;
	struct cna *cna = cna_lock();

	if (update.status.state != CNA_UPDATE_HOLD) {
		return update_finish(cna, CNA_E_DENIED);
	}
	if ((upload->size == 0U) || (offset > upload->received) ||
	    (length > CNA_UPDATE_WRITE_MAX) ||
	    (length > upload->size - offset)) {
		return update_finish(cna, CNA_E_INVALID);
	}
	cna_port_copy(&update.setup.staging[offset], data, length);
	upload->received = offset + length;
	return update_finish(cna, CNA_OK);
}

int cna_update_submit(void)
{
	const struct cna_upload *upload = &update.status.upload;
	struct cna *cna = cna_lock();

	if (update.status.state != CNA_UPDATE_HOLD) {
		return update_finish(cna, CNA_E_DENIED);
	}
	if ((upload->size == 0U) || (upload->received != upload->size)) {
		return update_finish(cna, CNA_E_INVALID);
	}
	update.status.state = CNA_UPDATE_INSTALLING;
	return update_finish(cna, CNA_OK);
}

int cna_loader_poll(uint64_t *size)
{
	struct cna *cna = cna_lock();

	*size = (update.status.state == CNA_UPDATE_INSTALLING)
			? update.status.upload.size
			: 0U;
	return update_finish(cna,
			     update_is_hold_boot() ? CNA_OK : CNA_E_DENIED);
}

int cna_loader_fetch(uint64_t address, uint64_t offset, uint64_t length)
{
	struct cna *cna = cna_lock();
	uint64_t size = update.status.upload.size;
	struct cna_linux_ptr to;

	if (update.status.state != CNA_UPDATE_INSTALLING) {
		return update_finish(cna, CNA_E_DENIED);
	}
	if ((length > CNA_FETCH_MAX) || (offset > size) ||
	    (length > size - offset)) {
		return update_finish(cna, CNA_E_INVALID);
	}
	if (!cna_linux_check(cna, address, length, &to)) {
		return update_finish(cna, CNA_E_RANGE);
	}
	cna_port_linux_write(to, &update.setup.staging[offset], length);
	return update_finish(cna, CNA_OK);
}
