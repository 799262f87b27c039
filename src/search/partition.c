#include "search/partition.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"

enum { CAREFUL_PASSES = 4, SMALLEST_SLICE = 32768 };

raddle_status rd_partition_init(rd_partition *p, rd_pool *pool, int64_t count, int64_t clusters) {
    *p = (rd_partition){.pool = pool, .count = count, .clusters = clusters};
    p->slices = rd_clamp(count / rd_max(4 * clusters, SMALLEST_SLICE), 1, rd_pool_threads(pool));
    p->tallies = rd_allocate(p->slices * (clusters + 1), sizeof(u32));
    p->labels = rd_allocate_aligned(count * (int64_t)sizeof(u32));
    p->keys = rd_allocate_aligned(count * (int64_t)sizeof(u32));
    p->members = rd_allocate_aligned(count * (int64_t)sizeof(u32));
    p->sizes = rd_allocate(clusters, sizeof(u32));
    p->strays = rd_allocate(clusters, sizeof(rd_stray));
    p->runs = rd_allocate(rd_most_runs(p), sizeof(rd_run));
    p->first_runs = rd_allocate(clusters + 1, sizeof(u32));
    return p->tallies && p->labels && p->keys && p->members && p->sizes && p->strays && p->runs && p->first_runs
               ? RADDLE_OK
               : RADDLE_NO_MEMORY;
}

void rd_partition_free(rd_partition *p) {
    void *const arrays[] = {p->tallies, p->labels, p->keys, p->members, p->sizes, p->strays, p->runs, p->first_runs};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
}

static u32 *tallies_of(const rd_partition *p, int64_t slice) { return p->tallies + slice * (p->clusters + 1); }
static int64_t start_of(const rd_partition *p, int64_t slice) { return p->count * slice / p->slices; }

static void tally_slice(void *context, int64_t slice) {
    const rd_partition *p = context;
    u32 *tallies = memset(tallies_of(p, slice), 0, (size_t)(p->clusters + 1) * sizeof(u32));
    for (int64_t vector = start_of(p, slice), end = start_of(p, slice + 1); vector < end; vector++)
        tallies[rd_min(p->labels[vector], p->clusters)]++;
}

int64_t rd_partition_count(rd_partition *p) {
    rd_pool_run(p->pool, p->slices, tally_slice, p);
    memset(p->sizes, 0, (size_t)p->clusters * sizeof *p->sizes);
    for (int64_t slice = 0; slice < p->slices; slice++) {
        const u32 *tallies = tallies_of(p, slice);
        if (tallies[p->clusters]) return -1;
        for (int64_t cluster = 0; cluster < p->clusters; cluster++) p->sizes[cluster] += tallies[cluster];
    }
    int64_t empty = 0;
    for (int64_t cluster = 0; cluster < p->clusters; cluster++) empty += p->sizes[cluster] == 0;
    return empty;
}

static int farthest_first(const void *a, const void *b) {
    const rd_stray *x = a, *y = b;
    return x->key != y->key ? (x->key < y->key) - (x->key > y->key) : (x->vector > y->vector) - (x->vector < y->vector);
}

static int64_t next_empty(const rd_partition *p, int64_t cluster) {
    while (cluster < p->clusters && p->sizes[cluster]) cluster++;
    return cluster;
}

/* Moves the vector, if its cluster can spare it, and gives the cluster that is the next to fill. */
static int64_t offer(rd_partition *p, int64_t vector, int64_t empty) {
    if (p->sizes[p->labels[vector]] < 2) return empty;
    p->sizes[p->labels[vector]]--;
    p->labels[vector] = (u32)empty;
    p->sizes[empty] = 1;
    return next_empty(p, empty);
}

/* A pass takes at most one vector from each cluster, so that the new centroids lie apart. */
void rd_partition_fill(rd_partition *p) {
    int64_t empty = next_empty(p, 0);
    for (int pass = 0; pass < CAREFUL_PASSES && empty < p->clusters; pass++) {
        for (int64_t cluster = 0; cluster < p->clusters; cluster++) p->strays[cluster] = (rd_stray){0, RD_NO_ROW};
        for (int64_t vector = 0; vector < p->count; vector++)
            if (p->keys[vector] > p->strays[p->labels[vector]].key)
                p->strays[p->labels[vector]] = (rd_stray){p->keys[vector], (u32)vector};
        qsort(p->strays, (size_t)p->clusters, sizeof *p->strays, farthest_first);
        for (int64_t i = 0; i < p->clusters && p->strays[i].vector != RD_NO_ROW && empty < p->clusters; i++)
            empty = offer(p, p->strays[i].vector, empty);
    }
    for (int64_t vector = 0; vector < p->count && empty < p->clusters; vector++) empty = offer(p, vector, empty);
    (void)rd_partition_count(p);
}

static void scatter_slice(void *context, int64_t slice) {
    const rd_partition *p = context;
    u32 *next = tallies_of(p, slice);
    for (int64_t vector = start_of(p, slice), end = start_of(p, slice + 1); vector < end; vector++)
        p->members[next[p->labels[vector]]++] = (u32)vector;
}

/* A counting sort: each tally becomes the place where that slice's members of that cluster start. */
void rd_partition_group(rd_partition *p) {
    u32 runs = 0, end = 0;
    for (int64_t cluster = 0; cluster < p->clusters; cluster++) {
        u32 member = end;
        for (int64_t slice = 0; slice < p->slices; slice++) {
            const u32 tally = tallies_of(p, slice)[cluster];
            tallies_of(p, slice)[cluster] = end;
            end += tally;
        }
        p->first_runs[cluster] = runs;
        for (u32 length; member < end; member += length) {
            length = (u32)rd_min(end - member, RD_LONGEST_RUN);
            p->runs[runs++] = (rd_run){member, length, 1 / (float)length};
        }
    }
    p->first_runs[p->clusters] = runs;
    rd_pool_run(p->pool, p->slices, scatter_slice, p);
}
