/*
 * HAB's verdict on an image: what follows from digests alone
 *
 * No RSA signature and no certificate is checked, so this tells a damaged or
 * unsigned image from a whole one, but not a forged one.
 * Sources: NXP's HAB4 API reference (HAB4_API.pdf in its Code Signing Tool);
 * RFC 5652 for the digest in a signature.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/arm/imx8mq_rom.h"
#include "hw/misc/imx8mq_keys.h"

/* Everything starts with a tag, a big-endian length and a parameter. */
#define HEADER_SIZE 4
#define LENGTH(item) ((size_t)lduw_be_p((item) + 1))
#define PARAMETER(item) ((item)[3])

#define TAG_IVT 0xd1
#define TAG_CSF 0xd4
#define TAG_CERTIFICATE 0xd7
#define TAG_SIGNATURE 0xd8
#define TAG_KEY_HASH 0xee
#define VERSION_MAJOR 4

#define COMMAND_UNLOCK 0xb2
#define COMMAND_INSTALL_KEY 0xbe
#define COMMAND_AUTHENTICATE 0xca
/* Both of the last two point at their data, and then blocks may follow. */
#define COMMAND_DATA 8
#define COMMAND_BLOCKS 12
#define BLOCK_SIZE 8

#define PROTOCOL_SRK 0x03
#define ENGINE_CAAM 0x1d
#define UNLOCK_MID 0x1

#define DIGEST_SIZE 32

typedef struct Run {
    Imx8mqImage image;
    Imx8mqRegs *ocotp;
    uint64_t csf_address;
    const uint8_t *csf;
    /* The IVT, the entry's first word and the boot data's first byte. */
    struct {
        uint64_t start;
        uint64_t size; /* 0 once it is signed */
    } unsigned_parts[3];
    bool has_srk;
    bool csf_signed;
    bool unlocks_rings;
} Run;

const uint8_t *imx8mq_image_at(Imx8mqImage image, uint64_t address,
                               uint64_t size)
{
    uint64_t offset = address - image.start;

    return offset <= image.size && size <= image.size - offset ?
               image.bytes + offset :
               NULL;
}

bool imx8mq_ivt_is_usable(const Imx8mqIvt *ivt)
{
    return ivt->header[0] == TAG_IVT && LENGTH(ivt->header) == sizeof(*ivt) &&
           PARAMETER(ivt->header) >> 4 == VERSION_MAJOR && ivt->entry &&
           ivt->self && !ivt->dcd;
}

static const uint8_t *item_at(Imx8mqImage image, uint64_t address)
{
    const uint8_t *item = imx8mq_image_at(image, address, HEADER_SIZE);

    return item && LENGTH(item) >= HEADER_SIZE ?
               imx8mq_image_at(image, address, LENGTH(item)) :
               NULL;
}

static const uint8_t *command_data(Run *run, const uint8_t *command,
                                   uint8_t tag)
{
    const uint8_t *item =
        item_at(run->image,
                run->csf_address + (uint32_t)ldl_be_p(command + COMMAND_DATA));

    return item && item[0] == tag ? item : NULL;
}

static void finish(GChecksum *hash, uint8_t digest[DIGEST_SIZE])
{
    gsize size = DIGEST_SIZE;

    g_checksum_get_digest(hash, digest, &size);
}

/* The fuses hold the hash of the keys' hashes. */
static const char *install_srk(Run *run, const uint8_t *command)
{
    const uint8_t *table = command_data(run, command, TAG_CERTIFICATE);
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_SHA256);
    uint8_t digest[DIGEST_SIZE];
    uint8_t fused[DIGEST_SIZE];
    const uint8_t *key;

    if (!table) {
        return "no SRK table";
    }
    for (size_t at = HEADER_SIZE; at < LENGTH(table); at += LENGTH(key)) {
        g_autoptr(GChecksum) one = g_checksum_new(G_CHECKSUM_SHA256);

        key = item_at((Imx8mqImage){ table, 0, LENGTH(table) }, at);
        if (!key || LENGTH(key) < HEADER_SIZE + DIGEST_SIZE) {
            return "malformed SRK table";
        }
        g_checksum_update(one, key, LENGTH(key));
        finish(one, digest);
        g_checksum_update(all,
                          key[0] == TAG_KEY_HASH ? key + HEADER_SIZE : digest,
                          DIGEST_SIZE);
    }
    finish(all, digest);
    imx8mq_ocotp_srk_hash(run->ocotp, fused);
    run->has_srk = true;
    return memcmp(digest, fused, DIGEST_SIZE) ? "SRK table is not the fuses'" :
                                                NULL;
}

