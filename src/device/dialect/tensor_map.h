/* What tells Hopper's copy engine where an array lies. The driver fills it, and a kernel takes it by value. */
#ifndef RD_DIALECT_TENSOR_MAP_H
#define RD_DIALECT_TENSOR_MAP_H

#include "device/dialect/types.h"

typedef struct __attribute__((aligned(128))) {
    u64 opaque[16];
} rd_tensor_map;

#endif
