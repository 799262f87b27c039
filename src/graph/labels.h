/* What a graph's file calls its vertices. */
#ifndef RD_GRAPH_LABELS_H
#define RD_GRAPH_LABELS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros numbers the vertices from 0. Borrowed arrays come from a file, unchecked. */
typedef struct {
    int64_t first_id;            /* of consecutive ids, if there are neither `ids` nor `names` */
    int64_t count;               /* of either */
    const int64_t *ids;          /* rising */
    const char *names;           /* in the order of strcmp, each with a zero after it */
    const int64_t *name_offsets; /* count + 1 */
    int64_t name_bytes;
    bool is_borrowed;
} rd_labels;

void rd_labels_free(rd_labels *labels);

#endif
