/* A small run of each of the graph's kernels, for Oclgrind to watch for races and stray accesses. */
#include "search/graph/fixture.h"

TEST(add_walk_and_remove) {
    const uint32_t every_other[] = {0x55555555, 0x55555555};
    fixture *it = fixture_new(device, RADDLE_INNER_PRODUCT, 8, 4, 40);
    OK(grow_to(it, 40, NULL));
    OK(remove_range(it, 3, 5, NULL));
    assert_at_least(recall_of(it, (request){.queries = 2, .k = 1, .breadth = 3}), 0.5);
    assert_at_least(recall_of(it, (request){0, 2, K, 20, every_other}), 1);
    fixture_free(it);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(add_walk_and_remove)};
    RUN_ON_DEVICE(tests);
}
