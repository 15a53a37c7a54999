/* SPDX-License-Identifier: BSD-3-Clause */

/* A run's results, as lines of text or as one flat JSON object. */

#ifndef REPORT_H
#define REPORT_H

#include <stdbool.h>
#include <stdint.h>

void report_begin(const char *mode, bool json);
void report_count(const char *key, uint64_t value, const char *meaning);
/* A value that is not finite was not measured: "n/a", or null. */
void report_real(const char *key, double value, const char *meaning);
void report_end(void);

#endif /* REPORT_H */
