/* The names of targets, modes, operations, orders, scopes and memories. */
#ifndef RD_ORDERING_WORDS_H
#define RD_ORDERING_WORDS_H

#include <stddef.h>

#include <raddle/base.h>

#include "ordering/rules.h"

/* LLVM's, by the enums' values. */
extern const char *const rd_mode_names[RD_MODES], *const rd_deed_names[], *const rd_memory_names[RD_MEMORIES];
extern const char *const rd_order_and_scope_names[RD_SYSTEM + 1];

extern const char *const rd_dialect_words[RD_SYSTEM + 1];

/* A processor, or a generation, which gives one of its processors. The mode is the target's usual one. */
raddle_status rd_machine_named(const char *name, size_t length, rd_machine *out);

raddle_status rd_mode_named(const char *name, rd_mode *out);
bool rd_has_mode(rd_generation generation, rd_mode mode);

/* Words in any order and letter case, from any of the languages. */
raddle_status rd_read_case(const char *words, rd_machine *machine, rd_atomic_case *it);

#endif
