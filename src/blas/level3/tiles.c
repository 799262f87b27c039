/* The variants that run on any GPU: one kernel, with tiles of three sizes. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "blas/level3/scratch.h"

extern const rd_source rd_gemm_large_sources[RD_TYPE_COUNT], rd_gemm_medium_sources[RD_TYPE_COUNT],
    rd_gemm_small_sources[RD_TYPE_COUNT];

/* A shallower product, or slice, saves less than the launch that adds the slices up. */
enum { LEAST_SLICED = 512, LEAST_SLICE = 128 };

/* One thread adds up all the slices of a result, which must not take longer than a slice does. */
static int64_t slices_for(int64_t depth, int64_t wanted) {
    if (depth < LEAST_SLICED) return 1;
    const int64_t useful = rd_min(depth / LEAST_SLICE, (int64_t)sqrt((double)depth));
    return rd_max(rd_min(wanted, useful), rd_divide_up(depth, RD_DEEPEST_SLICE));
}

typedef struct {
    const rd_kernel *kernel;
    int64_t down, across;
} tiling;

static raddle_status launch(rd_queue *queue, const rd_gemm *gemm, rd_gemm_shape *shape, const void *context) {
    const tiling *tiles = context;
    shape->pieces_down = (u32)tiles->down, shape->pieces_across = (u32)tiles->across;
    return rd_launch(queue, tiles->kernel, tiles->down * tiles->across * shape->items, RD_VALUE(*shape),
                     RD_BUFFER(gemm->a.memory), RD_BUFFER(gemm->b.memory), RD_BUFFER(gemm->c.memory),
                     RD_BUFFER(gemm->members));
}

static raddle_status run(rd_queue *queue, const rd_gemm *given, const rd_source *sources) {
    rd_gemm gemm = *given;
    const raddle_type type = gemm.a.type;
    if (!rd_is_general(gemm.a.layout)) RD_TRY(rd_gemm_expand(queue, RD_SLOT_LEFT, type, gemm.batch, &gemm.a));
    if (!rd_is_general(gemm.b.layout)) RD_TRY(rd_gemm_expand(queue, RD_SLOT_RIGHT, type, gemm.batch, &gemm.b));

    const rd_kernel *kernel;
    RD_TRY(rd_typed_kernel(queue->device, sources, type, "gemm_tiles", rd_gemm_size_class(&gemm), &kernel));
    const int64_t bytes = raddle_type_bytes(rd_number_type(type));
    const int64_t rows = rd_kernel_parameter(kernel, "TILE_ROWS", 1);
    const int64_t columns = rd_kernel_parameter(kernel, "TILE_COLUMNS", 1);
    const tiling tiles = {kernel, rd_divide_up(gemm.c.layout.rows, RD_ROWS_HELD(rows, bytes)),
                          rd_divide_up(gemm.c.layout.columns, RD_COLUMNS_HELD(columns, bytes))};

    const int64_t held = rd_kernel_parameter(kernel, "HELD_ROWS", 1) * rd_kernel_parameter(kernel, "HELD_COLUMNS", 1);
    const int64_t threads =
        tiles.down * tiles.across * gemm.batch * (rows * columns / held) / (gemm.c.layout.flags ? 2 : 1);
    const int64_t wanted =
        raddle_device_describe(queue->device)->compute_units * rd_kernel_parameter(kernel, "THREADS_PER_UNIT", 1);
    const int64_t slices = slices_for(gemm.a.layout.columns, wanted / threads);
    return rd_gemm_in_slices(queue, &gemm, slices, launch, &tiles);
}

static raddle_status run_large(rd_queue *queue, const rd_gemm *gemm) { return run(queue, gemm, rd_gemm_large_sources); }
static raddle_status run_small(rd_queue *queue, const rd_gemm *gemm) { return run(queue, gemm, rd_gemm_small_sources); }
static raddle_status run_medium(rd_queue *queue, const rd_gemm *gemm) {
    return run(queue, gemm, rd_gemm_medium_sources);
}

static bool always(const rd_gemm *gemm) { return gemm != NULL; }
static bool is_large(const rd_gemm *gemm) { return !strcmp(rd_gemm_size_class(gemm), "large"); }
static bool is_small(const rd_gemm *gemm) { return !strcmp(rd_gemm_size_class(gemm), "small"); }
static bool is_medium(const rd_gemm *gemm) { return !strcmp(rd_gemm_size_class(gemm), "medium"); }

const rd_gemm_variant rd_gemm_large = {"large", 0, always, is_large, run_large, rd_gemm_large_sources, true, false};
const rd_gemm_variant rd_gemm_medium = {"medium", 0,    always, is_medium, run_medium, rd_gemm_medium_sources,
                                        true,     false};
const rd_gemm_variant rd_gemm_small = {"small", 0, always, is_small, run_small, rd_gemm_small_sources, true, false};
