/*
 * RAM that has lost its contents
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/arm/nitrogen8m.h"
#include "qapi/error.h"
#include "qemu/memfd.h"

#define NOISE_SIZE (2 * MiB)

static void fill_with_noise(void *memory, size_t size, uint32_t seed)
{
    g_autoptr(GRand) generator = g_rand_new_with_seed(seed);
    uint32_t *words = memory;

    for (size_t i = 0; i < size / sizeof(*words); i++) {
        words[i] = g_rand_int(generator);
    }
}

/* Copy-on-write maps of one block cost only the pages that the guest writes. */
static void map_noise(uint8_t *memory, size_t size, uint32_t seed)
{
    int fd;
    void *noise = qemu_memfd_alloc("noise", NOISE_SIZE, 0, &fd, &error_fatal);

    fill_with_noise(noise, NOISE_SIZE, seed);
    for (size_t offset = 0; offset < size; offset += NOISE_SIZE) {
        if (mmap(memory + offset, NOISE_SIZE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, fd,
                 0) == MAP_FAILED) {
            error_setg_errno(&error_fatal, errno, "cannot scramble DRAM");
        }
    }
    qemu_memfd_free(noise, NOISE_SIZE, fd);
}

void nitrogen8m_scramble(MemoryRegion *ram, uint32_t seed)
{
    void *memory = memory_region_get_ram_ptr(ram);
    size_t size = memory_region_size(ram);

    if (size % NOISE_SIZE == 0) {
        map_noise(memory, size, seed);
    } else {
        fill_with_noise(memory, size, seed);
    }
}
