/* SPDX-License-Identifier: BSD-3-Clause */

/* What pktgen can do. Each prints its report and returns the exit status. */

#ifndef MODES_H
#define MODES_H

#include "options.h"

int mode_send(const struct options *options);
int mode_receive(const struct options *options);
int mode_echo(const struct options *options);
int mode_rtt(const struct options *options);
int mode_source(const struct options *options);
int mode_sink(const struct options *options);

#endif /* MODES_H */
