// SPDX-License-Identifier: GPL-2.0+
/*
 * The record is kept in two copies, which are written in turn. A torn write
 * fails its checksum, and leaves the other copy in force.
 */

#include <memalign.h>
#include <linux/build_bug.h>
#include <linux/stddef.h>
#include <linux/string.h>
#include <u-boot/crc.h>

#include "emmc.h"
#include "layout.h"
#include "record_store.h"
#include "rpmb.h"

#define FORMAT	"cna boot record"
#define VERSION 1
#define COPIES	2

/* Little-endian. Every later version keeps the first two fields and the last.
 */
struct copy {
	char format[sizeof(FORMAT)];
	u32 version;
	u32 sequence;
	struct record record;
	u8 unused[24];
	u32 crc;
};

static_assert(sizeof(struct copy) == RPMB_BLOCK_SIZE);

static bool in_rpmb;
static const char *store_failure;
static struct copy newest;
static uint next_copy;

void record_store_open(enum cna_secret secret)
{
	in_rpmb = secret != CNA_SECRET_DEVELOPMENT;
	if (!in_rpmb)
		emmc_unprotect_sectors(RECORD_SECTOR(0),
				       COUNT_SECTOR + 1 - RECORD_SECTOR(0));
}

void record_store_fail(const char *reason)
{
	store_failure = reason;
}

static const char *read_copy(uint index, struct copy *copy)
{
	ALLOC_CACHE_ALIGN_BUFFER(u8, sector, SECTOR_SIZE);

	if (in_rpmb)
		return rpmb_read(RECORD_RPMB_BLOCK(index), copy);

	if (emmc_read(RECORD_SECTOR(index), 1, sector))
		return "its sector cannot be read";
	memcpy(copy, sector, sizeof(*copy));

	return NULL;
}

static const char *write_copy(uint index, const struct copy *copy)
{
	ALLOC_CACHE_ALIGN_BUFFER(u8, sector, SECTOR_SIZE);
	u32 counter;

	if (in_rpmb)
		return rpmb_write(RECORD_RPMB_BLOCK(index), copy, &counter);

	memset(sector, 0, SECTOR_SIZE);
	memcpy(sector, copy, sizeof(*copy));
	if (emmc_write(RECORD_SECTOR(index), 1, sector))
		return "its sector cannot be written";

	return NULL;
}

static u32 checksum(const struct copy *copy)
{
	return crc32(0, (const u8 *)copy, offsetof(struct copy, crc));
}

static const char *find_newest(void)
{
	uint index, torn = 0;
	bool found = false;

	newest = (struct copy){ .format = FORMAT, .version = VERSION };
	record_init(&newest.record);
	next_copy = 0;

	for (index = 0; index < COPIES; index++) {
		struct copy copy;
		const char *failure = read_copy(index, &copy);
		bool whole;

		if (failure)
			return failure;
		/* A card that was never written may hold anything. */
		if (memcmp(copy.format, FORMAT, sizeof(FORMAT)))
			continue;
		whole = copy.crc == checksum(&copy);
		if (whole && copy.version > VERSION)
			return "a later boot loader wrote it";

		if (!whole || copy.version != VERSION ||
		    !record_is_valid(&copy.record)) {
			torn++;
		} else if (!found ||
			   (s32)(copy.sequence - newest.sequence) > 0) {
			found = true;
			newest = copy;
			next_copy = (index + 1) % COPIES;
		}
	}

	/* Only the very first write can tear with no copy before it. */
	if (!found && torn == COPIES)
		return "both of its copies are damaged";

	return NULL;
}

static bool fail(struct record *record, const char *verb, const char *reason)
{
	memset(record, 0, sizeof(*record));

	return result_set(&record->last, CNA_CODE_RECORD_FAILED,
			  "the record cannot be %s: %s", verb, reason);
}

bool record_load(struct record *record)
{
	const char *failure = store_failure ?: find_newest();

	if (failure)
		return fail(record, "used", failure);
	*record = newest.record;

	return true;
}

bool record_save(struct record *record)
{
	struct copy copy = newest, stored;
	const char *failure;

	if (!memcmp(record, &newest.record, sizeof(*record)))
		return true;

	copy.sequence++;
	copy.record = *record;
	copy.crc = checksum(&copy);

	failure = write_copy(next_copy, &copy) ?: read_copy(next_copy, &stored);
	if (!failure && memcmp(&copy, &stored, sizeof(copy)))
		failure = "it reads back differently";
	if (failure)
		return fail(record, "written", failure);

	newest = copy;
	next_copy = (next_copy + 1) % COPIES;

	return true;
}
