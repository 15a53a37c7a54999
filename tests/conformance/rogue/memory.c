// SPDX-License-Identifier: GPL-2.0-only
/* The arena: contiguous memory in which a test lays out rings and frames. */

#include <linux/gfp.h>
#include <linux/io.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "rogue.h"

#define ARENA_SIZE SZ_256K

static u8 *arena;

/* Returns NULL unless all @size bytes are in the arena. */
void *rogue_arena_at(u64 offset, u64 size)
{
	if (size > ARENA_SIZE || offset > ARENA_SIZE - size)
		return NULL;

	return arena + offset;
}

/* arena: prints its physical address. */
int rogue_arena(const u64 *arg, struct rogue_output *out)
{
	rogue_print(out, "%llx", virt_to_phys(arena));
	return 0;
}

int rogue_poke(u64 offset, const char *hex)
{
	size_t size = strlen(hex) / 2;
	u8 *bytes = rogue_arena_at(offset, size);

	return bytes ? hex2bin(bytes, hex, size) : -ERANGE;
}

/* zero OFFSET SIZE */
int rogue_zero(const u64 *arg, struct rogue_output *out)
{
	u8 *bytes = rogue_arena_at(arg[0], arg[1]);

	if (!bytes)
		return -ERANGE;

	memset(bytes, 0, arg[1]);
	return 0;
}

/* store OFFSET VALUE: 64 bits at once, so that no core sees half of them. */
int rogue_store(const u64 *arg, struct rogue_output *out)
{
	u64 *word = rogue_arena_at(arg[0], sizeof(*word));

	if (!word || !IS_ALIGNED(arg[0], sizeof(*word)))
		return -ERANGE;

	WRITE_ONCE(*word, arg[1]);
	return 0;
}

/* peek OFFSET SIZE: prints the bytes, but for the zeros at their end. */
int rogue_peek(const u64 *arg, struct rogue_output *out)
{
	const u8 *bytes = rogue_arena_at(arg[0], arg[1]);
	u64 size = arg[1];
	u64 i;

	if (!bytes)
		return -ERANGE;

	while (size && !bytes[size - 1])
		size--;
	for (i = 0; i < size; i++)
		rogue_print(out, "%02x", bytes[i]);
	return 0;
}

int rogue_memory_init(void)
{
	/* A descriptor has 32 bits for an address. */
	arena = alloc_pages_exact(ARENA_SIZE,
				  GFP_KERNEL | GFP_DMA32 | __GFP_ZERO);
	return arena ? 0 : -ENOMEM;
}

void rogue_memory_exit(void)
{
	free_pages_exact(arena, ARENA_SIZE);
}
