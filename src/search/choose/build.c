/* The public call: it checks the options, and decides whether there is anything to measure. */
#include <raddle/build.h>

#include <string.h>
#include <strings.h>

#include "base/sizes.h"
#include "search/choose/goal.h"
#include "search/footprint.h"
#include "search/index.h"

enum {
    DEFAULT_K = 10,
    CPU_QUERIES = 2000,
    GPU_QUERIES = 8000, /* fewer would time the launches, not the index */
    LEAST_QUERIES = 100,
    MOST_RESULTS = 1 << 20,
    LEAST_ROWS_TO_CHOOSE = 2000
};

#define DEFAULT_RECALL 0.95
#define TRUTH_END 0.1 /* of the progress */

typedef struct {
    raddle_build_options options;
    rd_goal goal;
    bool is_auto;
    rd_recipe recipe; /* Flat's, for "Auto" */
    rd_dataset data;
    raddle_array queries;
    rd_truth truth;
    rd_built built;
    double done;
} build;

/* A kind that fails in full is followed by another, and the caller's progress must not go back. */
static int report_progress(void *context, double done) {
    build *job = context;
    job->done = fmin(fmax(job->done, done), 1);
    return job->options.progress && job->options.progress(job->options.progress_context, job->done);
}

static bool names_auto(const char *factory) {
    if (!factory) return false;
    factory += strspn(factory, " \t");
    return strncasecmp(factory, "Auto", 4) == 0 && !factory[4 + strspn(factory + 4, " \t")];
}

static raddle_status read_goal(build *job, const raddle_build_options *given) {
    const raddle_build_options *options = &job->options;
    RD_TRY(rd_read_sized(&job->options, sizeof job->options, given, "raddle_build_options"));
    if (!(options->recall >= 0 && options->recall <= 1))
        return rd_fail(RADDLE_INVALID, "the recall is %g; it must be a share from 0 to 1", options->recall);
    if ((unsigned)options->format > RADDLE_FAISS_FORMAT)
        return rd_fail(RADDLE_INVALID, "format %d is unknown", (int)options->format);
    if (options->k < 0) return rd_fail(RADDLE_INVALID, "k is %" PRId64 "; it must not be negative", options->k);
    if (options->memory_bytes < 0)
        return rd_fail(RADDLE_INVALID, "memory_bytes is %" PRId64 "; it must not be negative", options->memory_bytes);
    job->goal = (rd_goal){.recall = options->recall == 0 && job->is_auto ? DEFAULT_RECALL : options->recall,
                          .is_for_faiss = options->format == RADDLE_FAISS_FORMAT,
                          .k = options->k ? options->k : DEFAULT_K,
                          .memory_bytes = options->memory_bytes ? options->memory_bytes : INT64_MAX};
    const raddle_build_report nothing = {0};
    return options->report ? rd_write_sized(options->report, &nothing, sizeof nothing, "raddle_build_report")
                           : RADDLE_OK;
}

static raddle_status read_request(build *job, raddle_device *device, const raddle_index_options *given_kind,
                                  const raddle_array *vectors, const raddle_array *ids,
                                  const raddle_build_options *given) {
    raddle_index_options kind;
    RD_TRY(rd_read_sized(&kind, sizeof kind, given_kind, "raddle_index_options"));
    job->is_auto = names_auto(kind.factory);
    if (job->is_auto) kind.factory = NULL;
    RD_TRY(rd_recipe_read(&kind, &job->recipe));
    RD_TRY(read_goal(job, given));
    if (job->options.borrows && (job->is_auto || !rd_recipe_is_flat(&job->recipe)))
        return rd_fail(RADDLE_INVALID, "only a \"Flat\" index of numbers can borrow its vectors");
    RD_TRY(rd_dataset_read(device, &kind, vectors, ids, job->options.training, &job->data));
    if (!job->options.queries) return RADDLE_OK;
    RD_TRY(rd_dataset_read_like(&job->data, job->options.queries, "sample queries", &job->queries));
    return job->queries.rows ? RADDLE_OK : rd_fail(RADDLE_INVALID, "there are no sample queries in their array");
}

static bool is_exact(const rd_recipe *recipe) {
    return recipe->metric == RADDLE_HAMMING ? !recipe->lists : rd_recipe_is_flat(recipe);
}

