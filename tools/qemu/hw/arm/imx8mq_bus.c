/*
 * The i.MX8MQ interconnect: what each master may reach
 *
 * A master sees a gate that covers every address, asks CSU, RDC, GPR and TZASC
 * about each access, and passes it on to system memory. Over the gate lie
 * windows onto the RAM that is wholly open to the master, for speed alone.
 * Source of the slave and master numbers: TF-A 2.12 imx8mq/imx_sec_def.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/imx8mq_bus.h"
#include "qapi/error.h"
#include "qemu/log.h"
#include "system/reset.h"
#include "target/arm/external-abort.h"

#define ADDRESS_SPACE_SIZE (IMX8MQ_DRAM_BASE + IMX8MQ_DRAM_WINDOW)
#define SLOT_SIZE (64 * KiB)
#define SRAM_GRANULE (4 * KiB)
#define WINDOWS 16 /* any further open ranges go through the gate */

#define RDC_MASTER_A53 0
#define RDC_MASTER_CAAM 10
#define RDC_MASTER_USDHC1 15
#define RDC_MASTER_ENET_TX 22
#define RDC_MASTER_ENET_RX 23
#define SA_INDEX_USDHC1 9
#define SA_INDEX_CAAM 16 /* imx_csu.h in NXP's imx-atf */

typedef struct Span {
    hwaddr base;
    hwaddr size;
} Span;

/* CSU and RDC number the slaves alike. */
static const struct {
    Span span;
    unsigned slave;
    bool slotted; /* one slave for each 64 KiB, counting up */
} slave_map[] = {
    { { 0x30200000, 32 * SLOT_SIZE }, 0, true },
    { { 0x30600000, 32 * SLOT_SIZE }, 32, true },
    { { 0x30a00000, 32 * SLOT_SIZE }, 64, true },
    { { 0x30800000, 16 * SLOT_SIZE }, 96, true },
    { { 0x32f80000, SLOT_SIZE }, 56 }, /* TZASC */
    { { 0x30900000, 256 * KiB }, 114 }, /* CAAM */
    { { 0x3c000000, 32 * MiB }, 115 }, /* DDR controller and PHY */
    { { 0x38800000, 2 * MiB }, 116 }, /* GIC */
    { { IMX8MQ_OCRAM_BASE, IMX8MQ_OCRAM_SIZE }, 118 },
    { { IMX8MQ_OCRAM_S_BASE, IMX8MQ_OCRAM_S_SIZE }, 119 },
    { { IMX8MQ_TCM_BASE, IMX8MQ_TCM_SIZE }, 124 },
};

static const Span dram = { IMX8MQ_DRAM_BASE, IMX8MQ_DRAM_WINDOW };
static const Span ocram = { IMX8MQ_OCRAM_BASE, IMX8MQ_OCRAM_SIZE };
static const Span ocram_s = { IMX8MQ_OCRAM_S_BASE, IMX8MQ_OCRAM_S_SIZE };
static const Span tcm = { IMX8MQ_TCM_BASE, IMX8MQ_TCM_SIZE };

typedef struct View {
    Imx8mqBus *bus;
    Imx8mqMaster master;
    MemoryRegion root;
    MemoryRegion gate;
    MemoryRegion windows[WINDOWS];
} View;

typedef struct Watch {
    Notifier notifier;
    Imx8mqBus *bus;
} Watch;

struct Imx8mqBus {
    Imx8mqGuards guards;
    unsigned enet_sa_index;
    View views[IMX8MQ_MASTERS];
};

typedef enum Verdict {
    ALLOWED,
    DENIED,
    DENIED_BY_TZASC,
} Verdict;

static bool span_has(Span span, hwaddr addr)
{
    return addr >= span.base && addr - span.base < span.size;
}

static bool view_is_secure(const View *view)
{
    Imx8mqRegs *csu = view->bus->guards.csu;
    unsigned enet = view->bus->enet_sa_index;

    switch (view->master) {
    case IMX8MQ_MASTER_ENET:
        return imx8mq_csu_master_is_secure(csu, enet);
    case IMX8MQ_MASTER_USDHC1:
        /* When ENET is given uSDHC1's index, the two swap. */
        return imx8mq_csu_master_is_secure(csu, enet == SA_INDEX_USDHC1 ?
                                                    IMX8MQ_ENET_SA_INDEX :
                                                    SA_INDEX_USDHC1);
    case IMX8MQ_MASTER_CAAM:
        return imx8mq_csu_master_is_secure(csu, SA_INDEX_CAAM);
    default:
        return view->master == IMX8MQ_MASTER_CPU_SECURE;
    }
}

static unsigned view_rdc_master(const View *view, bool write)
{
    switch (view->master) {
    case IMX8MQ_MASTER_ENET:
        return write ? RDC_MASTER_ENET_RX : RDC_MASTER_ENET_TX;
    case IMX8MQ_MASTER_USDHC1:
        return RDC_MASTER_USDHC1;
    case IMX8MQ_MASTER_CAAM:
        return RDC_MASTER_CAAM;
    default:
        return RDC_MASTER_A53;
    }
}

