/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ROGUE_H
#define ROGUE_H

#include <linux/errno.h>
#include <linux/kernel.h>

#include <cna/smc.h>

#define ROGUE_ARGS  5
#define ROGUE_STEPS 8

struct rogue_output {
	char text[512];
	int used;
};

/* A verb prints its results to @out, which is NULL in a loop. */
typedef int rogue_verb(const u64 *arg, struct rogue_output *out);

struct rogue_step {
	rogue_verb *verb;
	u64 arg[ROGUE_ARGS];
};

/* What a loop does in each round. */
struct rogue_body {
	struct rogue_step steps[ROGUE_STEPS];
	unsigned int count;
};

/* output.c */
__printf(2, 3) void rogue_print(struct rogue_output *out, const char *format,
				...);
void rogue_flush(struct rogue_output *out);

/* calls.c */
long rogue_call(u64 function, u64 x1, u64 x2, u64 x3, u64 x4, u64 *value);
rogue_verb rogue_smc, rogue_counters, rogue_fill;

/* memory.c */
void *rogue_arena_at(u64 offset, u64 size);
int rogue_poke(u64 offset, const char *hex);
rogue_verb rogue_arena, rogue_zero, rogue_store, rogue_peek;
int rogue_memory_init(void);
void rogue_memory_exit(void);

/* frames.c */
rogue_verb rogue_send, rogue_split, rogue_receive;

/* cores.c */
int rogue_run_body(const struct rogue_body *body);
int rogue_repeat(u64 cpu, const struct rogue_body *body);
rogue_verb rogue_stop, rogue_hang;

#endif /* ROGUE_H */
