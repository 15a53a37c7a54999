/*
 * A device's non-volatile state, in a file that starts with its format's name
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_KEPT_FILE_H
#define HW_MISC_KEPT_FILE_H

/* Leaves @state alone if @path is NULL or does not exist yet. */
void kept_file_load(const char *path, const char *format, void *state,
                    size_t size, Error **errp);

/* Replaces the file atomically, or exits. Does nothing if @path is NULL. */
void kept_file_save(const char *path, const char *format, const void *state,
                    size_t size);

#endif
