// SPDX-License-Identifier: GPL-2.0+
/*
 * A record is kept in two copies, which are written in turn. A torn write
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

#define FORMAT_SIZE 16
#define VERSION	    1
#define COPIES	    2

/* Little-endian. Every later version keeps the first two fields and the last.
 */
struct copy {
	char format[FORMAT_SIZE];
	u32 version;
	u32 sequence;
	struct record record;
	u32 crc;
};

static_assert(sizeof(struct copy) == RPMB_BLOCK_SIZE);

static const char formats[KINDS][FORMAT_SIZE] = {
	[KIND_LINUX] = "cna boot record",
	[KIND_FIRMWARE] = "cna fw record",
};

static bool in_rpmb;
static const char *store_failure;
static struct store {
	struct copy newest;
	uint next_copy;
} stores[KINDS];

void record_store_open(bool use_rpmb)
{
	u32 first = RECORD_SECTOR(KIND_FIRMWARE, 0);

	in_rpmb = use_rpmb;
	if (!in_rpmb && !IS_ENABLED(CONFIG_XPL_BUILD))
		emmc_unprotect_sectors(first, COUNT_SECTOR + 1 - first);
}

void record_store_fail(const char *reason)
{
	store_failure = reason;
}

static const char *read_copy(enum kind kind, uint index, struct copy *copy)
{
	ALLOC_CACHE_ALIGN_BUFFER(u8, sector, SECTOR_SIZE);

	if (in_rpmb && IS_ENABLED(CONFIG_XPL_BUILD))
		return rpmb_peek(RECORD_RPMB_BLOCK(kind, index), copy);
	if (in_rpmb)
		return rpmb_read(RECORD_RPMB_BLOCK(kind, index), copy);

	if (emmc_read(RECORD_SECTOR(kind, index), 1, sector))
		return "its sector cannot be read";
	memcpy(copy, sector, sizeof(*copy));

	return NULL;
}

static const char *write_copy(enum kind kind, uint index,
			      const struct copy *copy)
{
	ALLOC_CACHE_ALIGN_BUFFER(u8, sector, SECTOR_SIZE);
	u32 counter;

	if (in_rpmb)
		return rpmb_write(RECORD_RPMB_BLOCK(kind, index), copy,
				  &counter);

	memset(sector, 0, SECTOR_SIZE);
	memcpy(sector, copy, sizeof(*copy));
	if (emmc_write(RECORD_SECTOR(kind, index), 1, sector))
		return "its sector cannot be written";

	return NULL;
}

static u32 checksum(const struct copy *copy)
{
	return crc32(0, (const u8 *)copy, offsetof(struct copy, crc));
}

static const char *find_newest(enum kind kind)
{
	struct store *store = &stores[kind];
	struct copy *newest = &store->newest;
	uint index, torn = 0;
	bool found = false;

	*store = (struct store){ .newest.version = VERSION };
	memcpy(newest->format, formats[kind], FORMAT_SIZE);
	record_init(kind, &newest->record);

	for (index = 0; index < COPIES; index++) {
		struct copy copy;
		const char *failure = read_copy(kind, index, &copy);
		bool whole;

		if (failure)
			return failure;
		/* A card that was never written may hold anything. */
		if (memcmp(copy.format, formats[kind], FORMAT_SIZE))
			continue;
		whole = copy.crc == checksum(&copy);
		if (whole && copy.version > VERSION)
			return "a later boot loader wrote it";

		if (!whole || copy.version != VERSION ||
		    !record_is_valid(&copy.record)) {
			torn++;
		} else if (!found ||
			   (s32)(copy.sequence - newest->sequence) > 0) {
			found = true;
			*newest = copy;
			store->next_copy = (index + 1) % COPIES;
		}
	}

	/* A later firmware has more codes, and this one may be its fallback. */
	if (newest->record.last.code >= CNA_CODES)
		newest->record.last = (struct result){};
	newest->record.last.reason[CNA_REASON_SIZE - 1] = '\0';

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

bool record_load(enum kind kind, struct record *record)
{
	const char *failure = store_failure ?: find_newest(kind);

	if (failure)
		return fail(record, "used", failure);
	*record = stores[kind].newest.record;

	return true;
}

bool record_save(enum kind kind, struct record *record)
{
	struct store *store = &stores[kind];
	struct copy copy = store->newest, stored;
	uint index = store->next_copy;
	const char *failure;

	if (!memcmp(record, &copy.record, sizeof(*record)))
		return true;

	copy.sequence++;
	copy.record = *record;
	copy.crc = checksum(&copy);

	failure = write_copy(kind, index, &copy)
			  ?: read_copy(kind, index, &stored);
	if (!failure && memcmp(&copy, &stored, sizeof(copy)))
		failure = "it reads back differently";
	if (failure)
		return fail(record, "written", failure);

	store->newest = copy;
	store->next_copy = (index + 1) % COPIES;

	return true;
}
