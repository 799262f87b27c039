#include "blas.h"

#include <math.h>
#include <string.h>

#include "blas_case.h"
#include "progress.h"
#include "report.h"

enum { LARGEST_SIZE = 1 << 20, TURNS = 5 };

const cli_option cli_blas_options[] = {
    {"routine", 0, "LIST", "for blas: s, d, c, z, h or b, then axpy, dot, gemv, gemv_t, ger, gemm or gemm_split"},
    {"size", 0, "LIST", "for blas: the side of the matrices; vectors alone have its square"},
    {0}};

/* Calls are queued back to back. The first turn is one call, and tells how many fill the others. */
static cli_outcome time_calls(const cli_blas_case *work, double seconds, double *best) {
    *best = INFINITY;
    for (int turn = 0; turn <= TURNS; turn++) {
        const int64_t calls = (int64_t)fmin(fmax(seconds / TURNS / *best, 1), 1e9);
        const double start = cli_seconds();
        for (int64_t i = 0; i < calls; i++) CLI_TRY(cli_blas_case_queue(work));
        CLI_TRY(cli_library(raddle_queue_finish(work->queue)));
        *best = fmin(*best, (cli_seconds() - start) / (double)calls);
    }
    return CLI_OK;
}

static cli_outcome measure(raddle_device *device, cli_blas_case *work, double seconds) {
    double best;
    cli_progress_begin("warming up");
    const cli_outcome checked = cli_blas_case_open(device, work);
    cli_progress_end();
    CLI_TRY(checked);
    CLI_TRY(time_calls(work, seconds, &best));
    cli_report_row("cases", (cli_field[]){cli_text("routine", work->name),
                                          cli_count("size", work->size),
                                          cli_number("ms", 1e3 * best),
                                          cli_number("gflop_per_second", 1e-9 * work->operations / best),
                                          cli_number("gb_per_second", 1e-9 * work->bytes / best),
                                          {0}});
    return cli_flush_rows();
}

static cli_outcome read_routines(const char *list, cli_blas_case *routines, int *count) {
    for (*count = 0; list; ++*count) {
        const size_t length = strcspn(list, ",");
        if (*count == CLI_MAX_LIST) return cli_misuse("--routine has over %d names", CLI_MAX_LIST);
        if (!cli_blas_case_name(list, length, &routines[*count]))
            return cli_misuse("--routine: \"%.*s\" is no routine that can be timed", (int)length, list);
        list = list[length] ? list + length + 1 : NULL;
    }
    return CLI_OK;
}

/* Large enough to leave the caches, and small enough for a third of the device's memory. */
static int64_t usual_size(const raddle_device_info *info, const cli_blas_case *work) {
    int64_t size = cli_blas_case_is_gemm(work) ? (info->is_gpu ? 4096 : 2048) : (info->is_gpu ? 16384 : 4096);
    while (size > 1 && 6 * size * size * raddle_type_bytes(work->type) > info->memory_bytes) size /= 2;
    return size;
}

cli_outcome cli_bench_blas(const cli_call *call, raddle_device *device, double seconds) {
    const raddle_device_info *info = raddle_device_describe(device);
    const char *list = cli_value(call, "routine");
    if (!list)
        list = info->is_gpu ? "saxpy,sdot,sgemv,sgemv_t,sger,sgemm,sgemm_split,hgemm,dger,dgemm"
                            : "saxpy,sdot,sgemv,sgemv_t,sger,sgemm,dger,dgemm";
    cli_blas_case routines[CLI_MAX_LIST];
    cli_list sizes = {1, {0}};
    int count;
    CLI_TRY(read_routines(list, routines, &count));
    CLI_TRY(cli_integer_list(call, "size", 1, LARGEST_SIZE, &sizes));
    cli_note("device:  %s (%s)", info->name, info->model);
    cli_report_summary((cli_field[]){cli_text("device", info->name), cli_text("model", info->model), {0}});
    for (int i = 0; i < count; i++)
        for (int j = 0; j < sizes.count; j++) {
            cli_blas_case work = routines[i];
            work.size = sizes.items[j] ? sizes.items[j] : usual_size(info, &work);
            const cli_outcome outcome = measure(device, &work, seconds);
            cli_blas_case_close(&work);
            CLI_TRY(outcome);
        }
    cli_note("check:   in every case, the sampled results match a plain sum");
    return CLI_OK;
}
