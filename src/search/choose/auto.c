/* Chooses a kind of index. The most exact kind of each family that fits the memory is built small, as a pilot, with
 * lists as long as the real ones would be. The pilot that reaches the recall soonest is then built in full. */
#include <stddef.h>

#include "base/sizes.h"
#include "search/choose/candidates.h"
#include "search/choose/goal.h"
#include "search/footprint.h"

enum { PILOT_SHARE = 8, LEAST_PILOT_ROWS = 8192, MOST_PILOT_ROWS = 1 << 18 };

#define WORTHWHILE 0.8    /* of an exact search's time */
#define DEVICE_SHARE 0.75 /* of its memory, the rest being for scratch */
#define SURE_EXCESS 0.8   /* of a pilot's, which the smaller kinds of its family have too */
#define SPARE_ROOM 1.15   /* that codes get when the withheld vectors join them */
#define PILOTS_END 0.3    /* of the progress */

typedef struct {
    enum { UNTRIED, READY, OUT } state;
    int rung;
    double seconds;      /* of its pilot */
    double excess_bytes; /* by which its last pilot came out above the least that its kind can take */
} contender;

typedef struct {
    const rd_truth *truth;
    const rd_goal *goal;
    const rd_progress *progress;
    double memory_bytes;
    double exact_seconds; /* the time to beat; infinite if Flat does not fit */
    rd_terms terms;
    int64_t lists, pilot_lists;
    rd_dataset pilot;
    rd_truth pilot_truth;
    contender contenders[RD_FAMILY_COUNT];
    rd_factory closest; /* of those that fit and fell short */
    rd_score closest_score;
    double smallest_bytes; /* of those that did not fit */
} chooser;

static raddle_status start_pilots(chooser *c) {
    const rd_dataset *data = c->truth->data;
    const int64_t rest = data->vectors.rows - data->held_count;
    const int64_t wanted = rd_clamp(rest / PILOT_SHARE, LEAST_PILOT_ROWS, MOST_PILOT_ROWS);
    const int64_t rows = rd_min(rest, rd_max(rd_min(wanted, rd_dataset_piece_rows(data) / 2), 8 * c->truth->k));
    const bool is_gpu = raddle_device_describe(data->device)->is_gpu;
    c->terms = (rd_terms){(int)data->options.dim, data->options.metric, data->has_training ? data->training.rows : rows,
                          c->goal->is_for_faiss};
    c->lists =
        rd_candidate_lists(&data->options, is_gpu, data->vectors.rows, data->training.rows, (int64_t)c->memory_bytes);
    c->pilot_lists = rd_clamp(llround((double)c->lists * (double)rows / (double)data->vectors.rows), 1, rows);
    RD_TRY(rd_dataset_sample(data, rows, &c->pilot));
    const rd_progress progress = rd_progress_part(c->progress, 0, 0.02);
    return rd_truth_find(&c->pilot, c->truth->k, false, &progress, &c->pilot_truth);
}

static bool name_of(const chooser *c, rd_family family, int64_t lists, rd_factory *out) {
    return rd_candidate(&c->terms, family, c->contenders[family].rung, lists, out);
}

static bool fits(chooser *c, double bytes) {
    if (bytes > c->memory_bytes) c->smallest_bytes = fmin(c->smallest_bytes, bytes);
    return bytes <= c->memory_bytes;
}

static void note_shortfall(chooser *c, const rd_factory *factory, const rd_tuning *tuning) {
    if (*c->closest.text && tuning->score.recall <= c->closest_score.recall) return;
    c->closest = *factory;
    c->closest_score = tuning->score;
}

static rd_family fastest(const chooser *c) {
    rd_family best = RD_FAMILY_COUNT;
    for (rd_family family = 0; family < RD_FAMILY_COUNT; family++)
        if (c->contenders[family].state == READY &&
            (best == RD_FAMILY_COUNT || c->contenders[family].seconds < c->contenders[best].seconds))
            best = family;
    return best;
}

