/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The store on the card, in the CPU's little-endian order. A sector is two
 * blocks, which a torn write may take together, so each holds one thing only:
 * a copy of the root, or a piece of a part.
 */

#ifndef FORMAT_H
#define FORMAT_H

#include "image.h"
#include "rpmb.h"
#include "seal.h"

#define FORMAT_VERSION 1U

#define SECTOR_BLOCKS 2U
#define SECTORS	      (CNA_STORE_BLOCKS / SECTOR_BLOCKS)
#define ROOT_COPIES   2U
/* A commit may need as many new sectors as the last one has. */
#define PIECES_MAX    ((SECTORS - ROOT_COPIES) / 2U)
#define PIECE_SIZE    ((SECTOR_BLOCKS * RPMB_BLOCK_SIZE) - sizeof(struct seal))
#define ROOT_PARTS    12U

struct root {
	uint32_t sequence; /* from 1 */
	uint32_t boots;
	uint32_t boot_mark; /* the RPMB's counter in that boot */
	uint32_t lost;	    /* a set of parts */
	digest_t digests[ROOT_PARTS];
	uint16_t sizes[ROOT_PARTS];
	uint8_t sectors[PIECES_MAX]; /* of each part's pieces in turn */
	uint16_t provisional;	     /* a set of parts */
	uint8_t has_helper; /* Linux has carried this root, or an earlier one */
	uint8_t unused[3];
};

/* Every later version keeps all but the meaning of the root's bytes. */
struct sealed_root {
	char magic[8];
	uint32_t version;
	struct seal seal;
	struct root root;
};

struct sealed_piece {
	struct seal seal;
	uint8_t bytes[PIECE_SIZE];
};

enum root_kind {
	ROOT_NONE, /* never written, so anything */
	ROOT_SPOILED,
	ROOT_GOOD,
	ROOT_NEWER,
};

/* One of a part's pieces. */
struct piece {
	enum store_part part;
	size_t index;  /* in the part */
	size_t offset; /* in an image's bytes */
	size_t size;
	size_t blocks;
	size_t place; /* in the root's sectors */
};

uint16_t format_address(size_t sector);

void format_seal_root(const struct root *root, struct sealed_root *sealed);
enum root_kind format_open_root(const struct sealed_root *sealed,
				struct root *root);

/* False past the part's last. */
bool format_find_piece(const struct root *root, enum store_part part,
		       size_t index, struct piece *piece);
/* With the nonce that it has. */
void format_seal_piece(const struct piece *piece, const struct image *from,
		       struct sealed_piece *sealed);
bool format_open_piece(const struct piece *piece,
		       const struct sealed_piece *sealed, struct image *to);

#endif /* FORMAT_H */
