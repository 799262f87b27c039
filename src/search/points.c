#include "search/points.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/import.h"

enum { STRETCH = 1024 };

static bool has_room(const rd_points *points) {
    const double row_bytes = (double)rd_store_row_bytes(points->centroids), count = (double)points->vectors.rows;
    const double others = (double)(rd_most_runs(points->partition) + 2 * points->partition->clusters);
    const rd_demand demand = {(count + others) * row_bytes + count * 3 * sizeof(u32), .largest = count * row_bytes};
    return rd_device_can_hold(points->centroids->device, demand);
}

raddle_status rd_points_load(rd_points *points) {
    raddle_device *device = points->centroids->device;
    const int64_t count = points->vectors.rows, runs = rd_most_runs(points->partition);
    const int64_t row_bytes = rd_store_row_bytes(points->centroids);
    points->means = rd_allocate_aligned(runs * row_bytes);
    if (!points->means) return RADDLE_NO_MEMORY;
    points->is_resident = points->vectors.buffer || has_room(points);
    if (!points->is_resident) return RADDLE_OK;
    points->assignment.count = count;
    RD_TRY(rd_buffer_create(device, count, row_bytes, &points->assignment.vectors));
    RD_TRY(rd_buffer_create(device, count, sizeof(u32), &points->assignment.nearest));
    RD_TRY(rd_buffer_create(device, count, sizeof(u32), &points->assignment.keys));
    RD_TRY(rd_buffer_create(device, count, sizeof(u32), &points->members));
    RD_TRY(rd_buffer_create(device, runs, sizeof(rd_run), &points->runs));
    RD_TRY(rd_buffer_create(device, runs, row_bytes, &points->run_means));
    const rd_import_target target = {&points->assignment.vectors, RADDLE_F32, points->centroids->space.depth, false};
    return rd_import_all(points->queue, &points->vectors, &target, 0, NULL, NULL);
}

void rd_points_free(rd_points *points) {
    rd_buffer *const buffers[] = {&points->assignment.vectors,
                                  &points->assignment.nearest,
                                  &points->assignment.keys,
                                  &points->members,
                                  &points->runs,
                                  &points->run_means};
    for (int i = 0; i < RD_COUNT(buffers) && points->centroids; i++)
        rd_buffer_free(points->centroids->device, buffers[i]);
    free(points->means);
}

raddle_status rd_points_assign(rd_points *points, const rd_progress *progress) {
    rd_assignment *resident = &points->assignment;
    const rd_partition *partition = points->partition;
    const rd_host_assignment passing = {points->vectors, partition->labels, partition->keys, resident->has_guesses};
    const raddle_search_options options = {.progress = progress->callback ? rd_progress_forward : NULL,
                                           .progress_context = (void *)progress};
    if (points->vectors.rows > 0)
        RD_TRY(points->is_resident ? rd_assign(points->centroids, resident, &options)
                                   : rd_assign_from_host(points->centroids, &passing, progress));
    resident->has_guesses = true;
    return rd_download(points->queue, partition->labels, &resident->nearest, 0, resident->nearest.bytes);
}

raddle_status rd_points_fetch_keys(const rd_points *points) {
    const rd_buffer *keys = &points->assignment.keys; /* empty if they came with the labels */
    return rd_download(points->queue, points->partition->keys, keys, 0, keys->bytes);
}

static void read_stretch(const raddle_array *vectors, int64_t vector, int64_t first, int64_t count, float *to) {
    raddle_array from = rd_array_rows(vectors, vector, 1);
    from.data = (char *)from.data + first * raddle_type_bytes(from.type), from.columns = count;
    const raddle_array wide = rd_packed_array(to, RADDLE_F32, 1, count);
    (void)rd_array_convert(&from, &wide, vector); /* every value fits f32 */
}

/* The arithmetic of kernels/means.cl. */
static void average_run(void *context, int64_t number) {
    const rd_points *points = context;
    const rd_run run = points->partition->runs[number];
    const u32 *members = points->partition->members + run.first;
    float *mean = points->means + number * points->centroids->space.depth, pivot[STRETCH], values[STRETCH];
    memset(mean, 0, (size_t)rd_store_row_bytes(points->centroids));
    for (int64_t first = 0; first < points->vectors.columns; first += STRETCH, mean += STRETCH) {
        const int64_t count = rd_min(STRETCH, points->vectors.columns - first);
        read_stretch(&points->vectors, members[0], first, count, pivot);
        for (u32 member = 1; member < run.length; member++) {
            read_stretch(&points->vectors, members[member], first, count, values);
            for (int64_t j = 0; j < count; j++) mean[j] += values[j] - pivot[j];
        }
        for (int64_t j = 0; j < count; j++) mean[j] = fmaf(mean[j], run.inverse_length, pivot[j]);
    }
}

raddle_status rd_points_average(const rd_points *points) {
    const rd_partition *partition = points->partition;
    const u32 runs = partition->first_runs[partition->clusters];
    if (!points->is_resident) {
        rd_pool_run(partition->pool, runs, average_run, (void *)points);
        return RADDLE_OK;
    }
    const i32 depth = points->centroids->space.depth;
    const int64_t values = (int64_t)runs * depth;
    const rd_kernel *average;
    RD_TRY(rd_kernel_get(points->centroids->device, &rd_means_source, "average_runs", NULL, &average));
    RD_TRY(rd_upload(points->queue, &points->members, 0, partition->members, points->members.bytes));
    RD_TRY(rd_upload(points->queue, &points->runs, 0, partition->runs, runs * (int64_t)sizeof(rd_run)));
    RD_TRY(rd_launch(points->queue, average, rd_groups_for(average, values / 4), RD_VALUE(depth), RD_VALUE(runs),
                     RD_BUFFER(points->runs), RD_BUFFER(points->members), RD_BUFFER(points->assignment.vectors),
                     RD_BUFFER(points->run_means)));
    return rd_download(points->queue, points->means, &points->run_means, 0, values * (int64_t)sizeof(float));
}

raddle_status rd_points_read(const rd_points *points, int64_t vector, float *to) {
    const int64_t dim = points->vectors.columns;
    if (points->vectors.buffer)
        return rd_download(points->queue, to, &points->assignment.vectors,
                           vector * rd_store_row_bytes(points->centroids), dim * (int64_t)sizeof(float));
    read_stretch(&points->vectors, vector, 0, dim, to);
    return RADDLE_OK;
}
