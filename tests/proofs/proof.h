/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The vocabulary of a harness. */

#ifndef PROOF_H
#define PROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef CBMC /* for the linter */
void __CPROVER_assume(bool condition);
void __CPROVER_assert(bool condition, const char *text);
bool __CPROVER_equal();
void __CPROVER_havoc_object(const volatile void *object);
void *__CPROVER_allocate(size_t size, bool zeroed);
size_t __CPROVER_POINTER_OBJECT(const volatile void *pointer);
size_t __CPROVER_POINTER_OFFSET(const volatile void *pointer);
#endif

#define ASSUME(condition)      __CPROVER_assume(condition)
#define CHECK(condition, text) __CPROVER_assert(condition, text)

/* The runner demands a run in which the condition is true here. */
#ifdef WITHOUT_COVER
#define COVER(condition, text) ((void)0)
#else
#define COVER(condition, text) __CPROVER_assert(!(condition), "cover: " text)
#endif

/* One text for both ends of an induction step, so that they cannot differ. */
enum role {
	ASSUMED,
	CHECKED
};

#define INVARIANT(role, condition, text)                      \
	do {                                                  \
		if ((role) == ASSUMED) {                      \
			ASSUME(condition);                    \
		} else {                                      \
			CHECK(condition, "invariant: " text); \
		}                                             \
	} while (false)

#define IMPLIES(premise, conclusion) (!(premise) || (conclusion))

/* Gives the whole of a variable any value. */
#define HAVOC(variable) __CPROVER_havoc_object(&(variable))

#define OFFSET(pointer) ((size_t)__CPROVER_POINTER_OFFSET(pointer))
#define SAME_OBJECT(a, b) \
	(__CPROVER_POINTER_OBJECT(a) == __CPROVER_POINTER_OBJECT(b))

/* CBMC lets each call of these return any value. */
uint8_t nondet_u8(void);
uint16_t nondet_u16(void);
uint32_t nondet_u32(void);
uint64_t nondet_u64(void);

static inline bool nondet_flag(void)
{
	return (nondet_u8() & 1U) != 0U;
}

#endif /* PROOF_H */
