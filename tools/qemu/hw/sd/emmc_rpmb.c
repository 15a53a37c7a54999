/*
 * An eMMC's replay-protected memory block
 *
 * Sources: JEDEC JESD84-A441's protocol, as U-Boot 2025.01's rpmb.c speaks it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/kept_file.h"
#include "hw/qdev-properties.h"
#include "hw/sd/emmc_rpmb.h"
#include "hw/sd/emmc_writes.h"
#include "qemu/bswap.h"

#define FILE_FORMAT "eMMC RPMB v1"

#define KEY_SIZE 32
#define BLOCK_SIZE 256
#define BLOCKS (EMMC_RPMB_SIZE / BLOCK_SIZE)
#define WRITE_FRAMES_MAX 2 /* one sector, as EXT_CSD's REL_WR_SEC_C says */

enum {
    REQUEST_NONE,
    REQUEST_PROGRAM_KEY,
    REQUEST_COUNTER,
    REQUEST_WRITE,
    REQUEST_READ,
    REQUEST_RESULT,
};

enum {
    RESULT_OK,
    RESULT_GENERAL_FAILURE,
    RESULT_AUTHENTICATION_FAILURE,
    RESULT_COUNTER_FAILURE,
    RESULT_ADDRESS_FAILURE,
    RESULT_WRITE_FAILURE,
    RESULT_READ_FAILURE,
    RESULT_NO_KEY,
    RESULT_EXPIRED = 0x80,
};

/* Numbers are big-endian, here and in the file. */
typedef struct Frame {
    uint8_t stuff[196];
    uint8_t mac[KEY_SIZE];
    uint8_t data[BLOCK_SIZE];
    uint8_t nonce[16];
    uint32_t counter;
    uint16_t address;
    uint16_t blocks;
    uint16_t result;
    uint16_t type;
} Frame;

QEMU_BUILD_BUG_ON(sizeof(Frame) != EMMC_RPMB_FRAME_SIZE);

struct EmmcRpmb {
    DeviceState parent_obj;

    char *file;
    EmmcWrites *writes;
    struct {
        uint32_t has_key;
        uint32_t counter;
        uint8_t key[KEY_SIZE];
        uint8_t blocks[BLOCKS][BLOCK_SIZE];
    } kept;

    /* The transfer under way. */
    unsigned length;
    unsigned position;
    bool reliable;
    Frame frames[BLOCKS];

    Frame question; /* what the next read answers */
    Frame outcome; /* of the last write, or of programming the key */
    Frame last_counter;

    bool fail_writes;
    bool drop_writes;
    bool replay_counter;
};

static void rpmb_mac(EmmcRpmb *s, const Frame *frames, unsigned count,
                     uint8_t *mac)
{
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, s->kept.key, KEY_SIZE);
    size_t start = offsetof(Frame, data);
    gsize size = KEY_SIZE;

    for (unsigned i = 0; i < count; i++) {
        g_hmac_update(hmac, (const uint8_t *)&frames[i] + start,
                      sizeof(Frame) - start);
    }
    g_hmac_get_digest(hmac, mac, &size);
    g_hmac_unref(hmac);
}

static bool rpmb_expired(EmmcRpmb *s)
{
    return s->kept.counter == UINT32_MAX;
}

static void rpmb_finish(EmmcRpmb *s, Frame *frame, unsigned request,
                        unsigned result)
{
    frame->type = cpu_to_be16(request << 8);
    frame->result =
        cpu_to_be16(result | (rpmb_expired(s) ? RESULT_EXPIRED : 0));
}

static void rpmb_sign(EmmcRpmb *s, Frame *frames, unsigned count)
{
    if (s->kept.has_key) {
        rpmb_mac(s, frames, count, frames[count - 1].mac);
    }
}

static void rpmb_store_key(void *opaque)
{
    EmmcRpmb *s = opaque;

    memcpy(s->kept.key, s->frames[0].mac, KEY_SIZE);
    s->kept.has_key = cpu_to_be32(1);
    kept_file_save(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept));
}

