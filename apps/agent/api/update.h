/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The routes that steer an update. image.h has the one that uploads it. */

#ifndef UPDATE_H
#define UPDATE_H

#include <cna/update.h>

#include "exchange.h"

enum http_status update_get(struct exchange *exchange);
enum http_status update_recover(struct exchange *exchange);
enum http_status update_boot(struct exchange *exchange);
enum http_status update_confirm(struct exchange *exchange);
enum http_status update_revert(struct exchange *exchange);
enum http_status update_renew_lease(struct exchange *exchange);

/* A 409 if updates are off. */
enum http_status update_take_status(struct exchange *exchange,
				    struct cna_update_status *update);

bool update_is_firmware_trial(const struct cna_update_status *update);

/* A 409 if another operator is updating the device. */
enum http_status update_admit(struct exchange *exchange);

/* Explains a call's failure. The rule says in which states the call works. */
enum http_status update_refused(struct exchange *exchange, int result,
				const char *rule);

/* Answers 202 with the update object. */
enum http_status update_accepted(struct exchange *exchange);

#endif /* UPDATE_H */
