/* Our walks start from many rows, so our graph needs no long links and may even fall into islands. Faiss's start from
 * one. So each island gets a row on level 1, and level 0 repeats that level's links: always those that join two
 * islands, and the others where there is room. */
#include "search/faiss/hierarchy.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

/* Linking a level is quadratic, so these bound the size of level 1: as a share of all rows, and with the islands. */
enum { LEAST_THINNING = 16, MOST_GROWTH = 2, ALWAYS_AFFORDABLE = 1 << 14 };

static void shuffle(int64_t *rows, int64_t count) {
    for (int64_t row = 0; row < count; row++) {
        const int64_t other = (int64_t)(rd_mix((uint64_t)row) % (uint64_t)(row + 1));
        rows[row] = rows[other];
        rows[other] = row;
    }
}

/* Marks what can be reached from `start` and is on no island yet. */
static void mark_island(rd_hierarchy *graph, int64_t start, uint32_t island, int64_t *waiting) {
    const int64_t degree = rd_level_degree(graph, 0);
    graph->islands[waiting[0] = start] = island;
    for (int64_t count = 1; count > 0;) {
        const uint32_t *links = graph->contents->links + waiting[--count] * degree;
        for (int64_t i = 0; i < degree; i++)
            if (links[i] != RD_FAISS_NO_LINK && !graph->islands[links[i]])
                graph->islands[waiting[count++] = links[i]] = island;
    }
}

/* In a shuffle the larger islands tend to come first, so it is the smallest that go without. */
static void raise_islands(rd_hierarchy *graph) {
    const int64_t most = rd_max(MOST_GROWTH * graph->sizes[1], ALWAYS_AFFORDABLE);
    uint32_t islands = 0;
    for (int64_t rank = 0; rank < graph->sizes[0]; rank++) {
        const int64_t row = graph->shuffled[rank];
        if (graph->islands[row]) continue;
        mark_island(graph, row, ++islands, graph->ranks); /* which are not yet in use */
        if (rank < graph->sizes[1] || graph->sizes[1] == most) continue;
        graph->shuffled[rank] = graph->shuffled[graph->sizes[1]];
        graph->shuffled[graph->sizes[1]++] = row;
    }
}

static void choose_members(rd_hierarchy *graph) {
    const int64_t count = graph->contents->count;
    shuffle(graph->shuffled, count);
    graph->sizes[0] = count, graph->sizes[1] = count / graph->thinning;
    if (graph->contents->links) raise_islands(graph);
    for (int level = 2; level < RD_MOST_LEVELS; level++)
        graph->sizes[level] = graph->sizes[level - 1] / graph->thinning;
    while (graph->top + 1 < RD_MOST_LEVELS && graph->sizes[graph->top + 1] > 0) graph->top++;
    for (int64_t rank = 0; rank < count; rank++) graph->ranks[graph->shuffled[rank]] = rank;
}

raddle_status rd_hierarchy_build(raddle_device *device, const rd_contents *contents, const rd_progress *progress,
                                 rd_hierarchy *out) {
    *out = (rd_hierarchy){.contents = contents,
                          .thinning = (int32_t)rd_max(contents->recipe.links, LEAST_THINNING),
                          .top = -1,
                          .shuffled = rd_allocate(contents->count, sizeof *out->shuffled),
                          .ranks = rd_allocate(contents->count, sizeof *out->ranks),
                          .islands = rd_allocate(contents->count, sizeof *out->islands)};
    if (!out->shuffled || !out->ranks || !out->islands) return RADDLE_NO_MEMORY;
    choose_members(out);
    const int32_t lowest = contents->links ? 1 : 0;
    for (int32_t level = out->top; level >= lowest; level--) {
        const rd_progress part = rd_progress_part(progress, 0, level == lowest);
        const int32_t degree = rd_level_degree(out, level);
        out->links[level] = rd_allocate(out->sizes[level] * degree, sizeof(uint32_t));
        if (!out->links[level]) return RADDLE_NO_MEMORY;
        RD_TRY(
            rd_faiss_link_level(device, contents, out->shuffled, out->sizes[level], degree, &part, out->links[level]));
    }
    return RADDLE_OK;
}

void rd_hierarchy_free(rd_hierarchy *graph) {
    for (int level = 0; level < RD_MOST_LEVELS; level++) free(graph->links[level]);
    free(graph->shuffled);
    free(graph->ranks);
    free(graph->islands);
}

int32_t rd_hierarchy_height(const rd_hierarchy *graph, int64_t row) {
    int32_t height = 1;
    while (height <= graph->top && graph->ranks[row] < graph->sizes[height]) height++;
    return height;
}

static int32_t links_made(const rd_hierarchy *graph, int64_t row, int32_t level, uint32_t *rows) {
    const int32_t degree = rd_level_degree(graph, level);
    const uint32_t *links = graph->links[level] + graph->ranks[row] * degree;
    int32_t count = 0;
    for (; count < degree && links[count] != RD_FAISS_NO_LINK; count++)
        rows[count] = (uint32_t)graph->shuffled[links[count]];
    return count;
}

static int32_t add_link(uint32_t *rows, int32_t count, int32_t degree, uint32_t row) {
    if (count == degree || row == RD_FAISS_NO_LINK) return count;
    for (int32_t i = 0; i < count; i++)
        if (rows[i] == row) return count;
    rows[count] = row;
    return count + 1;
}

int32_t rd_hierarchy_links(const rd_hierarchy *graph, int64_t row, int32_t level, uint32_t rows[2 * RD_MOST_LINKS]) {
    if (graph->links[level]) return links_made(graph, row, level, rows);
    uint32_t above[RD_MOST_LINKS];
    const int32_t above_count = rd_hierarchy_height(graph, row) > 1 ? links_made(graph, row, 1, above) : 0;
    const int32_t degree = rd_level_degree(graph, 0);
    int32_t count = 0;
    for (int32_t i = 0; i < above_count; i++)
        if (graph->islands[above[i]] != graph->islands[row]) count = add_link(rows, count, degree, above[i]);
    for (int32_t i = 0; i < degree; i++)
        count = add_link(rows, count, degree, graph->contents->links[row * degree + i]);
    for (int32_t i = 0; i < above_count; i++) count = add_link(rows, count, degree, above[i]);
    return count;
}
