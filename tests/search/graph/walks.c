/* What walks find in a graph that was built in one go. */
#include <stdlib.h>

#include "search/graph/fixture.h"

TEST(recall_rises_with_breadth) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
        fixture *it = fixture_new(device, metric, 40, 32, 3000);
        OK(grow_to(it, 3000, NULL));
        free(links_of(it));
        assert_at_least(recall_at(it, 10), 0.85);
        assert_at_least(recall_at(it, 64), 0.99);
        assert_at_least(recall_at(it, 300), 0.999);
        fixture_free(it);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(recall_rises_with_breadth)};
    RUN_ON_DEVICE(tests);
}