static bool signature_names(const uint8_t *signature, GChecksum *hash)
{
    /* The DER of the attribute messageDigest, up to its value. */
    static const uint8_t name[] = { 0x06, 0x09, 0x2a, 0x86, 0x48,
                                    0x86, 0xf7, 0x0d, 0x01, 0x09,
                                    0x04, 0x31, 0x22, 0x04, 0x20 };
    uint8_t attribute[sizeof(name) + DIGEST_SIZE];

    memcpy(attribute, name, sizeof(name));
    finish(hash, attribute + sizeof(name));
    return memmem(signature, LENGTH(signature), attribute, sizeof(attribute));
}

static bool hash_block(Run *run, const uint8_t *block, GChecksum *hash)
{
    uint64_t start = (uint32_t)ldl_be_p(block);
    uint64_t size = (uint32_t)ldl_be_p(block + 4);
    Imx8mqImage part = { imx8mq_image_at(run->image, start, size), start,
                         size };

    if (!part.bytes) {
        return false;
    }
    g_checksum_update(hash, part.bytes, size);
    for (size_t i = 0; i < ARRAY_SIZE(run->unsigned_parts); i++) {
        if (imx8mq_image_at(part, run->unsigned_parts[i].start,
                            run->unsigned_parts[i].size)) {
            run->unsigned_parts[i].size = 0;
        }
    }
    return true;
}

/* Without blocks, it signs the CSF's commands. */
static const char *authenticate(Run *run, const uint8_t *command)
{
    const uint8_t *signature = command_data(run, command, TAG_SIGNATURE);
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

    if (!signature || (LENGTH(command) - COMMAND_BLOCKS) % BLOCK_SIZE) {
        return "malformed CSF";
    }
    if (LENGTH(command) == COMMAND_BLOCKS) {
        g_checksum_update(hash, run->csf, LENGTH(run->csf));
        run->csf_signed = run->has_srk;
        return signature_names(signature, hash) ? NULL : "altered CSF";
    }
    if (!run->csf_signed) {
        return "unsigned CSF";
    }
    for (size_t at = COMMAND_BLOCKS; at < LENGTH(command); at += BLOCK_SIZE) {
        if (!hash_block(run, command + at, hash)) {
            return "signed block outside the image";
        }
    }
    return signature_names(signature, hash) ? NULL : "altered image";
}

static const char *run_command(Run *run, const uint8_t *command)
{
    switch (command[0]) {
    case COMMAND_UNLOCK:
        run->unlocks_rings |= PARAMETER(command) == ENGINE_CAAM &&
                              LENGTH(command) > HEADER_SIZE &&
                              (command[LENGTH(command) - 1] & UNLOCK_MID);
        return NULL;
    case COMMAND_INSTALL_KEY:
    case COMMAND_AUTHENTICATE:
        if (LENGTH(command) < COMMAND_BLOCKS) {
            return "malformed CSF";
        }
        if (command[0] == COMMAND_AUTHENTICATE) {
            return authenticate(run, command);
        }
        return command[HEADER_SIZE] == PROTOCOL_SRK ?
                   install_srk(run, command) :
                   NULL;
    default:
        return "CSF command that is not modelled";
    }
}

static const char *run_csf(Run *run)
{
    const uint8_t *command;

    if (!run->csf || run->csf[0] != TAG_CSF) {
        return "no CSF";
    }
    for (size_t at = HEADER_SIZE; at < LENGTH(run->csf);
         at += LENGTH(command)) {
        const char *flaw;

        command = item_at((Imx8mqImage){ run->csf, 0, LENGTH(run->csf) }, at);
        flaw = command ? run_command(run, command) : "malformed CSF";
        if (flaw) {
            return flaw;
        }
    }
    for (size_t i = 0; i < ARRAY_SIZE(run->unsigned_parts); i++) {
        if (run->unsigned_parts[i].size) {
            return "unsigned IVT, entry or boot data";
        }
    }
    return NULL;
}

Imx8mqVerdict imx8mq_hab_judge(Imx8mqImage image, const Imx8mqIvt *ivt,
                               Imx8mqRegs *ocotp)
{
    Run run = {
        .image = image,
        .ocotp = ocotp,
        .csf_address = le32_to_cpu(ivt->csf),
        .csf = item_at(image, le32_to_cpu(ivt->csf)),
        .unsigned_parts = { { le32_to_cpu(ivt->self), sizeof(*ivt) },
                            { le32_to_cpu(ivt->entry), 4 },
                            { le32_to_cpu(ivt->boot_data),
                              ivt->boot_data ? 1 : 0 } },
    };
    const char *flaw = run_csf(&run);

    return (Imx8mqVerdict){ flaw, run.unlocks_rings };
}
