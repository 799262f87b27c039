/* The public calls of the tuner. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/tuning.h"
#include "io/file.h"
#include "tune/collection.h"
#include "tune/journal.h"
#include "tune/schedule.h"
#include "tune/show.h"
#include "tune/supervisor.h"
#include "tune/user/operation.h"

#define DEFAULT_BUDGET_SECONDS 300.0

typedef struct {
    raddle_tune_options options;
    const rd_operation *const *operations;
    rd_user_operation *users;
} request;

static raddle_status check_seconds(const char *name, double seconds) {
    return seconds >= 0 && isfinite(seconds)
               ? RADDLE_OK
               : rd_fail(RADDLE_INVALID, "%s is %g; it must be finite and not negative", name, seconds);
}

/* finish follows in any case. */
static raddle_status read_request(const raddle_tune_options *given, request *out) {
    *out = (request){.operations = rd_operations};
    raddle_tune_options *options = &out->options;
    RD_TRY(rd_read_sized(options, sizeof *options, given, "raddle_tune_options"));
    RD_TRY(check_seconds("budget_seconds", options->budget_seconds));
    RD_TRY(check_seconds("candidate_seconds", options->candidate_seconds));
    if (options->budget_seconds == 0) options->budget_seconds = DEFAULT_BUDGET_SECONDS;
    if (!options->kernel_file) return RADDLE_OK;
    RD_TRY(rd_user_operation_read(options->kernel_file, &out->users));
    out->operations = rd_user_operation_list(out->users);
    return RADDLE_OK;
}

static raddle_status finish(const request *r, raddle_status status) {
    rd_user_operation_free(r->users);
    return status;
}

raddle_status raddle_tune(raddle_device *device, const raddle_tune_options *options) {
    RD_REQUIRE_POINTER(device);
    request r;
    const raddle_status status = read_request(options, &r);
    if (status != RADDLE_OK) return finish(&r, status);
    const rd_tune_position start = rd_starting_position(&r.options);
    return finish(&r, rd_tune_from(device, r.operations, &r.options, &start, rd_tell_caller, &r.options));
}

raddle_status raddle_tune_in_worker(const char *device_name, const raddle_device_options *device_options,
                                    const raddle_tune_options *options) {
    request r;
    const raddle_status status = read_request(options, &r);
    return finish(&r,
                  status != RADDLE_OK ? status : rd_supervise(device_name, device_options, r.operations, &r.options));
}

static raddle_status collect_users_results(const raddle_tune_options *options, rd_collection *out) {
    char *path, *text = NULL;
    RD_TRY(rd_user_tuning_path(&path));
    raddle_status status = path && rd_file_exists(path) ? rd_read_tuning_file(path, &text) : RADDLE_OK;
    if (status == RADDLE_IO_FAILED) rd_note(options, "your results are skipped: %s", raddle_last_error());
    if (status != RADDLE_NO_MEMORY) status = rd_collect(text ? text : "", path, rd_operations, options, out);
    free(text);
    free(path);
    return status;
}

raddle_status raddle_tuning_show(raddle_device *device, const raddle_tune_options *options) {
    RD_REQUIRE_POINTER(device);
    request r;
    rd_collection collection = {0};
    raddle_status status = read_request(options, &r);
    if (status == RADDLE_OK) status = rd_show_tuning(device, r.operations, &r.options);
    if (status == RADDLE_OK) status = collect_users_results(&r.options, &collection);
    rd_collection_free(&collection);
    return finish(&r, status);
}

static raddle_status write_collection(const rd_collection *collection, int64_t fastest, const char *path) {
    if (!collection->count) return rd_fail(RADDLE_UNAVAILABLE, "there are no tuning results of your own to export");
    char *text;
    RD_TRY(rd_collection_text(collection, fastest, false, &text));
    rd_new_file file;
    raddle_status status = rd_new_file_open(path, &file);
    if (status == RADDLE_OK) status = rd_new_file_close(&file, rd_new_file_write(&file, text, (int64_t)strlen(text)));
    free(text);
    return status;
}

raddle_status raddle_tuning_export(const char *path, int64_t fastest, const raddle_tune_options *options) {
    RD_REQUIRE_POINTER(path);
    if (fastest < 0) return rd_fail(RADDLE_INVALID, "fastest is %" PRId64 "; it cannot be negative", fastest);
    request r;
    rd_collection collection = {0};
    raddle_status status = read_request(options, &r);
    if (status == RADDLE_OK) status = collect_users_results(&r.options, &collection);
    if (status == RADDLE_OK) status = write_collection(&collection, fastest, path);
    rd_collection_free(&collection);
    return finish(&r, status);
}

static raddle_status add_collection(const rd_collection *collection, const char *source) {
    if (!collection->count) return rd_fail(RADDLE_BAD_FILE, "%s: it holds no tuning result that can be used", source);
    char *text;
    RD_TRY(rd_collection_text(collection, 0, true, &text));
    rd_journal journal;
    raddle_status status = rd_journal_open(&journal);
    if (status == RADDLE_OK) status = rd_journal_add_text(&journal, text);
    rd_journal_close(&journal);
    free(text);
    return status;
}

raddle_status raddle_tuning_import(const char *text, const char *source, int64_t *imported,
                                   const raddle_tune_options *options) {
    RD_REQUIRE_POINTER(text);
    RD_REQUIRE_POINTER(source);
    request r;
    rd_collection collection = {0};
    raddle_status status = read_request(options, &r);
    if (status == RADDLE_OK) status = rd_collect(text, source, rd_operations, &r.options, &collection);
    if (status == RADDLE_OK) status = add_collection(&collection, source);
    if (imported) *imported = status == RADDLE_OK ? collection.count : 0;
    rd_collection_free(&collection);
    return finish(&r, status);
}
