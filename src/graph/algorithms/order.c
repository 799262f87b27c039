#include "graph/algorithms/order.h"

#include "base/memory.h"
#include "graph/kernels/graph_terms.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

typedef struct {
    uint32_t vertex, degree;
} entry;

static uint32_t falling_digit(entry it, int shift) {
    return (uint32_t)(~((uint64_t)it.degree << 32 | rd_vertex_hash(it.vertex)) >> shift) % DIGITS;
}

static void sort_by_digit(const entry *from, entry *to, int64_t count, int shift) {
    uint32_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++) starts[falling_digit(from[i], shift) + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < count; i++) to[starts[falling_digit(from[i], shift)]++] = from[i];
}

raddle_status rd_order_by_degree(const rd_csr *csr, int64_t vertices, int64_t least_degree, uint32_t **out) {
    int64_t count = 0;
    for (int64_t vertex = 0; vertex < vertices; vertex++) count += rd_degree(csr, vertex) >= least_degree;
    entry *room = rd_allocate(2 * count, sizeof *room);
    *out = room ? rd_allocate(count, sizeof **out) : NULL;
    if (*out) {
        entry *sorted = room;
        uint64_t used = UINT32_MAX; /* bits of any key */
        for (int64_t vertex = 0, at = 0; at < count; vertex++) {
            const int64_t degree = rd_degree(csr, vertex);
            if (degree >= least_degree) sorted[at++] = (entry){(uint32_t)vertex, (uint32_t)degree};
            used |= (uint64_t)degree << 32;
        }
        for (int shift = 0; shift < 64 && used >> shift; shift += DIGIT_BITS) {
            entry *other = sorted == room ? room + count : room;
            sort_by_digit(sorted, other, count, shift);
            sorted = other;
        }
        for (int64_t i = 0; i < count; i++) (*out)[i] = sorted[i].vertex;
    }
    free(room);
    return *out ? RADDLE_OK : RADDLE_NO_MEMORY;
}
