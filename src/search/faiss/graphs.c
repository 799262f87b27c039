/* HNSW. Our graphs have one level, so reading drops the upper ones and writing makes them. */
#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/hierarchy.h"

enum { DEFAULT_BREADTH = 16, BUILDING_BREADTH = 40 };

typedef struct {
    int64_t count;
    rd_faiss_array level_starts; /* within a vector's links */
    rd_faiss_array heights, offsets, links;
} stored_graph;

static raddle_status check_layout(const rd_faiss_input *in, const stored_graph *graph) {
    const rd_faiss_array starts = graph->level_starts;
    bool is_sound = starts.count >= 2 && rd_i32_at(starts, 0) == 0 && rd_i64_at(graph->offsets, 0) == 0;
    for (int64_t level = 1; is_sound && level < starts.count; level++)
        is_sound = rd_i32_at(starts, level) > rd_i32_at(starts, level - 1);
    if (!is_sound) return rd_faiss_damaged(in, "%s", "its graph's levels have no room for links");
    int64_t end = 0;
    for (int64_t row = 0; row < graph->count; row++) {
        const int32_t height = rd_i32_at(graph->heights, row);
        if (height >= 1 && height < starts.count) end += rd_i32_at(starts, height);
        if (height < 1 || height >= starts.count || end != rd_i64_at(graph->offsets, row + 1))
            return rd_faiss_damaged(in, "the links of vector %" PRId64 " do not match its %d levels", row, (int)height);
    }
    if (end != graph->links.count)
        return rd_faiss_damaged(in, "it has %" PRId64 " links where %" PRId64 " belong", graph->links.count, end);
    for (int64_t i = 0; i < end; i++)
        if (rd_i32_at(graph->links, i) < -1 || rd_i32_at(graph->links, i) >= graph->count)
            return rd_faiss_damaged(in, "a link leads to vector %d of %" PRId64, (int)rd_i32_at(graph->links, i),
                                    graph->count);
    return RADDLE_OK;
}

/* Links to the vector itself, and repeated ones, are left out. */
static raddle_status keep_lowest_level(const rd_faiss_input *in, const stored_graph *graph, rd_contents *out) {
    const int64_t stored = rd_i32_at(graph->level_starts, 1), degree = rd_max(rd_round_up(stored, 2), 4);
    if (degree / 2 > RD_MOST_LINKS)
        return rd_faiss_refuse(in, "whose graph has an M of %" PRId64 "; it takes up to %d", degree / 2, RD_MOST_LINKS);
    out->recipe.links = (int32_t)(degree / 2);
    out->links = rd_allocate(graph->count * degree, sizeof *out->links);
    uint32_t *seen_by = rd_allocate(graph->count, sizeof *seen_by); /* a row's number plus 1 */
    for (int64_t row = 0; out->links && seen_by && row < graph->count; row++) {
        uint32_t *links = out->links + row * degree;
        memset(links, 0xff, (size_t)degree * sizeof *links);
        seen_by[row] = (uint32_t)row + 1;
        for (int64_t i = 0; i < stored; i++) {
            const int32_t link = rd_i32_at(graph->links, rd_i64_at(graph->offsets, row) + i);
            if (link < 0) break;
            if (seen_by[link] != row + 1) *links++ = (uint32_t)link;
            seen_by[link] = (uint32_t)row + 1;
        }
    }
    const raddle_status status = out->links && seen_by ? RADDLE_OK : RADDLE_NO_MEMORY;
    free(seen_by);
    return status;
}

static raddle_status read_graph(rd_faiss_input *in, int64_t count, rd_contents *out) {
    stored_graph graph = {.count = count};
    rd_faiss_array chances;
    RD_TRY(rd_take_array(in, "chances of levels", RD_ANY_COUNT, sizeof(double), &chances));
    RD_TRY(rd_take_array(in, "sizes of levels", RD_ANY_COUNT, sizeof(int32_t), &graph.level_starts));
    RD_TRY(rd_take_array(in, "counts of levels", count, sizeof(int32_t), &graph.heights));
    RD_TRY(rd_take_array(in, "offsets of links", count + 1, sizeof(int64_t), &graph.offsets));
    RD_TRY(rd_take_array(in, "links", RD_ANY_COUNT, sizeof(int32_t), &graph.links));
    RD_TRY(check_layout(in, &graph));
    const int32_t entry = rd_take_i32(in);
    if (entry < -1 || entry >= count)
        return rd_faiss_damaged(in, "its graph is entered at vector %d of %" PRId64, (int)entry, count);
    (void)rd_take_i32(in), (void)rd_take_i32(in); /* the top level, and efConstruction */
    out->settings.breadth = rd_max(rd_take_i32(in), 1);
    (void)rd_take_i32(in);
    return keep_lowest_level(in, &graph, out);
}

