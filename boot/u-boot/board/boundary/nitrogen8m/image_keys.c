// SPDX-License-Identifier: GPL-2.0+
/*
 * Only the agent can write to the mailbox that the answers come from, and a
 * reset empties it. No Linux has run since then. The agent may be flawed, so it
 * can take keys away, but adds none that a built-in key has not endorsed.
 */

#include <hexdump.h>
#include <image.h>
#include <time.h>
#include <vsprintf.h>
#include <asm/global_data.h>
#include <asm/unaligned.h>
#include <linux/libfdt.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <u-boot/rsa-mod-exp.h>

#include "channel.h"
#include "courier.h"
#include "fit_check.h"
#include "image_keys.h"

#include <cna/image_keys.h>

DECLARE_GLOBAL_DATA_PTR;

#define ANSWER_MS 1000
/* For an agent that is restarting, or storing a change. */
#define FETCH_MS  20000

#define NAME_LENGTH (2 * sizeof(struct cna_key_name))
#define REVOKED	    "cna,revoked"
#define UNENDORSED  "cna,unendorsed"

/* Eight keys of 4,096 bits take some 10 KiB. */
static u8 tree[SZ_16K] __aligned(8);

static int built_in_keys(void)
{
	return fdt_subnode_offset(gd->fdt_blob, 0, FIT_SIG_NODENAME);
}

static bool read_name(const char *text, struct cna_key_name *name)
{
	return text && strlen(text) == NAME_LENGTH &&
	       !hex2bin(name->bytes, text, sizeof(name->bytes));
}

/* A key without such a name could not be revoked, so it does not count. */
static bool get_name(int key, struct cna_key_name *name)
{
	return read_name(fdt_getprop(gd->fdt_blob, key, FIT_KEY_HINT, NULL),
			 name);
}

const char *image_key_objection(const void *keys, const char *text)
{
	struct cna_key_name name;
	int size = 0, i;
	const struct cna_key_name *revoked =
		fdt_getprop(keys, 0, REVOKED, &size);
	int all = fdt_subnode_offset(keys, 0, FIT_SIG_NODENAME);

	if (!revoked || all < 0 || !read_name(text, &name))
		return NULL;
	for (i = 0; i < size / sizeof(name); i++) {
		if (!memcmp(&revoked[i], &name, sizeof(name)))
			return "is revoked";
	}
	if (fdt_getprop(keys, fdt_subnode_offset(keys, all, text), UNENDORSED,
			NULL))
		return "is not endorsed by a built-in key";

	return NULL;
}

static bool is_sound(const struct cna_keys_answer *answer)
{
	return answer->version == CNA_IMAGE_KEYS_VERSION &&
	       answer->revoked_count <= CNA_KEYS_REVOKED_MAX &&
	       answer->added_count <= CNA_KEYS_ADDED_MAX &&
	       answer->piece_size <= CNA_KEY_SIZE_MAX;
}

static bool ask(uint index, struct cna_keys_answer *answer)
{
	static u32 last_id;
	struct cna_keys_question question = {
		.topic = CNA_TOPIC_IMAGE_KEYS,
		.version = CNA_IMAGE_KEYS_VERSION,
		.index = index,
		.id = ++last_id,
	};
	u8 message[CNA_MESSAGE_MAX];
	int keys = built_in_keys(), key;

	for (key = keys < 0 ? keys : fdt_first_subnode(gd->fdt_blob, keys);
	     key >= 0 && question.built_in_count < CNA_KEYS_BUILT_IN_MAX;
	     key = fdt_next_subnode(gd->fdt_blob, key)) {
		if (get_name(key, &question.built_in[question.built_in_count]))
			question.built_in_count++;
	}
	if (!channel_send(&question, sizeof(question), ANSWER_MS))
		return false;

	/* An earlier question's answer may come first. */
	do {
		if (channel_take(CNA_TOPIC_IMAGE_KEYS, message, ANSWER_MS) !=
		    sizeof(*answer))
			return false;
		memcpy(answer, message, sizeof(*answer));
	} while (answer->id != question.id);

	return is_sound(answer);
}

