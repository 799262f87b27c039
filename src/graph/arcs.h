/* Arcs as a file or a caller lists them: in any order, with repeats and self-loops. */
#ifndef RD_GRAPH_ARCS_H
#define RD_GRAPH_ARCS_H

#include <raddle/array.h>

#include "graph/csr.h"

/* All zeros is an empty list. */
typedef struct {
    int64_t count, capacity;
    uint32_t *from, *to;
    double *weights; /* finite, and never -0 */
    bool is_weighted;
} rd_arcs;

/* Makes room for `count` in all. Room takes no memory until it is used. After a failure the list can only be freed. */
raddle_status rd_arcs_reserve(rd_arcs *arcs, int64_t count);
void rd_arcs_drop_weights(rd_arcs *arcs);
void rd_arcs_free(rd_arcs *arcs);

/* Adds the reverse of every arc but the self-loops, with its weight times `sign`. */
raddle_status rd_arcs_mirror(rd_arcs *arcs, double sign);

raddle_status rd_arcs_of_csr(const rd_csr *csr, rd_arcs *out);

/* From unchecked columns of any type: first the ends, which `what` names, and the weights, which may be NULL. Then
 * the starts, one for each arc or as the offsets of CSR. */
raddle_status rd_arcs_of_ends(rd_pool *pool, const raddle_array *given, const char *what, const raddle_array *weights,
                              int64_t columns, rd_arcs *out);
raddle_status rd_arcs_add_starts(rd_pool *pool, const raddle_array *from, int64_t rows, const rd_arcs *out);
raddle_status rd_arcs_add_offsets(const raddle_array *offsets, const rd_arcs *out);

typedef struct {
    int64_t self_loops, repeats;
} rd_dropped;

/* Sorts and cleans the list where it lies, and spends it. Free both afterwards, even if this fails. */
raddle_status rd_arcs_compress(rd_pool *pool, rd_arcs *arcs, int64_t vertices, rd_csr *out, rd_dropped *dropped);

/* Frees `from` alone, which is all that rd_arcs_compress has finished with at its peak. */
void rd_arcs_free_tails(rd_arcs *arcs);

static inline bool rd_double_holds(int64_t integer) {
    const double near = (double)integer;
    return near < 0x1p63 && (int64_t)near == integer;
}

#endif
