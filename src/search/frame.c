#include "search/frame.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { SAMPLE = 127, LARGEST_UNIT_EXPONENT = 40 };
enum { LIST_SLOT, SAMPLE_SLOT };

/* Medians, so that no outlier can spoil the frame for every other vector. */
static float median(const float *values, int count, float if_none) {
    for (int i = 0; i < count; i++) {
        int below = 0, not_above = 0;
        for (int j = 0; j < count; j++) below += values[j] < values[i], not_above += values[j] <= values[i];
        if (below <= count / 2 && count / 2 < not_above) return values[i];
    }
    return if_none;
}

static void find_medians(const float *sample, int rows, int64_t depth, int dim, float *centre) {
    for (int j = 0; j < dim; j++) {
        float column[SAMPLE];
        int finite = 0;
        for (int row = 0; row < rows; row++)
            if (isfinite(sample[row * depth + j])) column[finite++] = sample[row * depth + j];
        centre[j] = median(column, finite, 0);
    }
}

static void fit(const rd_store *store, float *sample, int rows, rd_space *space, float *centre) {
    const int64_t depth = space->depth;
    for (int row = 0; row < rows && space->metric == RD_COSINE; row++) rd_normalise(sample + row * depth, store->dim);
    find_medians(sample, rows, depth, store->dim, centre);

    float lengths[SAMPLE], spikiness[SAMPLE];
    int usable = 0;
    for (int row = 0; row < rows; row++) {
        double square = 0, largest = 0;
        for (int j = 0; j < store->dim; j++) {
            const double centred = (double)sample[row * depth + j] - centre[j];
            square += centred * centred;
            largest = fmax(largest, fabs(centred));
        }
        lengths[usable] = (float)sqrt(square);
        if (isnormal(lengths[usable])) spikiness[usable++] = (float)(largest / sqrt(square));
    }
    const int exponent =
        (int)rd_clamp(ilogbf(median(lengths, usable, 1)), -LARGEST_UNIT_EXPONENT, LARGEST_UNIT_EXPONENT);
    space->unit = ldexpf(1, -exponent);
    space->reach = fminf(0x1p30F, 0x1p55F * space->unit);
    const int64_t roundings = depth / RD_LANES + 72;
    space->slack = (float)roundings * 0x1.02p-24F;
    /* Rounding to a grid moves each component by its step over the root of 12, on average. */
    space->weight = median(spikiness, usable, 1) * sqrtf((float)store->dim / 12) / (float)store->variant->rows.largest;
}

static raddle_status download_sample(rd_queue *queue, const rd_padded_rows *from, u32 rows, float *sample) {
    u32 list[SAMPLE];
    const int64_t stretch = from->count / rows;
    for (u32 i = 0; i < rows; i++) list[i] = (u32)(i * from->count / rows) + (u32)(rd_mix(i + 1) % (uint64_t)stretch);
    const int64_t scratch[RD_SCRATCH_SLOTS] = {
        [LIST_SLOT] = rows * (int64_t)sizeof *list, [SAMPLE_SLOT] = (int64_t)sizeof *sample * rows * from->depth};
    const rd_kernel *gather;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "gather_rows", NULL, &gather));
    RD_TRY(rd_queue_finish(queue));
    RD_TRY(rd_queue_reserve(queue, scratch, INT64_MAX));
    RD_TRY(rd_upload(queue, &queue->scratch[LIST_SLOT], 0, list, scratch[LIST_SLOT]));
    RD_TRY(rd_launch(queue, gather, rd_groups_for(gather, (int64_t)rows * RD_LANES), RD_VALUE(from->storage),
                     RD_VALUE(from->depth), RD_VALUE(rows), RD_BUFFER(queue->scratch[LIST_SLOT]),
                     RD_BUFFER(*from->vectors), RD_BUFFER(queue->scratch[SAMPLE_SLOT])));
    return rd_download(queue, sample, &queue->scratch[SAMPLE_SLOT], 0, scratch[SAMPLE_SLOT]);
}

static raddle_status copy_sample(const raddle_array *lent, int64_t rows, int64_t depth, float *sample) {
    raddle_array from = rd_array_rows(lent, 0, rows), to = rd_packed_array(sample, RADDLE_F32, rows, lent->columns);
    from.row_bytes *= lent->rows / rows;
    to.row_bytes = depth * (int64_t)sizeof *sample;
    return rd_array_convert(&from, &to, 0);
}

raddle_status rd_find_centre(rd_queue *queue, const rd_padded_rows *from, int dim, float *centre) {
    const int64_t rows = rd_min(from->count, SAMPLE);
    float *sample = rd_allocate(rows * from->depth, sizeof *sample);
    const raddle_status status = sample ? download_sample(queue, from, (u32)rows, sample) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) find_medians(sample, (int)rows, from->depth, dim, centre);
    free(sample);
    return status;
}

raddle_status rd_fit_frame(const rd_store *store, rd_queue *queue, rd_space *space, rd_buffer *centre) {
    const int64_t rows = rd_min(store->count, SAMPLE), depth = store->space.depth;
    RD_TRY(rd_buffer_create(store->device, depth, sizeof(float), centre));
    float *middle = rd_allocate((1 + rows) * depth, sizeof(float));
    if (!middle) return RADDLE_NO_MEMORY;
    const rd_padded_rows from = {&store->arrays[RD_VECTORS], store->count, store->space.storage, store->space.depth};
    raddle_status status = store->lent.data ? copy_sample(&store->lent, rows, depth, middle + depth)
                                            : download_sample(queue, &from, (u32)rows, middle + depth);
    if (status == RADDLE_OK) {
        const uint64_t mode = rd_float_mode_enter();
        fit(store, middle + depth, (int)rows, space, middle);
        rd_float_mode_leave(mode);
        status = rd_upload(queue, centre, 0, middle, centre->bytes);
    }
    free(middle);
    return status;
}
