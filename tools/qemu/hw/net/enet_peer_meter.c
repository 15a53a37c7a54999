/*
 * The benchmark's CPU meter: what core 0 does, seen from outside the guest
 *
 * Under icount an instruction is a unit of time and a halted core executes
 * none, so instructions are busy time. No probe here adds an instruction.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"

#include "accel/tcg/cpu-ops.h"
#include "cpregs.h"
#include "enet_peer.h"
#include "exec/tb-flush.h"
#include "internals.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"

typedef enum Counter {
    INSTRUCTIONS,
    EL3_INSTRUCTIONS,
    EL3_ENTRIES,
    SECURE_INSTRUCTIONS,
    CACHE_OPERATIONS,
    COPIED_BYTES,
    EL3_COPIED_BYTES,
    COUNTERS,
} Counter;

static const char *const counter_names[COUNTERS] = {
    [INSTRUCTIONS] = "instructions",
    [EL3_INSTRUCTIONS] = "el3-instructions",
    [EL3_ENTRIES] = "el3-entries",
    [SECURE_INSTRUCTIONS] = "secure-instructions",
    [CACHE_OPERATIONS] = "cache-operations",
    [COPIED_BYTES] = "copied-bytes",
    [EL3_COPIED_BYTES] = "el3-copied-bytes",
};

static struct {
    ARMCPU *cpu;
    TCGCPUOps ops;
    bool (*guest_breakpoint_hit)(CPUState *cs);
    GSList *copy_probes; /* CPUBreakpoint */
    int64_t last_copy_at;

    int64_t counted_to;
    bool in_el3;
    int64_t el3_entered_at;
    int64_t el3_longest;
    bool secure; /* in EL3, or in a sandboxed service below it */
    int64_t secure_entered_at;
    int64_t secure_longest;
    uint64_t running[COUNTERS];
    uint64_t window[COUNTERS];

    QEMUTimer *sampler;
    uint64_t sample_ns;
    GHashTable *samples; /* PC to count */
} meter;

static void count_instructions(void)
{
    int64_t now = icount_get_raw();

    meter.running[INSTRUCTIONS] += now - meter.counted_to;
    if (meter.in_el3) {
        meter.running[EL3_INSTRUCTIONS] += now - meter.counted_to;
        meter.el3_longest = MAX(meter.el3_longest, now - meter.el3_entered_at);
    }
    if (meter.secure) {
        meter.running[SECURE_INSTRUCTIONS] += now - meter.counted_to;
        meter.secure_longest =
            MAX(meter.secure_longest, now - meter.secure_entered_at);
    }
    meter.counted_to = now;
}

static void level_changed(ARMCPU *cpu, void *opaque)
{
    bool in_el3 = arm_current_el(&cpu->env) == 3;
    bool secure = arm_is_secure(&cpu->env);

    /* The world changes only on the way into or out of EL3. */
    if (in_el3 == meter.in_el3) {
        return;
    }
    count_instructions();
    if (secure && !meter.secure) {
        meter.secure_entered_at = meter.counted_to;
    }
    meter.secure = secure;
    meter.in_el3 = in_el3;
    if (in_el3) {
        meter.running[EL3_ENTRIES]++;
        meter.el3_entered_at = meter.counted_to;
    }
}

static void count_cache_operation(CPUARMState *env, const ARMCPRegInfo *ri,
                                  uint64_t address)
{
    meter.running[CACHE_OPERATIONS]++;
}

/* QEMU makes no-ops of DC IVAC, CVAC and CIVAC. Have them counted instead. */
static void hook_cache_operation(gpointer key, gpointer value, gpointer opaque)
{
    ARMCPRegInfo *ri = value;

    if (!strcmp(ri->name, "DC_IVAC") || !strcmp(ri->name, "DC_CVAC") ||
        !strcmp(ri->name, "DC_CIVAC")) {
        ri->type = ARM_CP_NO_RAW | ARM_CP_SUPPRESS_TB_END;
        ri->writefn = count_cache_operation;
    }
}

static void count_copy(CPUARMState *env)
{
    int64_t now = icount_get_raw();

    /* QEMU may look at a breakpoint twice before it runs the instruction. */
    if (now != meter.last_copy_at) {
        meter.last_copy_at = now;
        meter.running[COPIED_BYTES] += env->xregs[2];
        meter.running[EL3_COPIED_BYTES] += meter.in_el3 ? env->xregs[2] : 0;
    }
}