bool image_keys_are_stored(void)
{
	enum cna_secret secret;
	ulong version;

	return monitor_get_version(&version, &secret) &&
	       secret == CNA_SECRET_FUSED &&
	       monitor_has_closed(CNA_CLOSED_STORE);
}

void image_keys_announce(void)
{
	struct cna_keys_answer answer;

	/* New names are a change, which a reset into the hold must not lose. */
	if (image_keys_are_stored() && ask(0, &answer) &&
	    answer.state == CNA_KEYS_UNSTORED)
		courier_catch_up();
}

static bool has_endorsed(int key, const struct cna_keys_answer *modulus,
			 struct cna_keys_answer *signature)
{
	const char *required = fit_text(gd->fdt_blob, key, FIT_KEY_REQUIRED);
	const struct image_region text[] = {
		{ CNA_KEY_ENDORSEMENT, sizeof(CNA_KEY_ENDORSEMENT) - 1 },
		{ modulus->piece, modulus->piece_size },
	};
	struct image_sign_info info = {
		.name = fit_text(gd->fdt_blob, key, FIT_ALGO_PROP),
		.padding = image_get_padding_algo("pkcs-1.5"),
		.fdt_blob = gd->fdt_blob,
		.required_keynode = key,
	};

	if (!required || strcmp(required, "conf") || !info.name)
		return false;
	info.checksum = image_get_checksum_algo(info.name);
	info.crypto = image_get_crypto_algo(info.name);

	return info.checksum && info.crypto &&
	       !info.crypto->verify(&info, text, ARRAY_SIZE(text),
				    signature->piece, signature->piece_size);
}

/* A revoked key may endorse: that is how it hands over to its successor. */
static bool is_endorsed(const struct cna_keys_answer *modulus,
			struct cna_keys_answer *signature)
{
	int keys = built_in_keys(), key;

	if (keys < 0)
		return false;

	fdt_for_each_subnode(key, gd->fdt_blob, keys)
	{
		if (has_endorsed(key, modulus, signature))
			return true;
	}

	return false;
}

/*
 * rsa_gen_key_prop() overruns its heap on a long exponent. So it gets no DER of
 * the agent's, but an RSAPublicKey (RFC 8017) that is made here.
 */
static struct key_prop *expand(const u8 *modulus, uint size)
{
	static const u8 head[] = { 0x30, 0x82, 0, 0, 0x02, 0x82, 0, 0, 0x00 };
	static const u8 exponent[] = { 0x02, 0x03, 0x01, 0x00, 0x01 };
	u8 der[sizeof(head) + CNA_KEY_SIZE_MAX + sizeof(exponent)];
	uint total = sizeof(head) + size + sizeof(exponent);
	struct key_prop *key;

	if (!cna_is_modulus(modulus, size))
		return NULL;
	memcpy(der, head, sizeof(head));
	put_unaligned_be16(total - 4, &der[2]);
	put_unaligned_be16(size + 1, &der[6]);
	memcpy(&der[sizeof(head)], modulus, size);
	memcpy(&der[sizeof(head) + size], exponent, sizeof(exponent));

	return rsa_gen_key_prop(der, total, &key) ? NULL : key;
}

/* These write the tree from start to end, and are true if that went well. */

static bool put_built_in(int key, const struct cna_keys_answer *answer)
{
	const void *blob = gd->fdt_blob;
	struct cna_key_name name;
	int property, size, i;

	if (!get_name(key, &name))
		return true;
	for (i = 0; i < answer->revoked_count; i++) {
		/* guard: image-key-revoked */
		if (!memcmp(&answer->revoked[i], &name, sizeof(name)))
			return true;
	}

	if (fdt_begin_node(tree, fdt_get_name(blob, key, NULL)))
		return false;
	fdt_for_each_property_offset(property, blob, key)
	{
		const char *label;
		const void *value =
			fdt_getprop_by_offset(blob, property, &label, &size);

		if (!value || fdt_property(tree, label, value, size))
			return false;
	}

	return !fdt_end_node(tree);
}

