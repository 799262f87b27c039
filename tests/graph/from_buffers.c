/* Graphs made of columns in buffers, against those made of the same columns in host memory. */
#include <math.h>

#include "base/sizes.h"
#include "device/backend.h"
#include "graph/algorithms/made.h"
#include "graph/algorithms/placed.h"
#include "graph/graph.h"
#include "support/random.h"

#define COLUMN(type, ...)                                                                                              \
    raddle_host_array((type[]){__VA_ARGS__}, RADDLE_##type, sizeof((type[]){__VA_ARGS__}) / sizeof(type), 1)
#define KIND(name) ((raddle_graph_options){.size = sizeof(raddle_graph_options), .kind = RADDLE_##name})

typedef int8_t I8;
typedef int32_t I32;
typedef int64_t I64;
typedef uint16_t F16;
typedef float F32;
typedef double F64;

enum { STARTS, ENDS, WEIGHTS, AS_CSR = -1 };

typedef struct {
    int64_t vertices;        /* or AS_CSR */
    raddle_array columns[3]; /* weights of size 0 are none */
    raddle_graph_options options;
    int64_t offset; /* in their buffers */
} input;

static raddle_status make(raddle_device *on, const input *given, const raddle_array *columns, raddle_graph **out) {
    const raddle_array *weights = given->columns[WEIGHTS].size ? &columns[WEIGHTS] : NULL;
    const raddle_graph_options *options = given->options.size ? &given->options : NULL;
    if (given->vertices == AS_CSR) return raddle_graph_from_csr(on, columns, &columns[ENDS], weights, options, out);
    return raddle_graph_from_arcs(on, given->vertices, columns, &columns[ENDS], weights, options, out);
}

static raddle_status make_of_buffers(raddle_device *on, const input *given, raddle_graph **out) {
    raddle_array there[3];
    for (int i = 0; i < 3; i++) there[i] = placed(on, given->columns[i], given->offset);
    const raddle_status status = make(on, given, there, out);
    for (int i = 0; i < 3; i++) expect_and_free(&there[i], given->columns[i].data);
    return status;
}

static void expect_alike(const raddle_graph *found, const raddle_graph *expected) {
    const rd_csr *a = &found->forward, *b = &expected->forward;
    assert_memory_equal(&found->info, &expected->info, offsetof(raddle_graph_info, format));
    assert_true(a->offset_bytes == b->offset_bytes && a->weight_bytes == b->weight_bytes);
    assert_true(memcmp(a->offsets, b->offsets, (size_t)((a->vertices + 1) * a->offset_bytes)) == 0);
    assert_true(memcmp(a->neighbours, b->neighbours, (size_t)a->arcs * sizeof *a->neighbours) == 0);
    if (a->weight_bytes) assert_true(memcmp(a->weights, b->weights, (size_t)(a->arcs * a->weight_bytes)) == 0);
}

/* Both give the same graph, or the same failure. */
static raddle_status compare_on(raddle_device *on, input given, bool is_for_device) {
    raddle_graph *expected, *found;
    const raddle_status status = make(on, &given, given.columns, &expected);
    char message[400];
    (void)snprintf(message, sizeof message, "%s", raddle_last_error());
    assert_int_equal(make_of_buffers(on, &given, &found), status);
    if (status != RADDLE_OK) {
        assert_string_equal(raddle_last_error(), message);
        assert_null(found);
        return status;
    }
    assert_int_equal(found->placed.offsets.handle != NULL, is_for_device);
    expect_alike(found, expected);
    raddle_graph_free(found);
    raddle_graph_free(expected);
    return RADDLE_OK;
}

static raddle_status compare(input given) { return compare_on(device, given, true); }

static raddle_array column_of(const double *values, int64_t count, raddle_type type) {
    const raddle_array wide = raddle_host_array(values, RADDLE_F64, count, 1),
                       column = raddle_host_array(test_calloc((size_t)count + 1, sizeof *values), type, count, 1);
    OK(raddle_array_convert(&wide, &column));
    return column;
}

/* Weights are below 50 either way, in `parts` of 1. Some differ only in their low words. */
static input random_input(int vertices, int count, int skew, raddle_type end_type, raddle_type weight_type, int parts) {
    const arc_list list = random_arcs((uint64_t)count, vertices, count, skew);
    double *values = test_calloc((size_t)count + 1, sizeof *values);
    uint64_t seed = (uint64_t)vertices;
    input made = {.vertices = vertices, .offset = count % 2};
    for (int column = STARTS; column <= (parts ? WEIGHTS : ENDS); column++) {
        for (int i = 0; i < count; i++) {
            values[i] = column == WEIGHTS ? (double)(random_below(&seed, 99) - 49) / parts : list.ends[i][column];
            if (column == WEIGHTS && parts % 2 && parts > 1) values[i] *= 1 + 0x1p-40 * (double)random_below(&seed, 99);
        }
        made.columns[column] = column_of(values, count, column == WEIGHTS ? weight_type : end_type);
    }
    test_free(values);
    test_free(list.ends);
    return made;
}

static void free_input(input *given) {
    for (int i = 0; i < 3; i++) test_free(given->columns[i].data);
}

/* As arcs, and with their starts replaced by offsets, of which a few rows take most. */
static void check_random(int vertices, int count, int skew, raddle_type end_type, raddle_type weight_type, int parts) {
    input given = random_input(vertices, count, skew, end_type, weight_type, parts), rows = given;
    double *offsets = test_calloc((size_t)vertices + 1, sizeof *offsets);
    for (int v = 1; v <= vertices; v++) offsets[v] = round(count * pow((double)v / vertices, 1.0 / (skew * skew)));
    rows.vertices = AS_CSR, rows.columns[STARTS] = column_of(offsets, vertices + 1, end_type);
    for (raddle_graph_kind kind = RADDLE_AS_GIVEN; kind <= RADDLE_MATRIX; kind++) {
        given.options = rows.options =
            (raddle_graph_options){sizeof given.options, kind, .ignores_weights = kind == RADDLE_DIRECTED};
        OK(compare_on(device, given, kind != RADDLE_MATRIX && count > 0));
        OK(compare_on(device, rows, kind != RADDLE_MATRIX && count > 0));
    }
    test_free(rows.columns[STARTS].data);
    test_free(offsets);
    free_input(&given);
}

TEST(random_arcs_give_the_hosts_graph) {
    check_random(0, 0, 1, RADDLE_I32, RADDLE_F32, 0);
    check_random(9, 0, 1, RADDLE_I64, RADDLE_F32, 1);
    check_random(1, 5, 1, RADDLE_I32, RADDLE_F64, 7);     /* only self-loops */
    check_random(2, 30000, 1, RADDLE_I32, RADDLE_F64, 7); /* nearly only repeats */
    check_random(16, 257, 1, RADDLE_I64, RADDLE_I64, 1);
    check_random(257, 20001, 2, RADDLE_I64, RADDLE_F64, 7);
    check_random(3000, 50000, 6, RADDLE_I32, RADDLE_F64, 4);
    check_random(70000, 40000, 1, RADDLE_I64, RADDLE_F32, 7);
    check_random(300000, 9000, 3, RADDLE_I32, RADDLE_I32, 1);
}

/* With as many groups as a GPU has, each thread sums the counts of several. */
TEST(many_arcs_give_the_hosts_graph) {
    const int count = raddle_device_describe(device)->is_gpu ? 5000000 : 700000, units = device->info.compute_units;
    device->info.compute_units = (int)rd_max(units, 40);
    input given = random_input(count / 8, count, 3, RADDLE_I64, RADDLE_F64, 7);
    given.options = KIND(UNDIRECTED);
    OK(compare(given));
    device->info.compute_units = units;
    free_input(&given);
}

TEST(columns_have_any_type) {
    for (raddle_type type = RADDLE_F32; type <= RADDLE_I64; type++)
        check_random(50, 120 + (int)type, 1, type, type == RADDLE_U8 ? RADDLE_I8 : type, type <= RADDLE_BF16 ? 7 : 1);
    const raddle_array from = COLUMN(F32, -0.0F, 1, 2, 3), to = COLUMN(I8, 1, 2, 3, 0);
    OK(compare((input){4, .columns = {from, to, COLUMN(F16, 0x8000, 1, 0x83ff, 0x7bff)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(F32, -0.0F, 1e-45F, -1e-39F, 3e38F)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(F64, -0.0, 0x1p-149, -0x1p127, 1)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(F64, 0, 0x1p-150, 1, 1)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(F64, 0, 0x1p128, 1, 1)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(F64, 5e-324, -1e308, 1, 1)}}));
    OK(compare((input){4, .columns = {from, to, COLUMN(I32, INT32_MIN, INT32_MAX, 0, -1)}}));
    OK(compare(
        (input){4, .columns = {from, to, COLUMN(I64, INT64_MIN, INT64_MAX - 1023, (INT64_C(1) << 53) - 1, -1)}}));
}

TEST(weights_that_are_dropped_do_not_widen_the_rest) {
    OK(compare((input){2, .columns = {COLUMN(I32, 0, 0, 1), COLUMN(I32, 1, 1, 1), COLUMN(F64, 1.1, 1, 0.1)}}));
    OK(compare((input){2, .columns = {COLUMN(I32, 0, 1), COLUMN(I32, 1, 0), COLUMN(F64, 1.1, 1)},
                       .options = KIND(UNDIRECTED)}));
}

TEST(offsets_widen_when_the_arcs_need_it) {
    rd_most_narrow_arcs = 1000;
    check_random(500, 900, 1, RADDLE_I32, RADDLE_F32, 4);
    check_random(30, 5000, 1, RADDLE_I32, RADDLE_F32, 0);
    rd_most_narrow_arcs = INT32_MAX;
}

TEST(each_bad_entry_is_named) {
    const raddle_array offsets = COLUMN(I32, 0, 1, 2), ends = COLUMN(I32, 1, 0);
#define REFUSED(words, vertices, ...) FAILS(compare((input){vertices, .columns = {__VA_ARGS__}}), RADDLE_INVALID, words)
    REFUSED("entry 0 of the offsets is 1", AS_CSR, COLUMN(I32, 1, 1, 2), ends);
    REFUSED("entry 2 of the offsets is 1", AS_CSR, COLUMN(I32, 0, 2, 1, 2), ends);
    REFUSED("entry 1 of the offsets is 3", AS_CSR, COLUMN(I32, 0, 3, 2), ends);
    REFUSED("entry 1 of the offsets is -1", AS_CSR, COLUMN(I64, 0, -1, 2), ends);
    REFUSED("entry 1 of the offsets is 0.5", AS_CSR, COLUMN(F32, 0, 0.5F, 2), ends);
    REFUSED("must rise from 0 to the 2 neighbours", AS_CSR, COLUMN(I32, 0, 1, 1), ends);
    REFUSED("entry 0 of the neighbours is 1", AS_CSR, COLUMN(I32, 2), ends);
    REFUSED("entry 1 of the neighbours is 2", AS_CSR, offsets, COLUMN(I32, 1, 2));
    REFUSED("entry 0 of the arcs' ends is -1", 2, ends, COLUMN(I64, -1, 7));
    REFUSED("entry 1 of the arcs' ends is -128", 200, ends, COLUMN(I8, 1, -128));
    REFUSED("entry 1 of the arcs' starts is 2", 2, COLUMN(I32, 0, 2), ends);
    REFUSED("entry 1 of the arcs' starts is 4294967296", 2, COLUMN(I64, 0, INT64_C(1) << 32), ends);
    REFUSED("entry 0 of the arcs' starts is 0.5", 2, COLUMN(F64, 0.5, 0), ends);
    REFUSED("entry 0 of the arcs' starts is 1.5", 2, COLUMN(F64, 1.5, 0), ends);
    REFUSED("entry 0 of the arcs' starts is -1", 2, COLUMN(F32, -1, 0), ends);
    REFUSED("entry 1 of the arcs' starts is nan", 2, COLUMN(F32, 1, NAN), ends);
    REFUSED("entry 1 of the weights is not finite", 2, ends, ends, COLUMN(F64, 1, NAN));
    REFUSED("entry 0 of the weights is not finite", 2, ends, ends, COLUMN(F32, -INFINITY, 1));
    REFUSED("entry 1 of the weights is not finite", 2, ends, ends, COLUMN(F16, 0, 0x7c00));
    REFUSED("entry 1 of the weights is an integer", 2, ends, ends, COLUMN(I64, 1, (INT64_C(1) << 53) + 1));
    REFUSED("entry 0 of the weights is an integer", 2, ends, ends, COLUMN(I64, INT64_MAX, 1));
    REFUSED("the weights are 1 by 1", 2, ends, ends, COLUMN(F64, 1));
    REFUSED("the arcs' starts are 3 by 1", 3, offsets, ends);
    REFUSED("the arcs' ends are 1 by 2", 2, COLUMN(I32, 0), raddle_host_array(ends.data, RADDLE_I32, 1, 2));
    input many = random_input(100, 9000, 1, RADDLE_I32, RADDLE_F32, 1);
    ((float *)many.columns[WEIGHTS].data)[8999] = ((float *)many.columns[WEIGHTS].data)[5000] = INFINITY;
    many.options = (raddle_graph_options){.size = sizeof many.options, .ignores_weights = 1};
    FAILS(compare(many), RADDLE_INVALID, "entry 5000 of the weights");
    free_input(&many);
}

TEST(the_host_takes_mixed_columns_and_what_the_device_has_no_room_for) {
    input given = random_input(300, 40000, 1, RADDLE_I32, RADDLE_F32, 1);
    raddle_device *small;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = RD_MIB},
                          &small));
    small->abilities &= ~(uint32_t)RD_CAN_BORROW;
    OK(compare_on(small, given, false));
    raddle_graph *expected, *found;
    OK(make(device, &given, given.columns, &expected));
    for (int i = 0; i < 3; i++) {
        raddle_array mixed[3] = {given.columns[0], given.columns[1], given.columns[2]};
        mixed[i] = placed(device, mixed[i], 4);
        OK(make(device, &given, mixed, &found));
        expect_alike(found, expected);
        raddle_graph_free(found);
        FAILS(make(small, &given, mixed, &found), RADDLE_INVALID, "another raddle_device");
        expect_and_free(&mixed[i], given.columns[i].data);
    }
    raddle_graph_free(expected);
    raddle_device_close(small);
    free_input(&given);
}

