/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <assert.h>
#include <string.h>

#include <cna/lasting.h>

#include "custody.h"
#include "image.h"
#include "report.h"
#include "update.h"

#define FIRMWARE_MARK 0x6669726d00000000ULL

static const char rule[] = "an upload needs 'hold'";

/*
 * A client that has lost its link resumes long before its old connection times
 * out, and that one's segments may still arrive. So only the newest may write.
 */
static uint64_t newest_ticket;

/* With the upload's size. Whatever else a failed life leaves here means no. */
static CNA_LASTING uint64_t firmware_mark;

bool image_is_firmware(const struct cna_upload *upload)
{
	return firmware_mark == (FIRMWARE_MARK | upload->size);
}

static enum http_status refuse(struct exchange *exchange,
			       enum http_status status, const char *reason)
{
	text_add(&exchange->reason, "%s", reason);
	return status;
}

/* Without a Content-Range, the part is the whole. */
static enum http_status read_part(struct exchange *exchange,
				  const struct http_parser *head, uint32_t most,
				  struct http_range *part)
{
	const struct http_request *request = &head->request;
	uint64_t length = head->body_length;

	if (!request->has_length) {
		return refuse(exchange, HTTP_LENGTH_REQUIRED,
			      "an image needs a Content-Length");
	}
	if (request->range_header == HTTP_MALFORMED) {
		return refuse(
			exchange, HTTP_BAD_REQUEST,
			"Content-Range must come once, and be like bytes 0-499/1000");
	}
	*part = (request->range_header == HTTP_PRESENT)
			? request->range
			: (struct http_range){ 0U, length, length };
	if ((length > most) || (part->total > most)) {
		text_add(&exchange->reason, "the image exceeds %u bytes", most);
		return HTTP_CONTENT_TOO_LARGE;
	}
	if (part->length != length) {
		return refuse(exchange, HTTP_BAD_REQUEST,
			      "Content-Range and Content-Length disagree");
	}
	if (length == 0U) {
		return refuse(exchange, HTTP_BAD_REQUEST, "the image is empty");
	}
	if (request->sha256_header == HTTP_MALFORMED) {
		return refuse(
			exchange, HTTP_BAD_REQUEST,
			"CNA-SHA256 must come once, and be 64 hexadecimal digits");
	}
	return HTTP_OK;
}

static enum http_status check_resumption(struct exchange *exchange,
					 const struct cna_upload *upload,
					 const struct http_range *part,
					 const uint8_t *sha256,
					 bool is_firmware)
{
	if (upload->size == 0U) {
		return refuse(exchange, HTTP_CONFLICT,
			      "there is no upload to resume: start at byte 0");
	}
	/* guard: upload-keeps-its-route */
	if (image_is_firmware(upload) != is_firmware) {
		return refuse(
			exchange, HTTP_CONFLICT,
			"the upload so far came by another route: start at byte 0");
	}
	if ((part->total != upload->size) ||
	    (memcmp(sha256, upload->sha256, CNA_DIGEST_SIZE) != 0)) {
		return refuse(
			exchange, HTTP_CONFLICT,
			"the upload so far has another size or CNA-SHA256: start at byte 0");
	}
	if (part->first > upload->received) {
		text_add(&exchange->reason,
			 "the part would leave a gap: resume at byte %u",
			 upload->received);
		return HTTP_CONFLICT;
	}
	return HTTP_OK;
}

static enum http_status begin(struct exchange *exchange,
			      const struct cna_update_status *update,
			      const struct http_range *part,
			      const uint8_t *sha256, bool is_firmware)
{
	int result;

	if (update->state != CNA_UPDATE_HOLD) {
		return update_refused(exchange, CNA_E_DENIED, rule);
	}
	if (part->first != 0U) {
		return check_resumption(exchange, &update->upload, part, sha256,
					is_firmware);
	}
	/* In this order, since a life can end between any two steps. */
	/* guard: new-upload-unmarked */
	firmware_mark = 0U;
	result = cna_update_begin((uint32_t)part->total, sha256);
	if (result != CNA_OK) {
		return update_refused(exchange, result, rule);
	}
	if (is_firmware) {
		firmware_mark = FIRMWARE_MARK | part->total;
	}
	return HTTP_OK;
}

static enum http_status check_firmware_updates(struct exchange *exchange)
{
	const struct cna_firmware_report *firmware = report_firmware();

	if (firmware == NULL) {
		return refuse(exchange, HTTP_CONFLICT,
			      "the boot loader has not described the firmware");
	}
	if ((firmware->flags & CNA_FIRMWARE_UPDATES) == 0U) {
		return refuse(
			exchange, HTTP_CONFLICT,
			"firmware updates are off: the device was flashed without update.firmware_key");
	}
	return HTTP_OK;
}

static enum http_status open_upload(struct exchange *exchange,
				    const struct http_parser *head,
				    bool is_firmware)
{
	uint32_t most = is_firmware ? CNA_FIRMWARE_MAX : CNA_IMAGE_MAX;
	struct cna_update_status update;
	struct http_range part = { 0 };
	enum http_status status = update_take_status(exchange, &update);

	if ((status == HTTP_OK) && is_firmware) {
		status = check_firmware_updates(exchange);
	}
	if (status == HTTP_OK) {
		status = update_admit(exchange);
	}
	if (status == HTTP_OK) {
		status = read_part(exchange, head, most, &part);
	}
	if (status == HTTP_OK) {
		status = begin(exchange, &update, &part, head->request.sha256,
			       is_firmware);
	}
	if (status == HTTP_OK) {
		newest_ticket++;
		*exchange->cursor = (struct cursor){
			.ticket = newest_ticket,
			.offset = (uint32_t)part.first,
			.total = (uint32_t)part.total,
		};
		if (custody_of_update() != NULL) {
			custody_of_update()->note_upload(exchange,
							 head->request.sha256);
		}
	}
	return status;
}

enum http_status image_open(struct exchange *exchange,
			    const struct http_parser *head)
{
	return open_upload(exchange, head, false);
}

enum http_status image_open_firmware(struct exchange *exchange,
				     const struct http_parser *head)
{
	return open_upload(exchange, head, true);
}

enum http_status image_write(struct exchange *exchange)
{
	struct cursor *cursor = exchange->cursor;
	uint32_t length = (uint32_t)exchange->body.length;
	/* Again, since a takeover must end an upload too. */
	enum http_status status = update_admit(exchange);
	int result;

	assert(length <= CNA_UPDATE_WRITE_MAX);
	if (status != HTTP_OK) {
		return status;
	}
	if (cursor->ticket != newest_ticket) {
		return refuse(exchange, HTTP_CONFLICT,
			      "a newer request has taken over the upload");
	}
	result = cna_update_write(cursor->offset, exchange->body.data, length);
	if (result != CNA_OK) {
		return update_refused(exchange, result, rule);
	}
	cursor->offset += length;
	return HTTP_OK;
}

enum http_status image_finish(struct exchange *exchange)
{
	const struct cna_upload upload = { .size = exchange->cursor->total };
	int result;

	if (exchange->cursor->offset < exchange->cursor->total) {
		return update_get(exchange);
	}
	result = cna_update_submit();
	if (result != CNA_OK) {
		return update_refused(exchange, result, rule);
	}
	exchange_note(exchange, "%s of %u bytes",
		      image_is_firmware(&upload) ? IMAGE_FIRMWARE_NOTE
						 : "uploaded an image",
		      upload.size);
	exchange->awaits_store = custody_of_update() != NULL;
	return update_accepted(exchange);
}