static unsigned rpmb_program_key(EmmcRpmb *s)
{
    if (!s->reliable || s->length != 1) {
        return RESULT_GENERAL_FAILURE;
    }
    if (s->kept.has_key || s->fail_writes) {
        return RESULT_WRITE_FAILURE;
    }
    emmc_writes_atomic(s->writes, EMMC_RPMB_AREA, 0, rpmb_store_key, s);
    return RESULT_OK;
}

static unsigned rpmb_check_write(EmmcRpmb *s)
{
    const Frame *last = &s->frames[s->length - 1];
    uint8_t mac[KEY_SIZE];

    if (!s->kept.has_key) {
        return RESULT_NO_KEY;
    }
    if (!s->reliable || s->length > WRITE_FRAMES_MAX ||
        be16_to_cpu(last->blocks) != s->length) {
        return RESULT_GENERAL_FAILURE;
    }
    if (rpmb_expired(s)) {
        return RESULT_WRITE_FAILURE;
    }
    if (be16_to_cpu(last->address) + s->length > BLOCKS) {
        return RESULT_ADDRESS_FAILURE;
    }
    rpmb_mac(s, s->frames, s->length, mac);
    if (memcmp(mac, last->mac, KEY_SIZE) != 0) {
        return RESULT_AUTHENTICATION_FAILURE;
    }
    if (last->counter != s->kept.counter) {
        return RESULT_COUNTER_FAILURE;
    }
    return s->fail_writes ? RESULT_WRITE_FAILURE : RESULT_OK;
}

static void rpmb_store_blocks(void *opaque)
{
    EmmcRpmb *s = opaque;
    unsigned address = be16_to_cpu(s->frames[s->length - 1].address);

    if (s->drop_writes) {
        return;
    }
    for (unsigned i = 0; i < s->length; i++) {
        memcpy(s->kept.blocks[address + i], s->frames[i].data, BLOCK_SIZE);
    }
    s->kept.counter = cpu_to_be32(be32_to_cpu(s->kept.counter) + 1);
    kept_file_save(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept));
}

static unsigned rpmb_write(EmmcRpmb *s)
{
    const Frame *last = &s->frames[s->length - 1];
    unsigned result = rpmb_check_write(s);

    if (result == RESULT_OK) {
        emmc_writes_atomic(s->writes, EMMC_RPMB_AREA,
                           be16_to_cpu(last->address), rpmb_store_blocks, s);
    }
    s->outcome.counter = s->kept.counter;
    s->outcome.address = last->address;
    return result;
}

static void rpmb_take_request(EmmcRpmb *s)
{
    unsigned request = be16_to_cpu(s->frames[0].type);
    unsigned result;

    s->question = (Frame){ 0 };
    if (request != REQUEST_PROGRAM_KEY && request != REQUEST_WRITE) {
        if (s->length == 1) {
            s->question = s->frames[0];
        }
        return;
    }

    s->outcome = (Frame){ 0 };
    result = request == REQUEST_WRITE ? rpmb_write(s) : rpmb_program_key(s);
    rpmb_finish(s, &s->outcome, request, result);
    if (request == REQUEST_WRITE) {
        rpmb_sign(s, &s->outcome, 1);
    }
}

static void rpmb_answer_counter(EmmcRpmb *s)
{
    Frame *answer = &s->frames[0];

    if (s->replay_counter && s->last_counter.type) {
        *answer = s->last_counter;
        return;
    }
    memcpy(answer->nonce, s->question.nonce, sizeof(answer->nonce));
    answer->counter = s->kept.counter;
    rpmb_finish(s, answer, REQUEST_COUNTER,
                s->kept.has_key ? RESULT_OK : RESULT_NO_KEY);
    rpmb_sign(s, answer, 1);
    s->last_counter = *answer;
}

