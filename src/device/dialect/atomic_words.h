/* The atomic types, for a target that works on plain words. The structs keep other code from touching them. */
#ifndef RD_DIALECT_ATOMIC_WORDS_H
#define RD_DIALECT_ATOMIC_WORDS_H

typedef struct {
    u32 value;
} rd_atomic;

typedef struct {
    i32 value;
} rd_atomic_i32;

typedef struct {
    u64 value;
} rd_atomic_u64;

typedef struct {
    i64 value;
} rd_atomic_i64;

#endif
