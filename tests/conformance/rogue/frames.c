// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frames in bulk, through a ring in the arena's upper half. A frame's last four
 * bytes are its number. Nothing here needs a clock, since tests stop it.
 */

#include <linux/if_ether.h>
#include <linux/io.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#if __has_include(<linux/unaligned.h>)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#include "rogue.h"

#define RING_OFFSET SZ_128K
#define RING_SIZE   32
#define BUFFER_SIZE SZ_2K

#define DESC_OWNED 0x8000
#define DESC_LAST  0x0800

/* ENET's enhanced descriptor, as in Linux's fec.h. */
struct descriptor {
	u16 length;
	u16 status;
	u32 buffer;
	u32 unused[6];
};

struct ring {
	struct descriptor desc[RING_SIZE];
	u8 buffer[RING_SIZE][BUFFER_SIZE];
};

static struct ring *the_ring(void)
{
	return rogue_arena_at(RING_OFFSET, sizeof(struct ring));
}

static const u8 *frame_at(u64 offset, u64 length)
{
	if (length < ETH_HLEN || length > BUFFER_SIZE)
		return NULL;

	return rogue_arena_at(offset, length);
}

static void arm(unsigned int slot, u64 length, u16 status)
{
	struct ring *ring = the_ring();

	ring->desc[slot] = (struct descriptor){
		.length = length,
		.status = DESC_OWNED | status,
		.buffer = virt_to_phys(ring->buffer[slot]),
	};
}

static long offer(u64 function, u64 count, u64 *used)
{
	return rogue_call(function, virt_to_phys(the_ring()), RING_SIZE, 0,
			  count, used);
}

static bool interrupted(void)
{
	cond_resched();
	return signal_pending(current);
}

/*
 * send OFFSET LENGTH COUNT PATIENCE: sends numbered copies of a frame, until
 * PATIENCE calls in a row have taken none. Prints how many were taken.
 */
int rogue_send(const u64 *arg, struct rogue_output *out)
{
	u64 length = arg[1], count = arg[2], patience = arg[3];
	const u8 *frame = frame_at(arg[0], length);
	u64 sent = 0, refusals = 0;

	if (!frame)
		return -ERANGE;

	while (sent < count && refusals < patience && !interrupted()) {
		u64 batch = min_t(u64, count - sent, RING_SIZE);
		unsigned int slot;
		long result;
		u64 used;

		for (slot = 0; slot < batch; slot++) {
			u8 *copy = the_ring()->buffer[slot];

			memcpy(copy, frame, length);
			put_unaligned_be32(sent + slot,
					   copy + length - sizeof(u32));
			arm(slot, length, DESC_LAST);
		}
		result = offer(CNA_SMC_TRANSMIT, batch, &used);
		if (result != CNA_OK && result != CNA_E_AGAIN)
			return -EIO;

		sent += used;
		refusals = used ? 0 : refusals + 1;
	}
	rogue_print(out, "%llx", sent);
	return 0;
}

/* What follows a piece in memory is not what follows it in the frame. */
static void arm_piece(unsigned int slot, const u8 *piece, u64 size, bool last)
{
	u8 *buffer = the_ring()->buffer[slot];

	memset(buffer, 0, BUFFER_SIZE);
	memcpy(buffer, piece, size);
	arm(slot, size, last ? DESC_LAST : 0);
}

static int send_chain(u64 pieces)
{
	long result;
	u64 used;

	do {
		result = offer(CNA_SMC_TRANSMIT, pieces, &used);
	} while (result == CNA_E_AGAIN && !interrupted());

	return result == CNA_OK && used == pieces ? 0 : -EIO;
}

/*
 * split OFFSET LENGTH: sends a frame LENGTH + 1 times: whole, cut in two at
 * every offset, and with its first bytes in a descriptor each.
 */
int rogue_split(const u64 *arg, struct rogue_output *out)
{
	u64 length = arg[1], cut;
	const u8 *frame = frame_at(arg[0], length);
	int err;

	if (!frame)
		return -ERANGE;

	arm_piece(0, frame, length, true);
	err = send_chain(1);

	for (cut = 1; cut < length && !err; cut++) {
		arm_piece(0, frame, cut, false);
		arm_piece(1, frame + cut, length - cut, true);
		err = send_chain(2);
	}

	for (cut = 0; cut < min_t(u64, length, CNA_CHAIN_MAX) - 1; cut++)
		arm_piece(cut, frame + cut, 1, false);
	arm_piece(cut, frame + cut, length - cut, true);

	return err ?: send_chain(cut + 1);
}

static u32 received_number(unsigned int slot)
{
	const struct ring *ring = the_ring();
	const u8 *end = ring->buffer[slot] + ring->desc[slot].length;

	/* The length counts the padding in front as well as the FCS. */
	return get_unaligned_be32(end - ETH_FCS_LEN - sizeof(u32));
}

/*
 * receive LAST: takes frames until one has the number LAST, and prints all of
 * their numbers.
 */
int rogue_receive(const u64 *arg, struct rogue_output *out)
{
	bool done = false;

	while (!done && !interrupted()) {
		unsigned int slot;
		long result;
		u64 used;

		for (slot = 0; slot < RING_SIZE; slot++)
			arm(slot, 0, 0);

		result = offer(CNA_SMC_RECEIVE, RING_SIZE, &used);
		if (result != CNA_OK && result != CNA_E_AGAIN)
			return -EIO;

		for (slot = 0; slot < used; slot++) {
			rogue_print(out, "%x ", received_number(slot));
			done |= received_number(slot) == arg[0];
		}
	}
	return 0;
}
