/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "format.h"

#define MAGIC	    "cnastore"
/* A root's label is its version. */
#define PIECE_LABEL 0x80000000U

#define DIVIDE_UP(size, unit) (((size) + (unit)-1U) / (unit))

_Static_assert(sizeof(struct sealed_root) == RPMB_BLOCK_SIZE,
	       "one write commits");
_Static_assert(STORE_PARTS <= ROOT_PARTS, "the root names every part");
_Static_assert((IMAGE_SIZE / PIECE_SIZE) + STORE_PARTS <= PIECES_MAX,
	       "the card has room for every part, twice");

uint16_t format_address(size_t sector)
{
	return (uint16_t)(CNA_STORE_FIRST_BLOCK + (sector * SECTOR_BLOCKS));
}

static size_t pieces_before(const struct root *root, size_t part)
{
	size_t count = 0U;

	for (size_t i = 0U; i < part; i++) {
		count += DIVIDE_UP(root->sizes[i], PIECE_SIZE);
	}
	return count;
}

void format_seal_root(const struct root *root, struct sealed_root *sealed)
{
	*sealed = (struct sealed_root){ .version = FORMAT_VERSION,
					.root = *root };
	(void)memcpy(sealed->magic, MAGIC, sizeof(sealed->magic));
	seal_renew(&sealed->seal);
	seal_close(&sealed->seal, sealed->version, &sealed->root,
		   sizeof(*root));
}

/* A later firmware may have more parts, or larger ones. */
static bool fits(const struct root *root)
{
	for (size_t i = 0U; i < ROOT_PARTS; i++) {
		if (root->sizes[i] >
		    ((i < STORE_PARTS) ? image_capacity(i) : 0U)) {
			return false;
		}
	}
	for (size_t i = pieces_before(root, STORE_PARTS); i > 0U; i--) {
		if ((root->sectors[i - 1U] < ROOT_COPIES) ||
		    (root->sectors[i - 1U] >= SECTORS)) {
			return false;
		}
	}
	return true;
}

enum root_kind format_open_root(const struct sealed_root *sealed,
				struct root *root)
{
	if (memcmp(sealed->magic, MAGIC, sizeof(sealed->magic)) != 0) {
		return ROOT_NONE;
	}
	*root = sealed->root;
	if (!seal_open(&sealed->seal, sealed->version, root, sizeof(*root))) {
		return ROOT_SPOILED;
	}
	return ((sealed->version == FORMAT_VERSION) && fits(root)) ? ROOT_GOOD
								   : ROOT_NEWER;
}

bool format_find_piece(const struct root *root, enum store_part part,
		       size_t index, struct piece *piece)
{
	size_t start = index * PIECE_SIZE;
	size_t size;

	if (start >= root->sizes[part]) {
		return false;
	}
	size = root->sizes[part] - start;
	size = (size < PIECE_SIZE) ? size : PIECE_SIZE;
	*piece = (struct piece){
		.part = part,
		.index = index,
		.offset = image_offset(part) + start,
		.size = size,
		.blocks =
			DIVIDE_UP(sizeof(struct seal) + size, RPMB_BLOCK_SIZE),
		.place = pieces_before(root, part) + index,
	};
	return true;
}

static uint32_t label_of(const struct piece *piece)
{
	return PIECE_LABEL | ((uint32_t)piece->part << 8) |
	       (uint32_t)piece->index;
}

void format_seal_piece(const struct piece *piece, const struct image *from,
		       struct sealed_piece *sealed)
{
	(void)memset(sealed->bytes, 0, sizeof(sealed->bytes));
	(void)memcpy(sealed->bytes, &from->bytes[piece->offset], piece->size);
	seal_close(&sealed->seal, label_of(piece), sealed->bytes, piece->size);
}

bool format_open_piece(const struct piece *piece,
		       const struct sealed_piece *sealed, struct image *to)
{
	uint8_t *bytes = &to->bytes[piece->offset];

	(void)memcpy(bytes, sealed->bytes, piece->size);
	return seal_open(&sealed->seal, label_of(piece), bytes, piece->size);
}
