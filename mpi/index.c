/* Building, describing and freeing an index of shards. */
#include "index.h"

#include <stdio.h>
#include <string.h>

raddle_status index_divide(raddle_mpi_index *index, int64_t shards) {
    const int64_t ranks = index->all.size, start = index->all.rank * shards, end = start + shards;
    const int64_t first = start / ranks, count = (end - 1) / ranks + 1 - first;
    index->parts = allocate(count, sizeof *index->parts);
    if (!index->parts) return RADDLE_NO_MEMORY;
    index->shards = shards, index->part_count = count;
    for (int64_t i = 0, left = first * ranks; i < count; i++, left += ranks)
        index->parts[i] =
            (part){NULL, first + i, start > left ? start - left : 0, end < left + ranks ? end - left : ranks};
    return RADDLE_OK;
}

static void release(raddle_mpi_index *index) {
    for (int64_t i = 0; i < index->part_count; i++) raddle_index_free(index->parts[i].index);
    free(index->parts);
    team_leave(&index->all);
}

static raddle_status sum_parts(const raddle_mpi_index *index, raddle_index_info *first, int64_t sums[4]) {
    for (const part *own = index->parts; own < index->parts + index->part_count; own++) {
        raddle_index_info info = {.size = sizeof info};
        TRY(of_library(raddle_index_describe(own->index, &info)));
        if (own == index->parts) *first = info;
        if (info.dim != first->dim || info.metric != first->metric)
            return FAIL(RADDLE_BAD_FILE, "the shards differ in their dimension or metric");
        if (own->from == 0) sums[0] += info.count, sums[1] += info.memory_bytes, sums[2] += info.mapped_bytes;
        sums[3] += info.is_on_host;
    }
    return RADDLE_OK;
}

static raddle_status take_stock(raddle_mpi_index *index) {
    raddle_index_info first = {0};
    int64_t sums[4] = {0};
    TRY(team_agree(&index->all, sum_parts(index, &first, sums)));
    TRY(team_expect_alike(&index->all, first.dim, "the dimension"));
    TRY(team_expect_alike(&index->all, first.metric, "the metric"));
    MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_INT64_T, MPI_SUM, index->all.comm);
    index->info = first;
    (void)snprintf(index->factory, sizeof index->factory, "%s", first.factory);
    MPI_Bcast(&index->info, sizeof index->info, MPI_BYTE, 0, index->all.comm);
    MPI_Bcast(index->factory, sizeof index->factory, MPI_CHAR, 0, index->all.comm);
    index->info.count = sums[0], index->info.memory_bytes = sums[1], index->info.mapped_bytes = sums[2];
    index->info.is_on_host = sums[3] > 0;
    index->info.variant = first.variant;
    return RADDLE_OK;
}

raddle_status index_make(MPI_Comm ranks, raddle_status (*make)(raddle_mpi_index *index, void *context), void *context,
                         raddle_mpi_index **out) {
    if (out) *out = NULL;
    raddle_mpi_index made = {0};
    TRY(team_join(ranks, &made.all));
    raddle_mpi_index *index = allocate(1, sizeof *index);
    raddle_status status = team_agree(&made.all, !out    ? FAIL(RADDLE_INVALID, "out is NULL")
                                                 : index ? RADDLE_OK
                                                         : RADDLE_NO_MEMORY);
    if (status == RADDLE_OK) status = make(&made, context);
    if (status == RADDLE_OK) status = take_stock(&made);
    if (status == RADDLE_OK && out && index) {
        *index = made;
        *out = index;
        return status;
    }
    release(&made);
    free(index);
    return status;
}

void raddle_mpi_index_free(raddle_mpi_index *index) {
    if (index) release(index);
    free(index);
}

typedef struct {
    raddle_device *device;
    const raddle_index_options *kind;
    const raddle_array *vectors, *ids;
    const raddle_build_options *given;
    raddle_build_options options;
    raddle_build_report report;
    int64_t rows, first;
} building;

static raddle_status read_building(building *job) {
    raddle_array vectors;
    TRY(read_sized(&vectors, sizeof vectors, job->vectors, "raddle_array"));
    job->rows = vectors.rows > 0 ? vectors.rows : 0;
    return read_sized(&job->options, sizeof job->options, job->given, "raddle_build_options");
}

static raddle_status build_own(raddle_mpi_index *index, building *job) {
    TRY(index_divide(index, index->all.size));
    int64_t *numbers = allocate(job->ids ? 0 : job->rows, sizeof *numbers);
    if (!numbers) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; row < job->rows && !job->ids; row++) numbers[row] = job->first + row;
    const raddle_array ids = raddle_host_array(numbers, RADDLE_I64, job->rows, 1);
    watch watching = {&index->all, job->options.progress, job->options.progress_context, 0, 1};
    raddle_build_options options = job->options;
    options.progress = team_watch, options.progress_context = &watching, options.report = &job->report;
    const raddle_status status = raddle_index_build(job->device, job->kind, job->vectors, job->ids ? job->ids : &ids,
                                                    &options, &index->parts->index);
    free(numbers);
    return of_library(status);
}

static raddle_status build(raddle_mpi_index *index, void *context) {
    building *job = context;
    const team *all = &index->all;
    TRY(team_agree(all, read_building(job)));
    TRY(team_expect_alike(all, job->ids != NULL, "whether they give ids"));
    MPI_Scan(&job->rows, &job->first, 1, MPI_INT64_T, MPI_SUM, all->comm);
    job->first -= job->rows;
    TRY(team_agree(all, build_own(index, job)));
    MPI_Allreduce(MPI_IN_PLACE, &job->report.recall, 1, MPI_DOUBLE, MPI_SUM, all->comm);
    MPI_Allreduce(MPI_IN_PLACE, &job->report.queries, 1, MPI_INT64_T, MPI_MAX, all->comm);
    raddle_build_report *report = job->options.report;
    if (report && report->size >= sizeof *report)
        report->recall = job->report.recall / all->size, report->queries = job->report.queries;
    return RADDLE_OK;
}

raddle_status raddle_mpi_index_build(MPI_Comm ranks, raddle_device *device, const raddle_index_options *index_options,
                                     const raddle_array *vectors, const raddle_array *ids,
                                     const raddle_build_options *options, raddle_mpi_index **out) {
    building job = {device, index_options, vectors, ids, options, .report.size = sizeof job.report};
    return index_make(ranks, build, &job, out);
}

raddle_status raddle_mpi_index_describe(const raddle_mpi_index *index, raddle_index_info *info) {
    REQUIRE(index);
    TRY(of_library(raddle_index_describe(index->parts->index, info))); /* which checks its size */
    raddle_index_info all = index->info;
    all.size = info->size, all.factory = index->factory;
    memcpy(info, &all, all.size < sizeof all ? all.size : sizeof all);
    return RADDLE_OK;
}

raddle_status raddle_mpi_index_configure(raddle_mpi_index *index, const raddle_search_settings *settings) {
    REQUIRE(index);
    raddle_status status = RADDLE_OK;
    for (int64_t i = 0; i < index->part_count && status == RADDLE_OK; i++)
        status = of_library(raddle_index_configure(index->parts[i].index, settings));
    TRY(team_agree(&index->all, status));
    return take_stock(index);
}