/* Leaves the family untried if its present rung does not fit. */
static raddle_status try_rung(chooser *c, rd_family family, const rd_factory *full, raddle_index **pilot) {
    const rd_dataset *data = c->truth->data;
    raddle_index_options options = data->options;
    options.factory = full->text;
    rd_recipe recipe;
    RD_TRY(rd_recipe_read(&options, &recipe));
    contender *own = &c->contenders[family];
    const double least = rd_least_bytes(&recipe, options.capacity);
    if (!fits(c, least + SURE_EXCESS * own->excess_bytes)) return RADDLE_OK;

    const double from = PILOTS_END * (family + 1) / (RD_FAMILY_COUNT + 1),
                 to = from + PILOTS_END / (RD_FAMILY_COUNT + 1);
    const rd_progress building = rd_progress_part(c->progress, from, to),
                      tuning = rd_progress_part(c->progress, to, to);
    rd_factory small;
    (void)name_of(c, family, c->pilot_lists, &small);
    int64_t empty_bytes;
    RD_TRY(rd_dataset_index(&c->pilot, small.text, &building, pilot, &empty_bytes));
    raddle_index_info info = {.size = sizeof info};
    RD_TRY(raddle_index_describe(*pilot, &info));
    const bool grows_later = family == RD_GRAPH && own->rung > 0 && data->held_count;
    const double scale = (grows_later ? SPARE_ROOM : 1) * (double)options.capacity / (double)info.count;
    const double more_lists = recipe.lists ? (double)(recipe.lists - c->pilot_lists) : 0;
    const double bytes = (double)empty_bytes + more_lists * rd_centroid_bytes(recipe.codec.dim) +
                         scale * (double)(info.memory_bytes - empty_bytes);
    own->excess_bytes = bytes - least;
    if (!fits(c, bytes)) return RADDLE_OK;

    /* A slower one is kept while it is close, in case the winner fails in full. */
    const rd_family leader = fastest(c);
    const double most_seconds = leader == RD_FAMILY_COUNT ? INFINITY : 4 * c->contenders[leader].seconds;
    rd_tuning tuned;
    RD_TRY(rd_tune(&c->pilot_truth, *pilot, c->goal->recall, fmin(most_seconds, c->exact_seconds), &tuning, &tuned));
    if (tuned.verdict == RD_OUT_OF_REACH) note_shortfall(c, full, &tuned);
    const bool may_serve = tuned.verdict == RD_REACHED || (tuned.verdict == RD_TOO_SLOW && isinf(c->exact_seconds));
    own->state = may_serve ? READY : OUT;
    own->seconds = tuned.verdict == RD_REACHED ? tuned.score.seconds : most_seconds;
    return RADDLE_OK;
}

static raddle_status try_families(chooser *c, rd_family first, rd_family end) {
    for (rd_family family = first; family < end; family++) {
        contender *own = &c->contenders[family];
        while (own->state == UNTRIED) {
            rd_factory full;
            raddle_index *pilot = NULL;
            if (!name_of(c, family, c->lists, &full)) break;
            const raddle_status status = try_rung(c, family, &full, &pilot);
            raddle_index_free(pilot);
            RD_TRY(status);
            own->rung += own->state == UNTRIED;
        }
    }
    return RADDLE_OK;
}

/* Lists are compressed only if whole ones do not fit, and product codes are the last resort: they are the slowest to
 * train and to scan. */
static raddle_status find_winner(chooser *c, rd_family *out) {
    RD_TRY(try_families(c, 0, RD_LISTS_OF_SCALARS));
    const contender *whole = &c->contenders[RD_LISTS_OF_WHOLE];
    const bool has_whole_graph = c->contenders[RD_GRAPH].state == READY && c->contenders[RD_GRAPH].rung == 0;
    if (whole->state == UNTRIED && !has_whole_graph) {
        RD_TRY(try_families(c, RD_LISTS_OF_SCALARS, RD_LISTS_REFINED));
        if (fastest(c) == RD_FAMILY_COUNT) RD_TRY(try_families(c, RD_LISTS_REFINED, RD_FAMILY_COUNT));
    }
    *out = fastest(c);
    return RADDLE_OK;
}