/* The probes on copy routines are breakpoints that are never taken. */
static bool breakpoint_hit(CPUState *cs)
{
    CPUARMState *env = cpu_env(cs);

    for (GSList *probe = meter.copy_probes; probe; probe = probe->next) {
        if (((CPUBreakpoint *)probe->data)->pc == env->pc) {
            count_copy(env);
        }
    }
    return meter.guest_breakpoint_hit(cs);
}

static void take_sample(void *opaque)
{
    if (!CPU(meter.cpu)->halted) {
        gpointer pc = GSIZE_TO_POINTER(meter.cpu->env.pc);
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(meter.samples, pc));

        g_hash_table_insert(meter.samples, pc, GSIZE_TO_POINTER(count + 1));
    }
    timer_mod(meter.sampler,
              qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + meter.sample_ns);
}

static void attach(CPUState *cs)
{
    meter.cpu = ARM_CPU(cs);
    meter.in_el3 = arm_current_el(&meter.cpu->env) == 3;
    meter.secure = arm_is_secure(&meter.cpu->env);
    meter.el3_entered_at = icount_get_raw();
    meter.secure_entered_at = meter.el3_entered_at;
    meter.sampler = timer_new_ns(QEMU_CLOCK_VIRTUAL, take_sample, NULL);
    meter.samples = g_hash_table_new(NULL, NULL);
    arm_register_el_change_hook(meter.cpu, level_changed, NULL);
    g_hash_table_foreach(meter.cpu->cp_regs, hook_cache_operation, NULL);

    meter.ops = *cs->cc->tcg_ops;
    meter.guest_breakpoint_hit = meter.ops.debug_check_breakpoint;
    meter.ops.debug_check_breakpoint = breakpoint_hit;
    cs->cc->tcg_ops = &meter.ops;
}

static void place_copy_probes(CPUState *cs, const GArray *routines)
{
    for (GSList *probe = meter.copy_probes; probe; probe = probe->next) {
        cpu_breakpoint_remove_by_ref(cs, probe->data);
    }
    g_clear_pointer(&meter.copy_probes, g_slist_free);

    for (unsigned i = 0; i < routines->len; i++) {
        CPUBreakpoint *probe;

        cpu_breakpoint_insert(cs, g_array_index(routines, uint64_t, i), BP_CPU,
                              &probe);
        meter.copy_probes = g_slist_prepend(meter.copy_probes, probe);
    }
}

static void prepare_on_cpu(CPUState *cs, run_on_cpu_data data)
{
    const PeerPlan *plan = data.host_ptr;

    /* Code that has been translated already would miss the probes. */
    if (!meter.cpu || meter.copy_probes || plan->copy_routines->len) {
        tb_flush(cs);
    }
    if (!meter.cpu) {
        attach(cs);
    }
    place_copy_probes(cs, plan->copy_routines);
    timer_del(meter.sampler);
    g_hash_table_remove_all(meter.samples);
    meter.sample_ns = plan->sample_ns;
}

void peer_meter_prepare(const PeerPlan *plan)
{
    run_on_cpu(first_cpu, prepare_on_cpu, RUN_ON_CPU_HOST_PTR((void *)plan));
}

/* The longest stays are those of the whole run, not only of its window. */
void peer_meter_begin_run(void)
{
    meter.el3_longest = 0;
    meter.secure_longest = 0;
}

void peer_meter_open_window(void)
{
    count_instructions();
    memset(meter.running, 0, sizeof(meter.running));
    if (meter.sample_ns) {
        take_sample(NULL);
    }
}

void peer_meter_close_window(void)
{
    count_instructions();
    memcpy(meter.window, meter.running, sizeof(meter.window));
    timer_del(meter.sampler);
}

static void report_sample(gpointer pc, gpointer count, gpointer samples)
{
    g_autofree char *hex = g_strdup_printf("%zx", GPOINTER_TO_SIZE(pc));

    qdict_put_int(samples, hex, GPOINTER_TO_SIZE(count));
}

QDict *peer_meter_report(void)
{
    QDict *report = qdict_new();
    QDict *samples = qdict_new();

    count_instructions();
    for (Counter counter = 0; counter < COUNTERS; counter++) {
        qdict_put_int(report, counter_names[counter], meter.window[counter]);
    }
    qdict_put_int(report, "el3-longest", meter.el3_longest);
    qdict_put_int(report, "secure-longest", meter.secure_longest);
    g_hash_table_foreach(meter.samples, report_sample, samples);
    qdict_put(report, "samples", samples);
    return report;
}