static void rpmb_answer_read(EmmcRpmb *s)
{
    unsigned address = be16_to_cpu(s->question.address);
    unsigned result = RESULT_OK;

    if (!s->kept.has_key) {
        result = RESULT_NO_KEY;
    } else if (address + s->length > BLOCKS) {
        result = RESULT_ADDRESS_FAILURE;
    }
    for (unsigned i = 0; i < s->length; i++) {
        Frame *answer = &s->frames[i];

        if (result == RESULT_OK) {
            memcpy(answer->data, s->kept.blocks[address + i], BLOCK_SIZE);
        }
        memcpy(answer->nonce, s->question.nonce, sizeof(answer->nonce));
        answer->address = s->question.address;
        answer->blocks = cpu_to_be16(s->length);
        rpmb_finish(s, answer, REQUEST_READ, result);
    }
    rpmb_sign(s, s->frames, s->length);
}

static void rpmb_answer(EmmcRpmb *s)
{
    unsigned request = be16_to_cpu(s->question.type);

    memset(s->frames, 0, s->length * sizeof(Frame));
    if (request == REQUEST_READ) {
        rpmb_answer_read(s);
    } else if (request == REQUEST_COUNTER && s->length == 1) {
        rpmb_answer_counter(s);
    } else if (request == REQUEST_RESULT && s->outcome.type) {
        s->frames[0] = s->outcome;
    } else {
        rpmb_finish(s, &s->frames[0], REQUEST_NONE, RESULT_GENERAL_FAILURE);
    }
    s->question = (Frame){ 0 };
}

void emmc_rpmb_reset(EmmcRpmb *s)
{
    emmc_rpmb_start(s, 0, false);
    s->question = (Frame){ 0 };
    s->outcome = (Frame){ 0 };
}

void emmc_rpmb_start(EmmcRpmb *s, unsigned frames, bool reliable)
{
    s->length = frames <= BLOCKS ? frames : 0;
    s->position = 0;
    s->reliable = reliable;
    memset(s->frames, 0, s->length * sizeof(Frame));
}

void emmc_rpmb_put(EmmcRpmb *s, const uint8_t *frame)
{
    if (s->position == s->length) {
        return;
    }
    memcpy(&s->frames[s->position++], frame, sizeof(Frame));
    if (s->position == s->length) {
        rpmb_take_request(s);
    }
}

void emmc_rpmb_get(EmmcRpmb *s, uint8_t *frame)
{
    Frame failure = { .result = cpu_to_be16(RESULT_GENERAL_FAILURE) };

    if (s->position == s->length) {
        memcpy(frame, &failure, sizeof(Frame));
        return;
    }
    if (s->position == 0) {
        rpmb_answer(s);
    }
    memcpy(frame, &s->frames[s->position++], sizeof(Frame));
}

static void rpmb_realize(DeviceState *dev, Error **errp)
{
    EmmcRpmb *s = EMMC_RPMB(dev);

    kept_file_load(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept), errp);
}

static void rpmb_class_init(ObjectClass *oc, void *data)
{
    static PropertyInfo live_switch;
    static const Property properties[] = {
        DEFINE_PROP_STRING("file", EmmcRpmb, file),
        DEFINE_PROP_LINK("writes", EmmcRpmb, writes, TYPE_EMMC_WRITES,
                         EmmcWrites *),
        DEFINE_PROP("fail-writes", EmmcRpmb, fail_writes, live_switch, bool),
        DEFINE_PROP("drop-writes", EmmcRpmb, drop_writes, live_switch, bool),
        DEFINE_PROP("replay-counter", EmmcRpmb, replay_counter, live_switch,
                    bool),
    };

    live_switch = qdev_prop_bool;
    live_switch.realized_set_allowed = true;
    device_class_set_props(DEVICE_CLASS(oc), properties);
    DEVICE_CLASS(oc)->realize = rpmb_realize;
}

static const TypeInfo rpmb_types[] = { {
    .name = TYPE_EMMC_RPMB,
    .parent = TYPE_DEVICE,
    .instance_size = sizeof(EmmcRpmb),
    .class_init = rpmb_class_init,
} };

DEFINE_TYPES(rpmb_types)
