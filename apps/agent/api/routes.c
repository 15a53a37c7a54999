/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "firewall.h"
#include "image.h"
#include "json_write.h"
#include "metrics.h"
#include "quarantine.h"
#include "routes.h"
#include "status.h"
#include "update.h"

#define JSON	   "application/json"
#define PROMETHEUS "text/plain; version=0.0.4; charset=utf-8"

static enum http_status reset_post(struct exchange *exchange)
{
	enum http_status status = exchange_take_no_options(exchange);

	if (status != HTTP_OK) {
		return status;
	}
	exchange->reset = true;
	json_put_open(&exchange->answer, NULL, '{');
	json_put_bool(&exchange->answer, "resetting", true);
	json_put_close(&exchange->answer, '}');
	return HTTP_ACCEPTED;
}

static const struct sink image_sink = { image_open, image_write };

/* Those of one path stand together. */
static const struct route routes[] = {
	{ "/v1/status", HTTP_GET, JSON, status_get, NULL },
	{ "/v1/quarantine", HTTP_GET, JSON, quarantine_get, NULL },
	{ "/v1/quarantine", HTTP_PUT, JSON, quarantine_put, NULL },
	{ "/v1/firewall", HTTP_GET, JSON, firewall_get, NULL },
	{ "/v1/firewall", HTTP_PUT, JSON, firewall_put, NULL },
	{ "/v1/reset", HTTP_POST, JSON, reset_post, NULL },
	{ "/v1/update", HTTP_GET, JSON, update_get, NULL },
	{ "/v1/recover", HTTP_POST, JSON, update_recover, NULL },
	{ "/v1/image", HTTP_PUT, JSON, image_finish, &image_sink },
	{ "/v1/boot", HTTP_POST, JSON, update_boot, NULL },
	{ "/v1/confirm", HTTP_POST, JSON, update_confirm, NULL },
	{ "/v1/revert", HTTP_POST, JSON, update_revert, NULL },
	{ "/v1/lease", HTTP_PUT, JSON, update_renew_lease, NULL },
	{ "/metrics", HTTP_GET, PROMETHEUS, metrics_get, NULL },
};

const struct route *route_find(const char *path, enum http_method method)
{
	enum http_method wanted = (method == HTTP_HEAD) ? HTTP_GET : method;

	for (size_t i = 0U; i < COUNT_OF(routes); i++) {
		if ((routes[i].method == wanted) &&
		    (strcmp(routes[i].path, path) == 0)) {
			return &routes[i];
		}
	}
	return NULL;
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
	for (size_t i = 0U; i < COUNT_OF(routes); i++) {
		if (strcmp(routes[i].path, path) == 0) {
			text_add(reason, "%s takes only ", routes[i].path);
			route_list_methods(path, reason);
			return HTTP_METHOD_NOT_ALLOWED;
		}
	}
	text_add(reason, "unknown path; known: %s", routes[0].path);
	for (size_t i = 1U; i < COUNT_OF(routes); i++) {
		if (strcmp(routes[i].path, routes[i - 1U].path) != 0) {
			text_add(reason, ", %s", routes[i].path);
		}
	}
	return HTTP_NOT_FOUND;
}
