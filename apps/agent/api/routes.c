/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "custody.h"
#include "firewall.h"
#include "image.h"
#include "json_write.h"
#include "keeper.h"
#include "metrics.h"
#include "parts.h"
#include "quarantine.h"
#include "routes.h"
#include "status.h"
#include "update.h"

#define PROMETHEUS "text/plain; version=0.0.4; charset=utf-8"

static enum http_status reset_post(struct exchange *exchange)
{
	enum http_status status = exchange_take_no_options(exchange);

	if (status != HTTP_OK) {
		return status;
	}
	if (custody_of_update() != NULL) {
		custody_of_update()->note_reset();
	}
	exchange->reset = true;
	exchange->awaits_store = keeper_get()->has_store();
	exchange_note(exchange, "reset the board");
	json_put_open(&exchange->answer, NULL, '{');
	json_put_bool(&exchange->answer, "resetting", true);
	if (exchange->awaits_store) {
		keeper_get()->write_unstored(&exchange->answer);
	}
	json_put_close(&exchange->answer, '}');
	return HTTP_ACCEPTED;
}

static const struct sink image_sink = { image_open, image_write };
static const struct sink firmware_sink = { image_open_firmware, image_write };

/* Those of one path stand together. */
static const struct route routes[] = {
	{ "/v1/status", HTTP_GET, ROLE_VIEWER, status_get, NULL, NULL },
	{ "/v1/quarantine", HTTP_GET, ROLE_VIEWER, quarantine_get, NULL, NULL },
	{ "/v1/quarantine", HTTP_PUT, ROLE_OPERATOR, quarantine_put, NULL,
	  NULL },
	{ "/v1/firewall", HTTP_GET, ROLE_VIEWER, firewall_get, NULL, NULL },
	{ "/v1/firewall", HTTP_PUT, ROLE_OPERATOR, firewall_put, NULL, NULL },
	{ "/v1/reset", HTTP_POST, ROLE_OPERATOR, reset_post, NULL, NULL },
	{ "/v1/update", HTTP_GET, ROLE_VIEWER, update_get, NULL, NULL },
	{ "/v1/recover", HTTP_POST, ROLE_OPERATOR, update_recover, NULL, NULL },
	{ "/v1/image", HTTP_PUT, ROLE_OPERATOR, image_finish, &image_sink,
	  NULL },
	{ "/v1/firmware", HTTP_PUT, ROLE_ADMIN, image_finish, &firmware_sink,
	  NULL },
	{ "/v1/boot", HTTP_POST, ROLE_OPERATOR, update_boot, NULL, NULL },
	{ "/v1/confirm", HTTP_POST, ROLE_OPERATOR, update_confirm, NULL, NULL },
	{ "/v1/revert", HTTP_POST, ROLE_OPERATOR, update_revert, NULL, NULL },
	{ "/v1/lease", HTTP_PUT, ROLE_OPERATOR, update_renew_lease, NULL,
	  NULL },
	{ "/metrics", HTTP_GET, ROLE_VIEWER, metrics_get, NULL, PROMETHEUS },
};

/* Ours, and then the parts'. NULL past the last. */
static const struct route *route_at(size_t index)
{
	if (index < COUNT_OF(routes)) {
		return &routes[index];
	}
	index -= COUNT_OF(routes);
	for (const struct api_part *const *part = parts_list(); *part != NULL;
	     part++) {
		if (index < (*part)->route_count) {
			return &(*part)->routes[index];
		}
		index -= (*part)->route_count;
	}
	return NULL;
}

const struct route *route_find(const char *path, enum http_method method)
{
	enum http_method wanted = (method == HTTP_HEAD) ? HTTP_GET : method;
	const struct route *route;

	for (size_t i = 0U; (route = route_at(i)) != NULL; i++) {
		if ((route->method == wanted) &&
		    (strcmp(route->path, path) == 0)) {
			break;
		}
	}
	return route;
}

void route_list_methods(const char *path, struct text *out)
{
	const char *separator = "";

	for (enum http_method method = HTTP_GET; method < HTTP_OTHER;
	     method++) {
		if (route_find(path, method) != NULL) {
			text_add(out, "%s%s", separator,
				 http_method_names[method]);
			separator = ", ";
		}
	}
}

enum http_status route_explain(const char *path, struct text *reason)
{
	const struct route *route;

	for (size_t i = 0U; (route = route_at(i)) != NULL; i++) {
		if (strcmp(route->path, path) == 0) {
			text_add(reason, "%s takes only ", route->path);
			route_list_methods(path, reason);
			return HTTP_METHOD_NOT_ALLOWED;
		}
	}
	text_add(reason, "unknown path; known: %s", routes[0].path);
	for (size_t i = 1U; (route = route_at(i)) != NULL; i++) {
		if (strcmp(route->path, route_at(i - 1U)->path) != 0) {
			text_add(reason, ", %s", route->path);
		}
	}
	return HTTP_NOT_FOUND;
}