static bool slave_allows(const View *view, hwaddr addr, Imx8mqAccess access)
{
    const Imx8mqGuards *guards = &view->bus->guards;

    for (size_t i = 0; i < ARRAY_SIZE(slave_map); i++) {
        unsigned slave = slave_map[i].slave;

        if (!span_has(slave_map[i].span, addr)) {
            continue;
        }
        if (slave_map[i].slotted) {
            slave += (addr - slave_map[i].span.base) / SLOT_SIZE;
        }
        return imx8mq_csu_allows(guards->csu, slave, access) &&
               imx8mq_rdc_allows(guards->rdc,
                                 view_rdc_master(view, access.write), slave,
                                 access.write);
    }
    return true;
}

static bool is_secure_sram(Imx8mqRegs *gpr, hwaddr addr)
{
    if (span_has(ocram, addr)) {
        return addr - ocram.base >= imx8mq_gpr_ocram_secure_from(gpr);
    }
    return span_has(ocram_s, addr) &&
           addr - ocram_s.base >= imx8mq_gpr_ocram_s_secure_from(gpr);
}

static Verdict view_judge(const View *view, hwaddr addr, Imx8mqAccess access)
{
    const Imx8mqGuards *guards = &view->bus->guards;

    if (span_has(dram, addr)) {
        bool allowed = !imx8mq_gpr_tzasc_enabled(guards->gpr) ||
                       tzc380_allows(guards->tzasc, addr - dram.base, access);

        return allowed ? ALLOWED : DENIED_BY_TZASC;
    }
    if (!access.secure && is_secure_sram(guards->gpr, addr)) {
        return DENIED;
    }
    return slave_allows(view, addr, access) ? ALLOWED : DENIED;
}

static MemTxResult gate_access(View *view, hwaddr addr, uint8_t *bytes,
                               unsigned size, MemTxAttrs attrs, bool write)
{
    bool declines = view->master == IMX8MQ_MASTER_CAAM && !attrs.secure;
    Imx8mqAccess access = { view_is_secure(view) && !declines, attrs.user,
                            write };
    Verdict verdict = view_judge(view, addr, access);

    if (verdict == ALLOWED) {
        attrs.secure = access.secure;
        attrs.unspecified = false;
        attrs.requester_id = view_rdc_master(view, write);
        return address_space_rw(&address_space_memory, addr, attrs, bytes, size,
                                write);
    }
    qemu_log_mask(LOG_GUEST_ERROR, "%s: %s of 0x%" HWADDR_PRIx " denied\n",
                  memory_region_name(&view->root), write ? "write" : "read",
                  addr);
    if (verdict == DENIED_BY_TZASC) {
        return tzc380_deny(view->bus->guards.tzasc, addr - dram.base, access);
    }
    return MEMTX_ERROR;
}

static MemTxResult gate_read(void *opaque, hwaddr addr, uint64_t *value,
                             unsigned size, MemTxAttrs attrs)
{
    uint8_t bytes[8] = { 0 };
    MemTxResult result = gate_access(opaque, addr, bytes, size, attrs, false);

    *value = ldn_le_p(bytes, size);
    return result;
}

static MemTxResult gate_write(void *opaque, hwaddr addr, uint64_t value,
                              unsigned size, MemTxAttrs attrs)
{
    uint8_t bytes[8];

    stn_le_p(bytes, size, value);
    return gate_access(opaque, addr, bytes, size, attrs, true);
}

/* Accesses are aligned, so none straddles two sets of permissions. */
static const MemoryRegionOps gate_ops = {
    .read_with_attrs = gate_read,
    .write_with_attrs = gate_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.max_access_size = 8,
    .valid.min_access_size = 1,
    .impl.max_access_size = 8,
    .impl.min_access_size = 1,
};

static bool view_is_open_at(const View *view, hwaddr addr)
{
    for (int kind = 0; kind < 4; kind++) {
        Imx8mqAccess access = { view_is_secure(view), kind & 1, kind & 2 };

        if (view_judge(view, addr, access) != ALLOWED) {
            return false;
        }
    }
    return true;
}

static hwaddr next_boundary(const Imx8mqBus *bus, hwaddr addr)
{
    if (span_has(dram, addr)) {
        return dram.base +
               tzc380_next_boundary(bus->guards.tzasc, addr - dram.base);
    }
    return addr + SRAM_GRANULE;
}

/* Appends the open parts of @ram to the @count ranges in @open. */
static size_t view_find_open(const View *view, Span ram, Span *open,
                             size_t count)
{
    for (hwaddr addr = ram.base, next; span_has(ram, addr); addr = next) {
        Span *last = count ? &open[count - 1] : NULL;

        next = next_boundary(view->bus, addr);
        if (!view_is_open_at(view, addr)) {
            continue;
        }
        if (last && last->base + last->size == addr) {
            last->size += next - addr;
        } else if (count < WINDOWS) {
            open[count++] = (Span){ addr, next - addr };
        }
    }
    return count;
}

