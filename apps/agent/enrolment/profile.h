/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A device's name and network: as JSON, and in the store. */

#ifndef PROFILE_H
#define PROFILE_H

#include "api/json_read.h"
#include "settings.h"

#define PROFILE_VERSION	  1U
#define PROFILE_NAME_SIZE 65U

struct profile {
	char name[PROFILE_NAME_SIZE]; /* empty: none */
	struct network network;
};

enum profile_key {
	PROFILE_KEY_VERSION,
	PROFILE_KEY_NAME,
	PROFILE_KEY_ADDRESS,
	PROFILE_KEY_GATEWAY,
	PROFILE_KEY_VLAN,
	PROFILE_KEY_HTTPS_PORT,
	PROFILE_KEYS
};

/* An object's list of keys starts with these. */
#define PROFILE_KEY_NAMES \
	"version", "name", "address", "gateway", "vlan", "https_port"

/* Reads the object's current member, which is one of ours, over the profile. */
void profile_read_member(struct json_reader *reader,
			 const struct json_object *object,
			 struct profile *profile);
/* After the last member. Fails the reader if no host could have the result. */
void profile_check(struct json_reader *reader, const struct json_object *object,
		   struct profile *profile);

/* Adds members to an object. */
void profile_write(struct text *out, const struct profile *profile);
void profile_write_name(struct text *out, const struct profile *profile);

/* What the store does not say is the manifest's. */
struct profile profile_load(const struct network *manifests);
void profile_save(const struct profile *profile,
		  const struct network *manifests);

#endif /* PROFILE_H */
