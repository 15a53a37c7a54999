/*
 * A device's non-volatile state, in a file that starts with its format's name
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/kept_file.h"
#include "qapi/error.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"

#define HEADER_SIZE 16

void kept_file_load(const char *path, const char *format, void *state,
                    size_t size, Error **errp)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *content = NULL;
    gsize length;

    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        return;
    }
    if (!g_file_get_contents(path, &content, &length, &error)) {
        error_setg(errp, "%s", error->message);
    } else if (length != HEADER_SIZE + size ||
               strncmp(content, format, HEADER_SIZE) != 0) {
        error_setg(errp, "%s is not in the format \"%s\"", path, format);
    } else {
        memcpy(state, content + HEADER_SIZE, size);
    }
}

void kept_file_save(const char *path, const char *format, const void *state,
                    size_t size)
{
    g_autofree char *content = NULL;
    g_autofree char *draft = NULL;

    if (!path) {
        return;
    }
    content = g_malloc(HEADER_SIZE + size);
    strpadcpy(content, HEADER_SIZE, format, '\0');
    memcpy(content + HEADER_SIZE, state, size);

    /* No fsync: the guest's time-outs run on while the host's disk is busy. */
    draft = g_strconcat(path, ".new", NULL);
    if (!g_file_set_contents_full(draft, content, HEADER_SIZE + size,
                                  G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
        rename(draft, path) < 0) {
        error_report("cannot write %s: %s", path, strerror(errno));
        exit(EXIT_FAILURE);
    }
}
