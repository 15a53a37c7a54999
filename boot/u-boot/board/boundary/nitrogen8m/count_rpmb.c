// SPDX-License-Identifier: GPL-2.0+
/*
 * The boot count is the write counter of the eMMC's RPMB, which the card lets
 * nobody lower, key or no key. Frames: JEDEC JESD84-A441, as in
 * drivers/mmc/rpmb.c.
 */

#include <memalign.h>
#include <mmc.h>
#include <stdio.h>
#include <time.h>
#include <asm/byteorder.h>
#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/string.h>

#include "count.h"

#define REQUEST_PROGRAM_KEY 1
#define REQUEST_COUNTER	    2
#define REQUEST_WRITE	    3

#define RESULT_NO_KEY  0x07
#define RESULT_EXPIRED 0x80

/* Written only to move the counter. Nothing reads it. */
#define RECORD_ADDRESS 0
#define RECORD	       "cna boot count v1"

struct frame {
	u8 stuff[196];
	u8 mac[RPMB_KEY_SIZE];
	u8 data[256];
	u32 nonce[4];
	__be32 counter;
	__be16 address;
	__be16 blocks;
	__be16 result;
	__be16 type;
};

static_assert(sizeof(struct frame) == MMC_MAX_BLOCK_LEN);

#define MAC_START offsetof(struct frame, data)

struct session {
	struct mmc *emmc;
	u8 *key;
	struct frame *request;
	struct frame *response;
};

static void frame_mac(u8 *key, struct frame *frame, u8 *mac)
{
	rpmb_hmac(key, (u8 *)frame + MAC_START, sizeof(*frame) - MAC_START,
		  mac);
}

static void start_request(struct session *s, u16 type)
{
	memset(s->request, 0, sizeof(*s->request));
	memset(s->response, 0, sizeof(*s->response));
	s->request->type = cpu_to_be16(type);
}

static bool exchange(struct session *s)
{
	u16 expected = be16_to_cpu(s->request->type) << 8;

	if (mmc_rpmb_route_frames(s->emmc, s->request, sizeof(*s->request),
				  s->response, sizeof(*s->response)))
		return false;

	return be16_to_cpu(s->response->type) == expected;
}

static const char *authenticated_exchange(struct session *s)
{
	u8 mac[RPMB_KEY_SIZE];

	if (!exchange(s))
		return "the RPMB does not answer";

	frame_mac(s->key, s->response, mac);
	if (memcmp(mac, s->response->mac, sizeof(mac)))
		return "the RPMB has another key";
	if (be16_to_cpu(s->response->result) & RESULT_EXPIRED)
		return "the RPMB's counter is used up";
	if (s->response->result)
		return "the RPMB reports a failure";

	return NULL;
}

static const char *read_counter(struct session *s, u32 *counter)
{
	static u32 reads;
	const char *failure;

	/* Not random: only a tap on the eMMC's bus could make use of that. */
	start_request(s, REQUEST_COUNTER);
	s->request->nonce[0] = get_ticks();
	s->request->nonce[1] = ++reads;

	failure = authenticated_exchange(s);
	if (failure)
		return failure;
	if (memcmp(s->request->nonce, s->response->nonce,
		   sizeof(s->request->nonce)))
		return "the RPMB's answer is a replay";

	*counter = be32_to_cpu(s->response->counter);

	return NULL;
}

static const char *write_record(struct session *s, u32 counter)
{
	start_request(s, REQUEST_WRITE);
	memcpy(s->request->data, RECORD, sizeof(RECORD));
	s->request->counter = cpu_to_be32(counter);
	s->request->address = cpu_to_be16(RECORD_ADDRESS);
	s->request->blocks = cpu_to_be16(1);
	frame_mac(s->key, s->request, s->request->mac);

	return authenticated_exchange(s);
}

static bool is_blank(struct session *s)
{
	start_request(s, REQUEST_COUNTER);

	return exchange(s) && be16_to_cpu(s->response->result) == RESULT_NO_KEY;
}

static bool program_key(struct session *s)
{
	start_request(s, REQUEST_PROGRAM_KEY);
	memcpy(s->request->mac, s->key, RPMB_KEY_SIZE);

	return exchange(s) && !s->response->result;
}

static const char *advance(struct session *s, u32 *count)
{
	const char *failure;
	u32 before;

	if (is_blank(s)) {
		if (!program_key(s))
			return "the RPMB does not take its key";
		printf("CNA: programmed the RPMB's key\n");
	}

	failure = read_counter(s, &before);
	if (failure)
		return failure;
	failure = write_record(s, before);
	if (failure)
		return failure;
	/* A write's answer has no nonce, so ask again. */
	failure = read_counter(s, count);
	if (failure)
		return failure;

	return *count > before ? NULL : "the RPMB's counter did not advance";
}

const char *count_in_rpmb(struct mmc *emmc, u8 *key, u32 *count)
{
	ALLOC_CACHE_ALIGN_BUFFER(struct frame, frames, 2);
	struct session s = { emmc, key, &frames[0], &frames[1] };
	const char *failure;

	/* Without one, the frames and their key could land in the user area. */
	if (!emmc->capacity_rpmb || mmc_switch_part(emmc, EMMC_HWPART_RPMB))
		return "the eMMC has no RPMB";
	failure = advance(&s, count);
	if (mmc_switch_part(emmc, EMMC_HWPART_DEFAULT))
		return "the eMMC does not leave its RPMB";

	return failure;
}