static bool needs_measuring(const build *job) {
    const int64_t rows = job->data.vectors.rows;
    if (job->goal.recall == 0 || rows < 2) return false;
    if (!job->is_auto) return !is_exact(&job->recipe);
    return job->goal.recall < 1 && (rows >= LEAST_ROWS_TO_CHOOSE || job->options.memory_bytes);
}

static raddle_status check_memory(const build *job, double bytes, const char *about) {
    if (bytes <= (double)job->goal.memory_bytes) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "index \"%s\" takes %s%.4g MB, and only %.4g MB are allowed%s", job->recipe.name,
                   about, bytes / 1e6, (double)job->goal.memory_bytes / 1e6,
                   job->is_auto && job->goal.recall == 1 ? ": a smaller one needs a recall below 1" : "");
}

static raddle_status measure_and_build(build *job, const rd_progress *progress) {
    const int64_t usual = raddle_device_describe(job->data.device)->is_gpu ? GPU_QUERIES : CPU_QUERIES;
    const int64_t queries = rd_clamp(MOST_RESULTS / job->goal.k, LEAST_QUERIES, usual);
    const rd_progress scanning = rd_progress_part(progress, 0, TRUTH_END),
                      rest = rd_progress_part(progress, TRUTH_END, 1);
    RD_TRY(rd_dataset_take_queries(&job->data, job->options.queries ? &job->queries : NULL, queries));
    job->data.withholds = job->recipe.links > 0;
    RD_TRY(rd_truth_find(&job->data, job->goal.k, job->is_auto, &scanning, &job->truth));
    if (job->is_auto) return rd_build_auto(&job->truth, &job->goal, &rest, &job->built);
    RD_TRY(rd_build_kind(&job->data, &job->truth, job->recipe.name, job->goal.recall, INFINITY, &rest, &job->built));
    if (job->built.tuning.verdict == RD_REACHED) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "index \"%s\" cannot reach recall %g on these vectors: %.3f is its best. %s",
                   job->recipe.name, job->goal.recall, rd_shown_recall(job->built.tuning.score),
                   job->recipe.codec.kind == RD_WHOLE || job->recipe.has_refiner
                       ? "Try another kind, or \"Auto\""
                       : "Try longer codes, a refiner such as \",RFlat\", or \"Auto\"");
}

static raddle_status borrow(build *job, const rd_progress *progress) {
    const rd_dataset *data = &job->data;
    const raddle_array ids = raddle_host_array(data->ids, RADDLE_I64, data->vectors.rows, 1);
    RD_TRY(rd_index_borrow(data->device, &job->recipe, &data->options, &data->vectors, data->ids ? &ids : NULL,
                           progress, &job->built.index));
    job->built.memory_bytes = rd_store_bytes(&job->built.index->store);
    return RADDLE_OK;
}

static raddle_status make(build *job) {
    const rd_progress progress = rd_progress_of(report_progress, job);
    const bool measures = needs_measuring(job);
    if (!job->is_auto || !measures)
        RD_TRY(check_memory(job, rd_least_bytes(&job->recipe, job->data.vectors.rows), "over "));
    if (measures) RD_TRY(measure_and_build(job, &progress));
    else if (job->options.borrows) RD_TRY(borrow(job, &progress));
    else RD_TRY(rd_build_kind(&job->data, NULL, job->recipe.name, 0, INFINITY, &progress, &job->built));
    RD_TRY(check_memory(job, (double)job->built.memory_bytes, ""));
    RD_TRY(rd_progress_report(&progress, 1));
    raddle_build_report report = {.recall = is_exact(&job->recipe)};
    if (job->built.is_measured)
        report = (raddle_build_report){.recall = job->built.tuning.score.recall, .queries = job->data.queries.rows};
    if (!job->options.report) return RADDLE_OK;
    return rd_write_sized(job->options.report, &report, sizeof report, "raddle_build_report");
}

raddle_status raddle_index_build(raddle_device *device, const raddle_index_options *index_options,
                                 const raddle_array *vectors, const raddle_array *ids,
                                 const raddle_build_options *options, raddle_index **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    build job = {0};
    raddle_status status = read_request(&job, device, index_options, vectors, ids, options);
    if (status == RADDLE_OK) status = make(&job);
    if (status == RADDLE_OK) *out = job.built.index;
    else raddle_index_free(job.built.index);
    rd_truth_free(&job.truth);
    rd_dataset_free(&job.data);
    return status;
}
