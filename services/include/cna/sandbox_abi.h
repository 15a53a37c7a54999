/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Between the monitor and a sandboxed service's SDK. The assembler and the
 * linker read this too, so the numbers have no suffix.
 */

#ifndef CNA_SANDBOX_ABI_H
#define CNA_SANDBOX_ABI_H

/*
 * The service's address space. The image is code, constants and initial data.
 * Each life starts with registers of zero, and sets up its RAM from the image.
 */
#define CNA_SANDBOX_IMAGE_BASE 0x00100000 /* also the entry point */
#define CNA_SANDBOX_RAM_BASE   0x10000000

#define CNA_SANDBOX_MANIFEST 0x30000000 /* read only */
#define CNA_SANDBOX_KEPT     0x30010000 /* a page that outlasts a restart */
#define CNA_SANDBOX_STAGING  0x34000000 /* CNA_IMAGE_MAX bytes, in a hold */

/*
 * A call is an SVC with its number in x8 and its arguments in x0 to x2. The
 * result is in x0, and every other register is kept.
 */
#define CNA_CALL_VERSION 1
#define CNA_CALL(index)	 ((CNA_CALL_VERSION << 16) | (index))

#define CNA_CALL_RUN_DONE	    CNA_CALL(0) /* returns when the next run starts */
#define CNA_CALL_RECEIVE	    CNA_CALL(1)
#define CNA_CALL_SEND		    CNA_CALL(2)
#define CNA_CALL_NOW_US		    CNA_CALL(3)
#define CNA_CALL_GET_ENDPOINT	    CNA_CALL(4)
#define CNA_CALL_SET_IP		    CNA_CALL(5)
#define CNA_CALL_GET_STATUS	    CNA_CALL(6)
#define CNA_CALL_SET_QUARANTINE	    CNA_CALL(7)
#define CNA_CALL_SET_POLICY	    CNA_CALL(8)
#define CNA_CALL_GET_POLICY	    CNA_CALL(9)
#define CNA_CALL_GET_SECRETS	    CNA_CALL(10)
#define CNA_CALL_RESET_BOARD	    CNA_CALL(11)
#define CNA_CALL_UPDATE_STATUS	    CNA_CALL(12)
#define CNA_CALL_UPDATE_REQUEST	    CNA_CALL(13)
#define CNA_CALL_UPDATE_BEGIN	    CNA_CALL(14)
#define CNA_CALL_UPDATE_WRITE	    CNA_CALL(15)
#define CNA_CALL_UPDATE_SUBMIT	    CNA_CALL(16)
#define CNA_CALL_UPDATE_RENEW_LEASE CNA_CALL(17)
#define CNA_CALL_LOAD_RULES	    CNA_CALL(18)
#define CNA_CALL_READ_RULES	    CNA_CALL(19)
#define CNA_CALL_READ_UPDATE	    CNA_CALL(20)
#define CNA_CALL_HAND_OVER	    CNA_CALL(21)
#define CNA_CALL_SET_PEERS	    CNA_CALL(23)
#define CNA_CALL_TAKE_MESSAGE	    CNA_CALL(25)
#define CNA_CALL_SEND_MESSAGE	    CNA_CALL(26)
#define CNA_CALL_GET_DEVICE	    CNA_CALL(27)
#define CNA_CALL_KEEP_NOTE	    CNA_CALL(28)
#define CNA_CALL_RPMB_MAC	    CNA_CALL(29)

/* 56 new secret bits, or an error of CNA_CALL_GET_SECRETS. It uses no seed up.
 */
#define CNA_CALL_GET_CANARY CNA_CALL(24)

/*
 * The SDK itself answers the calls about a policy, an upload and an update's
 * status. Made as an SVC, they go on at this address with the caller's stack
 * and arguments, the number in x3, and end with CNA_CALL_RETURN.
 */
#define CNA_SANDBOX_CALL_ENTRY 0x00100040
#define CNA_CALL_RETURN	       CNA_CALL(22) /* x0 the caller's result */

#endif /* CNA_SANDBOX_ABI_H */
