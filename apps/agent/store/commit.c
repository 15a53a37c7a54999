/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "commit.h"
#include "contents.h"

/* Its bytes are made anew for each use, which saves a copy of the store. */
struct block {
	struct seal seal; /* of its piece */
	uint8_t part;
	uint8_t index; /* of the piece */
	uint8_t half;  /* of the sector */
	bool is_written;
};

static struct {
	const struct image *image;
	struct sealed_root base;
	struct root root;
	struct sealed_root sealed;
	bool is_taken[SECTORS];
	struct block blocks[PIECES_MAX * SECTOR_BLOCKS];
	size_t count;
	size_t checked; /* how many have read back right, since the last write
			 */
	struct block *offered; /* the last write of a piece, */
	uint32_t offered_at;   /* and its counter */
} commit;

static bool is_same_root(const struct sealed_root *one,
			 const struct sealed_root *other)
{
	return memcmp(one, other, sizeof(*one)) == 0;
}

static void spare_sectors_of(const struct root *base)
{
	struct piece piece;

	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		for (size_t i = 0U; format_find_piece(base, part, i, &piece);
		     i++) {
			/* guard: store-live-spared */
			commit.is_taken[base->sectors[piece.place]] = true;
		}
	}
}

/* The sector that has this piece already, or 0. */
static uint8_t find_on_card(const struct piece *piece,
			    const struct edition *edition)
{
	const struct root *base = &survey_get()->root;
	struct piece old;

	if ((contents_condition() != CONDITION_SOUND) ||
	    !format_find_piece(base, piece->part, piece->index, &old)) {
		return 0U;
	}
	if ((base->digests[piece->part] == commit.root.digests[piece->part]) ||
	    (is_same_root(&edition->root, &commit.base) &&
	     (old.size == piece->size) &&
	     (memcmp(&edition->image.bytes[piece->offset],
		     &contents_image()->bytes[piece->offset],
		     piece->size) == 0))) {
		return base->sectors[old.place];
	}
	return 0U;
}

static uint8_t add_piece(const struct piece *piece)
{
	struct block block = { .part = piece->part, .index = piece->index };
	uint8_t sector = ROOT_COPIES;

	/* Two roots together have no more pieces than there are sectors. */
	while (commit.is_taken[sector]) {
		sector++;
	}
	commit.is_taken[sector] = true;
	seal_renew(&block.seal);
	for (; block.half < piece->blocks; block.half++) {
		commit.blocks[commit.count++] = block;
	}
	return sector;
}

void commit_begin(struct edition *edition)
{
	const struct survey *survey = survey_get();
	struct piece piece;

	(void)memset(&commit, 0, sizeof(commit));
	commit.base = survey->sealed;
	contents_begin_commit(&survey->root, &commit.root);
	spare_sectors_of(&survey->root);
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		for (size_t i = 0U;
		     format_find_piece(&commit.root, part, i, &piece); i++) {
			uint8_t sector = find_on_card(&piece, edition);

			commit.root.sectors[piece.place] =
				(sector != 0U) ? sector : add_piece(&piece);
		}
	}
	format_seal_root(&commit.root, &commit.sealed);
	edition->root = commit.sealed;
	edition->image = *contents_image();
	commit.image = &edition->image;
}

static void make_write(const struct block *block, struct rpmb_access *access)
{
	struct sealed_piece sealed = { .seal = block->seal };
	const uint8_t *bytes = (const uint8_t *)&sealed;
	struct piece piece;

	(void)format_find_piece(&commit.root, block->part, block->index,
				&piece);
	format_seal_piece(&piece, commit.image, &sealed);
	*access = (struct rpmb_access){
		.type = RPMB_WRITE,
		.address = format_address(commit.root.sectors[piece.place]) +
			   block->half,
		.counter = survey_get()->counter,
	};
	(void)memcpy(access->data, &bytes[block->half * sizeof(access->data)],
		     sizeof(access->data));
}

/* False once all of them are known to be on the card. */
static bool next_for_pieces(struct rpmb_access *access)
{
	uint32_t counter = survey_get()->counter;

	/* Even without its answer, or Linux could wear the card out. */
	if ((commit.offered != NULL) && (commit.offered_at != counter)) {
		/* guard: store-written-once */
		commit.offered->is_written = true;
	}
	commit.offered = NULL;
	for (size_t i = 0U; i < commit.count; i++) {
		struct block *block = &commit.blocks[i];

		if (!block->is_written) {
			commit.offered = block;
			commit.offered_at = counter;
			commit.checked = 0U;
			make_write(block, access);
			return true;
		}
	}
	/* guard: store-pieces-read-back */
	if (commit.checked < commit.count) {
		make_write(&commit.blocks[commit.checked], access);
		access->type = RPMB_READ;
		return true;
	}
	return false;
}

enum commit_step commit_next(struct rpmb_access *access)
{
	const struct survey *survey = survey_get();
	bool is_committed = is_same_root(&survey->sealed, &commit.sealed);

	if (is_committed &&
	    /* guard: store-root-doubled */
	    survey->is_doubled) {
		contents_end_commit(&commit.root);
		return COMMIT_DONE;
	}
	/* guard: store-base-unchanged */
	if (!is_committed && !is_same_root(&survey->sealed, &commit.base)) {
		return COMMIT_OVERTAKEN;
	}
	if (!is_committed && next_for_pieces(access)) {
		return COMMIT_ACCESS;
	}
	*access =
		(struct rpmb_access){ .type = RPMB_WRITE,
				      .address = format_address(survey->spare),
				      .counter = survey->counter };
	(void)memcpy(access->data, &commit.sealed, sizeof(access->data));
	return COMMIT_ACCESS;
}

bool commit_take(const struct rpmb_access *access)
{
	struct block *block = &commit.blocks[commit.checked];
	struct rpmb_access written;

	if (access->type == RPMB_WRITE) {
		commit.offered->is_written = true;
		return true;
	}
	make_write(block, &written);
	block->is_written =
		memcmp(written.data, access->data, RPMB_BLOCK_SIZE) == 0;
	commit.checked++;
	return block->is_written;
}
