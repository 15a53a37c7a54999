/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What has happened to the store in this life of the agent. */

#ifndef TALLY_H
#define TALLY_H

#include <stdint.h>

enum tally {
	/* Errors: a message that is none of the protocol's, */
	TALLY_MALFORMED,
	TALLY_UNASKED,	  /* an answer to no frame that is out */
	TALLY_UNTRUE,	  /* a frame that is forged, old or another's */
	TALLY_UNANSWERED, /* a frame that the courier let drop */
	TALLY_FAILED,	  /* the courier could not reach the card */
	TALLY_REFUSED,	  /* by the card */
	TALLY_MISREAD,	  /* a block that did not read back as written */
	TALLY_ERRORS,
	TALLY_COMMITS = TALLY_ERRORS,
	TALLY_WRITES,
	TALLIES
};

void tally_count(enum tally tally);
uint64_t tally_get(enum tally tally);

#endif /* TALLY_H */
