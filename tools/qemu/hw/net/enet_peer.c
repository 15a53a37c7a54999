/*
 * The benchmark's traffic peer: a host on ENET's cable, in virtual time
 *
 *   -device enet-peer,id=ID,mac=MAC: it keeps the UDP datagrams to that address
 *   qom-set "plan": one run, made of a warm-up, a window and a drain
 *   qom-get "done", then "report"
 *
 * A frame from the peer is timed at its first bit, one from the board at its
 * last. bench/peer.py is the other half.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "enet_peer.h"
#include "hw/qdev-properties.h"
#include "imx8mq_enet_internal.h"
#include "qapi/error.h"
#include "qobject/qlist.h"
#include "system/cpu-timers.h"

#define TYPE_ENET_PEER "enet-peer"
OBJECT_DECLARE_SIMPLE_TYPE(EnetPeer, ENET_PEER)

/* Frames are queued on the wire this far ahead of their time. */
#define LOOKAHEAD_NS (20 * SCALE_US)

#define MAX_RECORDED 65536

/* Offsets in an untagged UDP frame without IP options. */
#define IP_PROTOCOL 23
#define IP_SOURCE 26
#define UDP_SOURCE 34
#define UDP_DESTINATION 36
#define UDP_LENGTH 38
#define UDP_CHECKSUM 40
#define UDP_PAYLOAD 42

typedef enum Phase {
    IDLE,
    WAITING,
    WARMUP,
    WINDOW,
    DRAIN,
    DONE
} Phase;

/* What the board sent to one port within the window. */
typedef struct Flow {
    uint64_t frames;
    uint64_t bytes;
    uint64_t out_of_sequence;
    uint32_t next_sequence;
} Flow;

struct EnetPeer {
    DeviceState parent_obj;

    MACAddr mac;
    Imx8mqEnetState *enet;
    QEMUTimer *timer;

    PeerPlan *plan;
    Phase phase;
    int64_t started_at;
    int64_t phase_ends_at;
    GHashTable *flows; /* port to Flow */
    QList *recorded;
    uint64_t register_accesses;
    QDict *cpu;
};

static int64_t due_at(const EnetPeer *peer, const PeerStream *stream)
{
    return peer->started_at + stream->start_ns +
           stream->sent * stream->interval_ns;
}

static PeerStream *next_stream(const EnetPeer *peer)
{
    PeerStream *next = NULL;

    for (unsigned i = 0; i < peer->plan->streams->len; i++) {
        PeerStream *stream = &g_array_index(peer->plan->streams, PeerStream, i);

        if (stream->sent < stream->count &&
            (!next || due_at(peer, stream) < due_at(peer, next))) {
            next = stream;
        }
    }
    return next;
}

static void send_one(EnetPeer *peer, PeerStream *stream)
{
    uint8_t *frame = stream->frame->data;
    size_t length = stream->frame->len;
    int64_t start = MAX(due_at(peer, stream), peer->enet->now);

    if (stream->sequence_offset && length >= UDP_PAYLOAD) {
        stl_be_p(frame + stream->sequence_offset, stream->sent);
        stw_be_p(frame + UDP_CHECKSUM, 0);
        enet_insert_checksums(frame, length, false, true);
    }
    stream->last_ns =
        enet_wire_inject(peer->enet, frame, length, start) - peer->started_at;
    if (stream->sent++ == 0) {
        stream->first_ns = stream->last_ns;
    }
}

/* Queues the frames that are nearly due, and returns when to come back. */
static int64_t feed_wire(EnetPeer *peer)
{
    Imx8mqEnetState *enet = peer->enet;
    PeerStream *stream;

    while ((stream = next_stream(peer))) {
        int64_t start = MAX(due_at(peer, stream), enet->wire.free_at);

        if (start > enet->now + LOOKAHEAD_NS || !enet_wire_has_room(enet)) {
            return MAX(start - LOOKAHEAD_NS / 2, enet->now + LOOKAHEAD_NS / 2);
        }
        send_one(peer, stream);
    }
    return ENET_NEVER;
}

static uint64_t register_accesses(const EnetPeer *peer)
{
    return peer->enet->counters.register_reads +
           peer->enet->counters.register_writes;
}

static void next_phase(EnetPeer *peer)
{
    switch (++peer->phase) {
    case WINDOW:
        peer->phase_ends_at += peer->plan->window_ns;
        peer->register_accesses = register_accesses(peer);
        peer_meter_open_window();
        break;
    case DRAIN:
        peer->phase_ends_at += peer->plan->drain_ns;
        peer->register_accesses =
            register_accesses(peer) - peer->register_accesses;
        peer_meter_close_window();
        break;
    default:
        peer->phase_ends_at = ENET_NEVER;
        peer->cpu = peer_meter_report();
        break;
    }
}

