/*
 * The benchmark's traffic peer: reading a plan that came over QMP
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "enet_peer.h"
#include "hw/net/imx8mq_enet.h"
#include "net/eth.h"
#include "qapi/error.h"
#include "qapi/qapi-builtin-visit.h"

/* An hour, which keeps every sum of times far from overflow. */
#define MAX_NS (3600 * NANOSECONDS_PER_SECOND)

static bool read_time(Visitor *v, const char *name, uint64_t *ns, Error **errp)
{
    if (!visit_type_uint64(v, name, ns, errp)) {
        return false;
    }
    if (*ns > MAX_NS) {
        error_setg(errp, "'%s' is longer than an hour", name);
        return false;
    }
    return true;
}

static bool read_frame(Visitor *v, PeerStream *stream, Error **errp)
{
    g_autofree char *base64 = NULL;
    guchar *bytes;
    gsize length;

    if (!visit_type_str(v, "frame", &base64, errp)) {
        return false;
    }
    bytes = g_base64_decode(base64, &length);
    stream->frame = g_byte_array_new_take(bytes, length);
    if (length < ETH_HLEN || length > ENET_MAX_FRAME ||
        (uint64_t)stream->sequence_offset + 4 > length) {
        error_setg(errp,
                   "a frame of %zu bytes cannot be sent with a sequence "
                   "number at %u",
                   length, stream->sequence_offset);
        return false;
    }
    return true;
}

static bool read_stream(Visitor *v, PeerStream *stream, Error **errp)
{
    bool ok;

    if (!visit_start_struct(v, NULL, NULL, 0, errp)) {
        return false;
    }
    ok = read_time(v, "start-ns", &stream->start_ns, errp) &&
         read_time(v, "interval-ns", &stream->interval_ns, errp) &&
         visit_type_uint64(v, "count", &stream->count, errp) &&
         visit_type_uint32(v, "sequence-offset", &stream->sequence_offset,
                           errp) &&
         read_frame(v, stream, errp) && visit_check_struct(v, errp);
    visit_end_struct(v, NULL);
    return ok;
}

static bool read_streams(Visitor *v, GArray *streams, Error **errp)
{
    uint16_t count;
    bool ok = true;

    if (!visit_type_uint16(v, "stream-count", &count, errp) ||
        !visit_start_list(v, "streams", NULL, 0, errp)) {
        return false;
    }
    g_array_set_size(streams, count);
    for (unsigned i = 0; ok && i < count; i++) {
        ok = read_stream(v, &g_array_index(streams, PeerStream, i), errp);
    }
    ok = ok && visit_check_list(v, errp);
    visit_end_list(v, NULL);
    return ok;
}

static bool read_copy_routines(Visitor *v, GArray *routines, Error **errp)
{
    g_autoptr(uint64List) list = NULL;

    if (!visit_type_uint64List(v, "copy-routines", &list, errp)) {
        return false;
    }
    for (uint64List *item = list; item; item = item->next) {
        g_array_append_val(routines, item->value);
    }
    return true;
}

static bool read_version(Visitor *v, Error **errp)
{
    uint32_t version;

    if (!visit_type_uint32(v, "version", &version, errp)) {
        return false;
    }
    if (version != PEER_INTERFACE_VERSION) {
        error_setg(errp, "the plan has version %u, and the peer reads %u",
                   version, PEER_INTERFACE_VERSION);
        return false;
    }
    return true;
}

static void clear_stream(gpointer data)
{
    g_clear_pointer(&((PeerStream *)data)->frame, g_byte_array_unref);
}

PeerPlan *peer_plan_read(Visitor *v, const char *name, Error **errp)
{
    PeerPlan *plan;
    bool ok;

    if (!visit_start_struct(v, name, NULL, 0, errp)) {
        return NULL;
    }
    plan = g_new0(PeerPlan, 1);
    plan->copy_routines = g_array_new(false, true, sizeof(uint64_t));
    plan->streams = g_array_new(false, true, sizeof(PeerStream));
    g_array_set_clear_func(plan->streams, clear_stream);

    ok =
        read_version(v, errp) &&
        visit_type_bool(v, "wait-for-board", &plan->wait_for_board, errp) &&
        read_time(v, "warmup-ns", &plan->warmup_ns, errp) &&
        read_time(v, "window-ns", &plan->window_ns, errp) &&
        read_time(v, "drain-ns", &plan->drain_ns, errp) &&
        read_time(v, "sample-ns", &plan->sample_ns, errp) &&
        visit_type_uint16(v, "echo-port", &plan->echo_port, errp) &&
        visit_type_uint16(v, "record-port", &plan->record_port, errp) &&
        visit_type_uint32(v, "sequence-offset", &plan->sequence_offset, errp) &&
        read_streams(v, plan->streams, errp) &&
        read_copy_routines(v, plan->copy_routines, errp) &&
        visit_check_struct(v, errp);
    visit_end_struct(v, NULL);

    if (!ok) {
        peer_plan_free(plan);
        return NULL;
    }
    return plan;
}

void peer_plan_free(PeerPlan *plan)
{
    if (plan) {
        g_array_unref(plan->streams);
        g_array_unref(plan->copy_routines);
        g_free(plan);
    }
}
