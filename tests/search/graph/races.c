/* A small run of each of the graph's kernels, for Oclgrind to watch for races and stray accesses. */
#include "search/graph/codes.h"
#include "search/graph/fixture.h"
#include "search/graph/walk.h"

/* No plan gives so small a graph a beam too wide for shared memory. The query is the first row. */
static void walk_widely(const fixture *it) {
    const rd_walk_plan plan = {.width = RD_NARROW_BEAM + 1, .ties = 1, .candidates = 4, .least = 1};
    int64_t found[4];
    rd_buffer query, candidates;
    rd_walker walker;
    OK(rd_buffer_create(device, it->depth, sizeof(float), &query));
    OK(rd_buffer_create(device, 1, sizeof found, &candidates));
    OK(rd_upload(it->queue, &query, 0, row_at(it, 0), query.bytes));
    OK(rd_walker_open(&walker, &it->graph, it->queue, plan, NULL, 1));
    OK(rd_graph_encode_queries(&it->graph, it->queue, &query, 0, 1));
    OK(rd_walker_run(&walker, &it->graph, it->queue, (rd_probes){.count = 1}, &(rd_buffer){0}, &candidates, 0));
    OK(rd_download(it->queue, found, &candidates, 0, sizeof found));
    for (int i = 0; i < 4; i++) assert_true(found[i] >= 0 && found[i] < it->graph.count && found[i] != found[i ^ 1]);
    rd_buffer_free(device, &query);
    rd_buffer_free(device, &candidates);
}

TEST(add_walk_and_remove) {
    const uint32_t every_other[] = {0x55555555, 0x55555555};
    fixture *it = fixture_new(device, RADDLE_INNER_PRODUCT, 8, 4, 40);
    OK(grow_to(it, 40, NULL));
    OK(remove_range(it, 3, 5, NULL));
    assert_at_least(recall_of(it, (request){.queries = 2, .k = 1, .breadth = 3}), 0.5);
    assert_at_least(recall_of(it, (request){0, 2, K, 20, every_other}), 1);
    walk_widely(it);
    fixture_free(it);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(add_walk_and_remove)};
    RUN_ON_DEVICE(tests);
}