/* Only to explain a refusal: the verifier skips a node that is not required. */
static bool put_unendorsed(const char *name)
{
	return !fdt_begin_node(tree, name) &&
	       !fdt_property_u32(tree, UNENDORSED, 1) && !fdt_end_node(tree);
}

/* As `mkimage -K -r` would. */
static bool put_added(const struct cna_keys_answer *modulus,
		      struct cna_keys_answer *signature)
{
	char name[NAME_LENGTH + 1] = {}, algo[sizeof("sha256,rsa4096")];
	struct key_prop *key;
	bool failed;

	bin2hex(name, &modulus->key_name, sizeof(modulus->key_name));
	/* guard: image-key-endorsed */
	if (!is_endorsed(modulus, signature))
		return put_unendorsed(name);
	key = expand(modulus->piece, modulus->piece_size);
	if (!key)
		return false;
	snprintf(algo, sizeof(algo), "sha256,rsa%d", key->num_bits);

	failed = fdt_begin_node(tree, name) ||
		 fdt_property_string(tree, FIT_KEY_REQUIRED, "conf") ||
		 fdt_property_string(tree, FIT_ALGO_PROP, algo) ||
		 fdt_property_string(tree, FIT_KEY_HINT, name) ||
		 fdt_property_u32(tree, "rsa,num-bits", key->num_bits) ||
		 fdt_property_u32(tree, "rsa,n0-inverse", key->n0inv) ||
		 fdt_property(tree, "rsa,exponent", key->public_exponent,
			      (int)key->exp_len) ||
		 fdt_property(tree, "rsa,modulus", key->modulus,
			      key->num_bits / 8) ||
		 fdt_property(tree, "rsa,r-squared", key->rr,
			      key->num_bits / 8) ||
		 fdt_end_node(tree);
	rsa_free_key_prop(key);

	return !failed;
}

static bool put_all_but_added(const struct cna_keys_answer *answer)
{
	int keys = built_in_keys(), key;

	if (fdt_create(tree, sizeof(tree)) || fdt_finish_reservemap(tree) ||
	    fdt_begin_node(tree, "") ||
	    fdt_property(tree, REVOKED, answer->revoked,
			 answer->revoked_count *
				 (int)sizeof(answer->revoked[0])) ||
	    fdt_begin_node(tree, FIT_SIG_NODENAME) ||
	    fdt_property_string(tree, "required-mode", "any"))
		return false;
	if (keys < 0)
		return true;

	fdt_for_each_subnode(key, gd->fdt_blob, keys)
	{
		if (!put_built_in(key, answer))
			return false;
	}

	return true;
}

static bool put_end(void)
{
	/* Of /signature, and then of the root. */
	if (fdt_end_node(tree))
		return false;

	return !fdt_end_node(tree) && !fdt_finish(tree);
}

/* Returns NULL, or what is wrong. With @again set, that may pass. */
static const char *fetch_once(bool *again)
{
	struct cna_keys_answer answer, modulus;
	u32 revision = 0;
	uint index = 0;

	do {
		*again = true;
		if (!ask(index, &answer))
			return "the agent does not say which image keys count";
		if (answer.state == CNA_KEYS_UNSTORED ||
		    (index && answer.revision != revision))
			return "the latest change to the image keys is not stored";
		revision = answer.revision;

		*again = false;
		if (answer.state != CNA_KEYS_STORED)
			return "a change to the image keys was lost, so an admin must confirm them";
		if (!index && !put_all_but_added(&answer))
			return "the image keys do not fit";
		if (index % CNA_KEY_PIECES == CNA_KEY_MODULUS)
			modulus = answer;
		else if (!put_added(&modulus, &answer))
			return "an image key cannot be used";
	} while (++index < answer.added_count * CNA_KEY_PIECES);

	return put_end() ? NULL : "the image keys do not fit";
}

const void *image_keys_fetch(struct result *why)
{
	ulong start = get_timer(0);
	const char *failure;
	bool again;

	while ((failure = fetch_once(&again))) {
		if (!again || get_timer(start) >= FETCH_MS) {
			result_set(why, CNA_CODE_NO_KEY, "%s", failure);
			return NULL;
		}
		courier_wait();
	}

	return tree;
}
