/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "contents.h"
#include "load.h"

static struct {
	struct piece piece;
	size_t block; /* of the piece */
	struct sealed_piece sealed;
	uint32_t damaged;
} load;

/* Stays at the piece under way, or moves on to one that exists. */
static bool find_piece(const struct root *root)
{
	struct piece *piece = &load.piece;

	for (; piece->part < STORE_PARTS; piece->part++) {
		if (format_find_piece(root, piece->part, piece->index, piece)) {
			return true;
		}
		piece->index = 0U;
	}
	return false;
}

static void finish(struct edition *edition, uint32_t boot_mark)
{
	const struct survey *survey = survey_get();
	const struct root *root = &survey->root;
	struct image *image = &edition->image;
	enum condition condition = CONDITION_NEWER;

	if ((survey->kind == ROOT_SPOILED) || (survey->kind == ROOT_NEWER)) {
		/* guard: store-roots-damaged */
		load.damaged = ALL_PARTS;
	}
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		size_t size = root->sizes[part];

		/* guard: store-pieces-belong */
		if ((size != 0U) &&
		    (seal_digest(&image->bytes[image_offset(part)], size) !=
		     root->digests[part])) {
			load.damaged |= PART_BIT(part);
		}
		image->sizes[part] =
			((load.damaged & PART_BIT(part)) == 0U) ? size : 0U;
	}
	if (survey->kind != ROOT_NEWER) {
		condition = (load.damaged == 0U) ? CONDITION_SOUND
						 : CONDITION_DAMAGED;
	}
	edition->root = survey->sealed;
	contents_adopt(image, root, load.damaged, condition, boot_mark);
}

bool load_next(struct edition *edition, uint32_t boot_mark,
	       struct rpmb_access *access)
{
	const struct root *root = &survey_get()->root;

	if (!find_piece(root)) {
		finish(edition, boot_mark);
		return false;
	}
	*access = (struct rpmb_access){
		.type = RPMB_READ,
		.address = format_address(root->sectors[load.piece.place]) +
			   load.block,
	};
	return true;
}

void load_take(struct edition *edition, const struct rpmb_access *access)
{
	uint8_t *sealed = (uint8_t *)&load.sealed;

	(void)memcpy(&sealed[load.block * RPMB_BLOCK_SIZE], access->data,
		     RPMB_BLOCK_SIZE);
	load.block++;
	if (load.block < load.piece.blocks) {
		return;
	}
	if (!format_open_piece(&load.piece, &load.sealed, &edition->image)) {
		load.damaged |= PART_BIT(load.piece.part);
	}
	load.block = 0U;
	load.piece.index++;
}