TEST(the_cpu_reads_its_buffers_as_host_memory) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    OK(compare_on(cpu, (input){3, .columns = {COLUMN(I32, 2, 0), COLUMN(I64, 1, 1), COLUMN(F32, 3, 4)}, .offset = 3},
                  false));
    raddle_device_close(cpu);
}

TEST(only_the_finished_rows_come_down_and_none_go_up) {
    enum { VERTICES = 1000, ARCS = 20000, LITTLE = 4 * VERTICES };
    input given = random_input(VERTICES, ARCS, 1, RADDLE_I64, RADDLE_I64, 1);
    raddle_array there[3];
    for (int i = 0; i < 3; i++) there[i] = placed(device, given.columns[i], 0);
    given.options = KIND(UNDIRECTED);
    raddle_graph *graph;
    (void)traffic_of(device);
    OK(make(device, &given, there, &graph));
    const traffic building = traffic_of(device);
    assert_int_equal(building.uploaded, 0);
    assert_in_range(building.downloaded - 8 * graph->info.arcs, LITTLE, LITTLE + 100);
    for (int i = 0; i < 3; i++) expect_and_free(&there[i], given.columns[i].data);
    (void)traffic_of(device);
    assert_true(count_of(graph, TASK(RADDLE_PAGERANK, .most_rounds = 3)) > 0);
    assert_in_range(traffic_of(device).uploaded, 0, LITTLE);
    raddle_graph_free(graph);
    given.options = KIND(DIRECTED); /* whose other views are not those rows */
    OK(make_of_buffers(device, &given, &graph));
    assert_true(count_of(graph, PLAIN(RADDLE_BFS)) > 1 && count_of(graph, PLAIN(RADDLE_COLORING)) > 1);
    raddle_graph_free(graph);
    free_input(&given);
}