static void start_run(EnetPeer *peer, int64_t now)
{
    peer->phase = WARMUP;
    peer->started_at = now;
    peer->phase_ends_at = now + peer->plan->warmup_ns;
    peer_meter_begin_run();
    timer_mod(peer->timer, now);
}

static void peer_timer_expired(void *opaque)
{
    EnetPeer *peer = opaque;

    enet_catch_up(peer->enet);
    if (peer->phase == WAITING) {
        start_run(peer, peer->enet->now);
    }
    while (peer->phase_ends_at <= peer->enet->now) {
        next_phase(peer);
    }
    if (peer->phase != DONE) {
        timer_mod(peer->timer, MIN(feed_wire(peer), peer->phase_ends_at));
    }
    enet_settle(peer->enet);
}

static void swap_fields(uint8_t *first, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = first[i];

        first[i] = first[size + i];
        first[size + i] = byte;
    }
}

/* Swapping changes neither checksum. */
static void echo(EnetPeer *peer, const uint8_t *frame, size_t length,
                 int64_t now)
{
    g_autofree uint8_t *reply = g_memdup2(frame, length);

    swap_fields(reply, ETH_ALEN);
    swap_fields(reply + IP_SOURCE, 4);
    swap_fields(reply + UDP_SOURCE, 2);
    enet_wire_inject(peer->enet, reply, length, now);
}

static void record(EnetPeer *peer, const uint8_t *frame, size_t length,
                   int64_t now)
{
    g_autofree char *base64 = g_base64_encode(frame, length);
    QDict *entry = qdict_new();

    qdict_put_int(entry, "at-ns", now - peer->started_at);
    qdict_put_str(entry, "frame", base64);
    qlist_append(peer->recorded, entry);
}

static void count(EnetPeer *peer, unsigned port, const uint8_t *frame,
                  size_t length)
{
    Flow *flow = g_hash_table_lookup(peer->flows, GUINT_TO_POINTER(port));
    size_t offset = peer->plan->sequence_offset;

    if (!flow) {
        flow = g_new0(Flow, 1);
        g_hash_table_insert(peer->flows, GUINT_TO_POINTER(port), flow);
    }
    if (offset + 4 <= length) {
        uint32_t sequence = ldl_be_p(frame + offset);

        flow->out_of_sequence +=
            flow->frames && sequence != flow->next_sequence;
        flow->next_sequence = sequence + 1;
    }
    flow->frames++;
    flow->bytes += lduw_be_p(frame + UDP_LENGTH) - (UDP_PAYLOAD - UDP_SOURCE);
}

/* As a host's stack would, the peer takes only datagrams that are intact. */
static bool is_for_peer(const EnetPeer *peer, const uint8_t *frame,
                        size_t length)
{
    return memcmp(frame, peer->mac.a, ETH_ALEN) == 0 &&
           lduw_be_p(frame + 2 * ETH_ALEN) == ETH_P_IP &&
           frame[IP_PROTOCOL] == IPPROTO_UDP &&
           enet_verify_checksums(frame, length).extended == 0;
}

static bool peer_tap(void *opaque, const uint8_t *frame, size_t length,
                     int64_t now)
{
    EnetPeer *peer = opaque;
    unsigned port = lduw_be_p(frame + UDP_DESTINATION);

    if (!is_for_peer(peer, frame, length)) {
        return false;
    }
    if (peer->phase == WAITING) {
        start_run(peer, now);
    }
    if (peer->phase == IDLE) {
        return true;
    }

    if (port == peer->plan->echo_port) {
        echo(peer, frame, length, now);
    } else if (port == peer->plan->record_port) {
        if (qlist_size(peer->recorded) < MAX_RECORDED) {
            record(peer, frame, length, now);
        }
    } else if (peer->phase == WINDOW) {
        count(peer, port, frame, length);
    }
    return true;
}

static void forget_run(EnetPeer *peer)
{
    timer_del(peer->timer);
    g_clear_pointer(&peer->plan, peer_plan_free);
    g_hash_table_remove_all(peer->flows);
    qobject_unref(peer->recorded);
    qobject_unref(peer->cpu);
    peer->recorded = NULL;
    peer->cpu = NULL;
    peer->phase = IDLE;
}

