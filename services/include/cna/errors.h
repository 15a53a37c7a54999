/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef CNA_ERRORS_H
#define CNA_ERRORS_H

/* Results of CNA's calls, for Linux and for trusted services alike. */
enum cna_result {
	CNA_OK = 0,
	CNA_E_NOT_SUPPORTED = -1, /* no such function */
	CNA_E_INVALID = -2,	  /* an argument is outside its limits */
	CNA_E_DENIED = -3,	  /* the register policy forbids this access */
	CNA_E_RANGE = -4,	  /* memory outside the caller's own */
	CNA_E_CHAIN =
		-5, /* a descriptor is not ready, or its frame has no end */
	CNA_E_LENGTH = -6,  /* a frame is too short or too long */
	CNA_E_STOPPED = -7, /* Linux has not started its side of the MAC */
	CNA_E_AGAIN = -8,   /* not now: nothing was lost, call again later */
};

#endif /* CNA_ERRORS_H */