typedef struct {
    int reports_left;
    double done;
} watcher;

static int watch(void *context, double done) {
    watcher *own = context;
    assert_true(done >= own->done && done <= 1);
    own->done = done;
    return own->reports_left-- == 0;
}

TEST(it_can_be_cancelled_at_each_step) {
    input given = random_input(300, 900, 1, RADDLE_I32, RADDLE_F32, 1);
    raddle_graph *graph = NULL;
    const int64_t held = device->held_bytes - device->scratch_bytes;
    watcher own;
    given.options = KIND(UNDIRECTED), given.options.progress = watch, given.options.progress_context = &own;
    int reports = 0;
    for (; !graph; reports++) {
        assert_int_equal(device->held_bytes - device->scratch_bytes, held);
        own = (watcher){reports, 0};
        const raddle_status status = make_of_buffers(device, &given, &graph);
        assert_int_equal(status, own.reports_left < 0 ? RADDLE_CANCELLED : RADDLE_OK);
    }
    assert_true(reports > 5 && own.done == 1);
    raddle_graph_free(graph);
    free_input(&given);
}

/* So that the cpu runs the kernels too, where sanitizers can watch them. */
static int stop_borrowing(void **state) {
    (void)state;
    device->abilities &= ~(uint32_t)RD_CAN_BORROW;
    return 0;
}

int main(void) {
#define ON_DEVICE(test) cmocka_unit_test_setup(test, stop_borrowing)
    const struct CMUnitTest tests[] = {ON_DEVICE(random_arcs_give_the_hosts_graph),
                                       ON_DEVICE(many_arcs_give_the_hosts_graph),
                                       ON_DEVICE(columns_have_any_type),
                                       ON_DEVICE(weights_that_are_dropped_do_not_widen_the_rest),
                                       ON_DEVICE(offsets_widen_when_the_arcs_need_it),
                                       ON_DEVICE(each_bad_entry_is_named),
                                       ON_DEVICE(the_host_takes_mixed_columns_and_what_the_device_has_no_room_for),
                                       ON_DEVICE(the_cpu_reads_its_buffers_as_host_memory),
                                       ON_DEVICE(only_the_finished_rows_come_down_and_none_go_up),
                                       ON_DEVICE(it_can_be_cancelled_at_each_step)};
    RUN_ON_DEVICE(tests);
}
