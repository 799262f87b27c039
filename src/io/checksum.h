/* The checksum of saved files: XXH64 with seed 0, as docs/format.md defines it. Its values can never change. */
#ifndef RD_IO_CHECKSUM_H
#define RD_IO_CHECKSUM_H

#include <stdint.h>

enum { RD_CHECKSUM_LANES = 4, RD_CHECKSUM_STRIPE = 8 * RD_CHECKSUM_LANES };

/* A checksum of bytes that arrive in pieces of any size. */
typedef struct {
    uint64_t lanes[RD_CHECKSUM_LANES];
    int64_t bytes;
    char unfinished[RD_CHECKSUM_STRIPE];
} rd_checksum;

rd_checksum rd_checksum_start(void);
void rd_checksum_add(rd_checksum *sum, const void *data, int64_t bytes);
uint64_t rd_checksum_value(const rd_checksum *sum);

uint64_t rd_checksum_of(const void *data, int64_t bytes);

#endif