static void view_update_windows(View *view)
{
    const Span rams[] = { dram, ocram, ocram_s, tcm };
    Span open[WINDOWS];
    size_t count = 0;

    for (size_t i = 0; i < ARRAY_SIZE(rams); i++) {
        count = view_find_open(view, rams[i], open, count);
    }
    for (size_t i = 0; i < WINDOWS; i++) {
        MemoryRegion *window = &view->windows[i];

        memory_region_set_enabled(window, i < count);
        if (i < count) {
            memory_region_set_address(window, open[i].base);
            memory_region_set_alias_offset(window, open[i].base);
            memory_region_set_size(window, open[i].size);
        }
    }
}

static void bus_on_guard_change(Notifier *notifier, void *unused)
{
    Imx8mqBus *bus = container_of(notifier, Watch, notifier)->bus;

    memory_region_transaction_begin();
    for (int master = 0; master < IMX8MQ_MASTERS; master++) {
        /* A window could not tell CAAM's rings apart. */
        if (master != IMX8MQ_MASTER_CAAM) {
            view_update_windows(&bus->views[master]);
        }
    }
    memory_region_transaction_commit();
}

static void bus_watch(Imx8mqBus *bus, Imx8mqRegs *guard)
{
    Watch *watch = g_new0(Watch, 1);

    watch->bus = bus;
    watch->notifier.notify = bus_on_guard_change;
    notifier_list_add(&guard->changed, &watch->notifier);
}

static void view_init(View *view, Object *owner, const char *name)
{
    memory_region_init(&view->root, owner, name, ADDRESS_SPACE_SIZE);
    memory_region_init_io(&view->gate, owner, &gate_ops, view, "gate",
                          ADDRESS_SPACE_SIZE);
    memory_region_add_subregion(&view->root, 0, &view->gate);

    for (size_t i = 0; i < WINDOWS; i++) {
        MemoryRegion *window = &view->windows[i];

        memory_region_init_alias(window, owner, "window", get_system_memory(),
                                 0, SRAM_GRANULE);
        memory_region_set_enabled(window, false);
        memory_region_add_subregion_overlap(&view->root, 0, window, 1);
    }
}

static const char *const store_reports[] = {
    [ARM_REPORT_ABORT] = "abort",
    [ARM_REPORT_SERROR] = "serror",
    [ARM_REPORT_SERROR_AT_SMC] = "serror-at-smc",
    [ARM_REPORT_SERROR_AT_FIQ] = "serror-at-fiq",
};

static char *get_refused_stores(Object *obj, Error **errp)
{
    return g_strdup(store_reports[arm_refused_stores.report]);
}

static void set_refused_stores(Object *obj, const char *name, Error **errp)
{
    for (size_t i = 0; i < ARRAY_SIZE(store_reports); i++) {
        if (g_str_equal(name, store_reports[i])) {
            arm_refused_stores.report = i;
            return;
        }
    }
    error_setg(errp, "refused-stores is abort, serror, serror-at-smc or "
                     "serror-at-fiq");
}

static void forget_errors(void *unused)
{
    arm_refused_stores.under_way = 0;
}

static void add_switches(Object *owner)
{
    Object *obj = object_property_add_new_container(owner, "bus");

    object_property_add_str(obj, "refused-stores", get_refused_stores,
                            set_refused_stores);
    object_property_add_uint32_ptr(obj, "errors-under-way",
                                   &arm_refused_stores.under_way,
                                   OBJ_PROP_FLAG_READ);
    qemu_register_reset(forget_errors, NULL);
}

Imx8mqBus *imx8mq_bus_new(Object *owner, Imx8mqGuards guards,
                          unsigned enet_sa_index)
{
    static const char *const names[IMX8MQ_MASTERS] = {
        [IMX8MQ_MASTER_CPU_SECURE] = "cpu-secure",
        [IMX8MQ_MASTER_CPU] = "cpu",
        [IMX8MQ_MASTER_USDHC1] = "usdhc1",
        [IMX8MQ_MASTER_ENET] = "enet",
        [IMX8MQ_MASTER_CAAM] = "caam",
    };
    Imx8mqBus *bus = g_new0(Imx8mqBus, 1);

    bus->guards = guards;
    bus->enet_sa_index = enet_sa_index;
    for (int master = 0; master < IMX8MQ_MASTERS; master++) {
        bus->views[master].bus = bus;
        bus->views[master].master = master;
        view_init(&bus->views[master], owner, names[master]);
    }
    bus_watch(bus, guards.csu);
    bus_watch(bus, guards.rdc);
    bus_watch(bus, guards.gpr);
    bus_watch(bus, guards.tzasc);
    add_switches(owner);
    return bus;
}

MemoryRegion *imx8mq_bus_view(Imx8mqBus *bus, Imx8mqMaster master)
{
    return &bus->views[master].root;
}