/* A graph does without the held-out vectors while it is measured, so its queries have other neighbours. */
static raddle_status build_graph(const chooser *c, const char *factory, const rd_progress *progress, rd_built *out) {
    rd_dataset data = *c->truth->data;
    data.withholds = true;
    const rd_progress scanning = rd_progress_part(progress, 0, 0.1), rest = rd_progress_part(progress, 0.1, 1);
    rd_truth truth;
    raddle_status status = rd_truth_find(&data, c->truth->k, false, &scanning, &truth);
    if (status == RADDLE_OK)
        status = rd_build_kind(&data, &truth, factory, c->goal->recall, c->exact_seconds, &rest, out);
    rd_truth_free(&truth);
    return status;
}

/* Leaves no index if the family's kind turns out not to do. */
static raddle_status build_in_full(chooser *c, rd_family family, rd_built *out) {
    rd_factory factory;
    (void)name_of(c, family, c->lists, &factory);
    const rd_progress progress = rd_progress_part(c->progress, PILOTS_END, 1);
    const rd_dataset *data = c->truth->data;
    if (family == RD_GRAPH && data->held_count) RD_TRY(build_graph(c, factory.text, &progress, out));
    else RD_TRY(rd_build_kind(data, c->truth, factory.text, c->goal->recall, c->exact_seconds, &progress, out));
    contender *own = &c->contenders[family];
    if (!fits(c, (double)out->memory_bytes)) *own = (contender){.state = UNTRIED, .rung = own->rung + 1};
    else if (out->tuning.verdict == RD_REACHED) return RADDLE_OK;
    else own->state = OUT;
    if (own->state == OUT) note_shortfall(c, &factory, &out->tuning);
    raddle_index_free(out->index);
    out->index = NULL;
    return RADDLE_OK;
}

static raddle_status refuse(const chooser *c) {
    const double megabytes = c->memory_bytes / 1e6;
    const char *whence = c->goal->memory_bytes < INT64_MAX
                             ? ""
                             : " (what the device can hold; given a larger size, it would stay on the host)";
    if (!*c->closest.text)
        return rd_fail(RADDLE_UNAVAILABLE,
                       "no index of these vectors fits in %.4g MB%s: the smallest needs over %.3g MB", megabytes,
                       whence, c->smallest_bytes / 1e6);
    return rd_fail(RADDLE_UNAVAILABLE,
                   "no index reaches recall %g in %.4g MB%s: the closest is %s, with %.3f at best. "
                   "Allow more memory, or ask for less recall",
                   c->goal->recall, megabytes, whence, c->closest.text, rd_shown_recall(c->closest_score));
}

static raddle_status choose(chooser *c, rd_built *out) {
    RD_TRY(rd_dataset_check_training(c->truth->data));
    RD_TRY(start_pilots(c));
    while (!out->index) {
        rd_family winner;
        RD_TRY(find_winner(c, &winner));
        if (winner == RD_FAMILY_COUNT) break;
        RD_TRY(build_in_full(c, winner, out));
    }
    if (out->index) return RADDLE_OK;
    if (isinf(c->exact_seconds)) return refuse(c);
    rd_dataset all = *c->truth->data;
    all.held_count = 0;
    const rd_progress progress = rd_progress_part(c->progress, PILOTS_END, 1);
    return rd_build_kind(&all, NULL, "Flat", 0, INFINITY, &progress, out);
}

raddle_status rd_build_auto(const rd_truth *truth, const rd_goal *goal, const rd_progress *progress, rd_built *out) {
    const int64_t device_bytes = raddle_device_describe(truth->data->device)->memory_bytes;
    chooser c = {.truth = truth,
                 .goal = goal,
                 .progress = progress,
                 .memory_bytes =
                     goal->memory_bytes < INT64_MAX ? (double)goal->memory_bytes : DEVICE_SHARE * (double)device_bytes,
                 .smallest_bytes = INFINITY};
    c.exact_seconds = fits(&c, truth->exact_bytes) ? WORTHWHILE * truth->exact_seconds : INFINITY;
    const raddle_status status = choose(&c, out);
    rd_truth_free(&c.pilot_truth);
    rd_dataset_free(&c.pilot);
    return status;
}