raddle_status rd_faiss_read_rows(rd_faiss_input *in, const char *role, const rd_faiss_header *header,
                                 rd_contents *out) {
    const rd_faiss_tag tag = header->tag;
    if (!rd_tag_is_among(tag, RD_GRAPH_TAGS)) return rd_faiss_read_codes(in, role, header, out);
    if (rd_tag_is_among(tag, "IHNc IHc2")) /* CAGRA: two flags, and how many vectors a walk may start from */
        (void)rd_take_u8(in), (void)rd_take_u8(in), (void)rd_take_i32(in);
    if (rd_tag_is(tag, "IHc2")) (void)rd_take_i32(in); /* the type of its vectors, which their own record repeats */
    RD_TRY(read_graph(in, header->count, out));
    rd_faiss_header storage;
    RD_TRY(rd_take_inner_header(in, "graph's storage", header->dim, header->count, &storage));
    return rd_faiss_read_codes(in, "graph's storage", &storage, out);
}

static void write_links(rd_faiss_output *out, const rd_hierarchy *graph, const rd_faiss_order *order, int64_t row,
                        int32_t level) {
    uint32_t links[2 * RD_MOST_LINKS];
    const int32_t count = rd_hierarchy_links(graph, row, level, links), degree = rd_level_degree(graph, level);
    for (int32_t i = 0; i < degree; i++)
        links[i] = i < count ? (uint32_t)rd_place_of(order, links[i]) : RD_FAISS_NO_LINK;
    rd_put_bytes(out, links, degree * (int64_t)sizeof *links);
}

static void write_graph(rd_faiss_output *out, const rd_hierarchy *graph, const rd_faiss_order *order) {
    const int64_t count = graph->contents->count, breadth = graph->contents->settings.breadth;
    double chances[RD_MOST_LEVELS];
    int32_t starts[RD_MOST_LEVELS + 1] = {0};
    for (int32_t level = 0; level < RD_MOST_LEVELS; level++) {
        chances[level] = pow(graph->thinning, -level) * (1 - 1.0 / graph->thinning);
        starts[level + 1] = starts[level] + rd_level_degree(graph, level);
    }
    rd_put_array(out, chances, RD_COUNT(chances), sizeof *chances);
    rd_put_array(out, starts, RD_COUNT(starts), sizeof *starts);
    rd_put_i64(out, count);
    for (int64_t place = 0; place < count; place++)
        rd_put_i32(out, rd_hierarchy_height(graph, rd_row_at(order, place)));
    int64_t end = 0;
    rd_put_i64(out, count + 1);
    rd_put_i64(out, end);
    for (int64_t place = 0; place < count; place++)
        rd_put_i64(out, end += starts[rd_hierarchy_height(graph, rd_row_at(order, place))]);
    rd_put_i64(out, end);
    for (int64_t place = 0; place < count; place++) {
        const int64_t row = rd_row_at(order, place);
        for (int32_t level = 0; level < rd_hierarchy_height(graph, row); level++)
            write_links(out, graph, order, row, level);
    }
    rd_put_i32(out, count ? (int32_t)rd_place_of(order, graph->shuffled[0]) : -1);
    rd_put_i32(out, graph->top);
    rd_put_i32(out, BUILDING_BREADTH);
    rd_put_i32(out, breadth > 0 ? (int32_t)rd_min(breadth, INT32_MAX) : DEFAULT_BREADTH);
    rd_put_i32(out, 1);
}

static const char *tag_of(const rd_recipe *recipe) {
    if (recipe->metric == RADDLE_HAMMING) return "IBHf";
    return rd_faiss_is_flat(&recipe->codec) ? "IHNf" : recipe->codec.kind == RD_PRODUCT ? "IHNp" : "IHNs";
}

void rd_faiss_write_rows(rd_faiss_output *out, raddle_device *device, const rd_contents *contents,
                         const rd_faiss_order *order, const rd_progress *progress) {
    rd_contents storage = *contents;
    if (contents->recipe.links && out->status == RADDLE_OK) {
        rd_hierarchy graph;
        const rd_faiss_header header = rd_faiss_header_of(contents, contents->recipe.codec.dim);
        out->status = rd_hierarchy_build(device, contents, progress, &graph);
        rd_put_header(out, tag_of(&contents->recipe), &header);
        if (out->status == RADDLE_OK) write_graph(out, &graph, order);
        rd_hierarchy_free(&graph);
        storage.recipe.codec.is_fast_scan = false; /* Faiss's walk cannot read blocks */
    }
    rd_faiss_write_codes(out, &storage, order);
}