static void set_plan(Object *obj, Visitor *v, const char *name, void *opaque,
                     Error **errp)
{
    EnetPeer *peer = ENET_PEER(obj);
    PeerPlan *plan;

    if (!peer->enet) {
        error_setg(errp, "set the plan after the peer has been created");
        return;
    }
    plan = peer_plan_read(v, name, errp);
    if (!plan) {
        return;
    }
    forget_run(peer);
    peer_meter_prepare(plan);
    peer->plan = plan;
    peer->recorded = qlist_new();
    peer->phase = WAITING;
    if (!plan->wait_for_board) {
        /* Only the core's own thread knows the time exactly. */
        timer_mod(peer->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));
    }
}

static QList *report_streams(const EnetPeer *peer)
{
    QList *list = qlist_new();

    for (unsigned i = 0; i < peer->plan->streams->len; i++) {
        PeerStream *stream = &g_array_index(peer->plan->streams, PeerStream, i);
        QDict *entry = qdict_new();

        qdict_put_int(entry, "sent", stream->sent);
        qdict_put_int(entry, "first-ns", stream->first_ns);
        qdict_put_int(entry, "last-ns", stream->last_ns);
        qlist_append(list, entry);
    }
    return list;
}

static void report_flow(gpointer port, gpointer value, gpointer list)
{
    const Flow *flow = value;
    QDict *entry = qdict_new();

    qdict_put_int(entry, "port", GPOINTER_TO_UINT(port));
    qdict_put_int(entry, "frames", flow->frames);
    qdict_put_int(entry, "bytes", flow->bytes);
    qdict_put_int(entry, "out-of-sequence", flow->out_of_sequence);
    qlist_append(list, entry);
}

static void get_report(Object *obj, Visitor *v, const char *name, void *opaque,
                       Error **errp)
{
    EnetPeer *peer = ENET_PEER(obj);
    g_autoptr(QDict) report = qdict_new();
    QObject *value = QOBJECT(report);
    QList *flows;

    if (peer->phase != DONE) {
        error_setg(errp, "no run has finished");
        return;
    }
    flows = qlist_new();
    g_hash_table_foreach(peer->flows, report_flow, flows);

    qdict_put_int(report, "version", PEER_INTERFACE_VERSION);
    qdict_put(report, "flows", flows);
    qdict_put(report, "streams", report_streams(peer));
    qdict_put(report, "recorded", qobject_ref(peer->recorded));
    qdict_put(report, "cpu", qobject_ref(peer->cpu));
    qdict_put_int(report, "register-accesses", peer->register_accesses);
    visit_type_any(v, name, &value, errp);
}

static bool get_done(Object *obj, Error **errp)
{
    return ENET_PEER(obj)->phase == DONE;
}

static void peer_realize(DeviceState *dev, Error **errp)
{
    EnetPeer *peer = ENET_PEER(dev);
    Object *enet = object_resolve_path_type("", TYPE_IMX8MQ_ENET, NULL);

    if (!enet || IMX8MQ_ENET(enet)->wire.tap) {
        error_setg(errp, "the peer needs an ENET that has no peer yet");
        return;
    }
    if (!icount_enabled()) {
        error_setg(errp, "the peer needs -icount");
        return;
    }
    peer->enet = IMX8MQ_ENET(enet);
    peer->enet->wire.tap = peer_tap;
    peer->enet->wire.tap_opaque = peer;
}

static void peer_init(Object *obj)
{
    EnetPeer *peer = ENET_PEER(obj);

    peer->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, peer_timer_expired, peer);
    peer->flows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void peer_finalize(Object *obj)
{
    EnetPeer *peer = ENET_PEER(obj);

    forget_run(peer);
    timer_free(peer->timer);
    g_hash_table_destroy(peer->flows);
}

static const Property peer_properties[] = {
    DEFINE_PROP_MACADDR("mac", EnetPeer, mac),
};

static void peer_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "Traffic peer and CPU meter for benchmarks of ENET";
    dc->realize = peer_realize;
    dc->hotpluggable = false;
    device_class_set_props(dc, peer_properties);
    object_class_property_add(klass, "plan", "any", NULL, set_plan, NULL, NULL);
    object_class_property_add_bool(klass, "done", get_done, NULL);
    object_class_property_add(klass, "report", "any", get_report, NULL, NULL,
                              NULL);
}

static const TypeInfo peer_types[] = {
    {
        .name = TYPE_ENET_PEER,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(EnetPeer),
        .instance_init = peer_init,
        .instance_finalize = peer_finalize,
        .class_init = peer_class_init,
    },
};

DEFINE_TYPES(peer_types)
