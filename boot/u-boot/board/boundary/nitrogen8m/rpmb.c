// SPDX-License-Identifier: GPL-2.0+
/*
 * Authenticated reads and writes of the eMMC's RPMB. Frames: JEDEC JESD84-A441,
 * as in drivers/mmc/rpmb.c.
 */

#include <memalign.h>
#include <mmc.h>
#include <stdio.h>
#include <time.h>
#include <asm/byteorder.h>
#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/stddef.h>
#include <linux/string.h>

#include "emmc.h"
#include "rpmb.h"

#define REQUEST_PROGRAM_KEY 1
#define REQUEST_COUNTER	    2
#define REQUEST_WRITE	    3
#define REQUEST_READ	    4

#define RESULT_NO_KEY  0x07
#define RESULT_EXPIRED 0x80

struct frame {
	u8 stuff[196];
	u8 mac[RPMB_KEY_SIZE];
	u8 data[RPMB_BLOCK_SIZE];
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
	struct frame request;
	struct frame response;
} __aligned(ARCH_DMA_MINALIGN);

static struct mmc *card;
static u8 key[RPMB_KEY_SIZE];

static void frame_mac(struct frame *frame, u8 *mac)
{
	rpmb_hmac(key, (u8 *)frame + MAC_START, sizeof(*frame) - MAC_START,
		  mac);
}

static void start_request(struct session *s, u16 type, u16 address)
{
	memset(s, 0, sizeof(*s));
	s->request.type = cpu_to_be16(type);
	s->request.address = cpu_to_be16(address);
}

static const char *exchange(struct mmc *emmc, struct session *s)
{
	u16 expected = be16_to_cpu(s->request.type) << 8;
	int ret;

	/* Without one, the frames and their key could land in the user area. */
	if (!emmc || !emmc->capacity_rpmb ||
	    mmc_switch_part(emmc, EMMC_HWPART_RPMB))
		return "the eMMC has no RPMB";
	ret = mmc_rpmb_route_frames(emmc, &s->request, sizeof(s->request),
				    &s->response, sizeof(s->response));
	if (mmc_switch_part(emmc, EMMC_HWPART_DEFAULT))
		return "the eMMC does not leave its RPMB";
	if (ret || be16_to_cpu(s->response.type) != expected)
		return "the RPMB does not answer";

	return NULL;
}

static const char *authenticated_exchange(struct session *s)
{
	const char *failure = exchange(card, s);
	u8 mac[RPMB_KEY_SIZE];

	if (failure)
		return failure;

	frame_mac(&s->response, mac);
	if (memcmp(mac, s->response.mac, sizeof(mac)))
		return "the RPMB has another key";
	if (be16_to_cpu(s->response.result) & RESULT_EXPIRED)
		return "the RPMB's counter is used up";
	if (s->response.result)
		return "the RPMB reports a failure";

	return NULL;
}

static const char *ask_once(struct session *s, u16 type, u16 address)
{
	static u32 questions;
	const char *failure;

	/* Not random: only a tap on the eMMC's bus could make use of that. */
	start_request(s, type, address);
	s->request.nonce[0] = get_ticks();
	s->request.nonce[1] = ++questions;

	failure = authenticated_exchange(s);
	if (failure)
		return failure;
	if (memcmp(s->request.nonce, s->response.nonce,
		   sizeof(s->request.nonce)))
		return "the RPMB's answer is a replay";

	return NULL;
}

static const char *ask(struct session *s, u16 type, u16 address)
{
	const char *failure;
	uint attempt = 0;

	do {
		failure = ask_once(s, type, address);
	} while (failure && emmc_try_again(++attempt));

	return failure;
}

const char *rpmb_open(struct mmc *emmc, const u8 *its_key)
{
	const char *failure;
	struct session s;

	card = emmc;
	memcpy(key, its_key, sizeof(key));

	start_request(&s, REQUEST_COUNTER, 0);
	failure = exchange(card, &s);
	if (failure || be16_to_cpu(s.response.result) != RESULT_NO_KEY)
		return failure;

	start_request(&s, REQUEST_PROGRAM_KEY, 0);
	memcpy(s.request.mac, key, sizeof(key));
	if (exchange(card, &s) || s.response.result)
		return "the RPMB does not take its key";
	printf("CNA: programmed the RPMB's key\n");

	return NULL;
}

const char *rpmb_read(u16 address, void *block)
{
	const char *failure;
	struct session s;

	failure = ask(&s, REQUEST_READ, address);
	if (failure)
		return failure;
	if (be16_to_cpu(s.response.address) != address)
		return "the RPMB answers with another block";

	memcpy(block, s.response.data, RPMB_BLOCK_SIZE);

	return NULL;
}

const char *rpmb_write(u16 address, const void *block, u32 *counter)
{
	const char *failure;
	struct session s;
	u32 before;

	failure = ask(&s, REQUEST_COUNTER, 0);
	if (failure)
		return failure;
	before = be32_to_cpu(s.response.counter);

	start_request(&s, REQUEST_WRITE, address);
	memcpy(s.request.data, block, RPMB_BLOCK_SIZE);
	s.request.counter = cpu_to_be32(before);
	s.request.blocks = cpu_to_be16(1);
	frame_mac(&s.request, s.request.mac);
	failure = authenticated_exchange(&s);
	if (failure)
		return failure;

	/* A write's answer has no nonce, so ask again. */
	failure = ask(&s, REQUEST_COUNTER, 0);
	if (failure)
		return failure;
	*counter = be32_to_cpu(s.response.counter);

	return *counter > before ? NULL : "the RPMB's counter did not advance";
}

void rpmb_close(void)
{
	card = NULL;
	memset(key, 0, sizeof(key));
	barrier_data(key);
}

const char *rpmb_peek(u16 address, void *block)
{
	const char *failure;
	struct session s;
	uint attempt = 0;
	u16 result;

	do {
		start_request(&s, REQUEST_READ, address);
		failure = exchange(emmc_get(), &s);
		result = be16_to_cpu(s.response.result) & ~RESULT_EXPIRED;
		if (!failure && result && result != RESULT_NO_KEY)
			failure = "the RPMB reports a failure";
	} while (failure && emmc_try_again(++attempt));

	if (result)
		memset(block, 0, RPMB_BLOCK_SIZE);
	else
		memcpy(block, s.response.data, RPMB_BLOCK_SIZE);

	return failure;
}

bool rpmb_carry(void *frame)
{
	struct session s;

	memcpy(&s.request, frame, sizeof(s.request));
	if (exchange(emmc_get(), &s)) {
		/* For the next request, if its owner makes one. */
		emmc_try_again(1);
		return false;
	}
	memcpy(frame, &s.response, sizeof(s.response));

	return true;
}
