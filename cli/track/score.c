#include "score.h"

#include <math.h>
#include <string.h>

enum {
    ELECTRON = 11,
    VELO_AND_UT = RADDLE_PARTICLE_IN_VELO | RADDLE_PARTICLE_IN_UT,
    LEAST_VERTEX_TRACKS = 4,
    ERROR_UNIT = 1000
};

const cli_category cli_categories[CLI_CATEGORIES] = {
    {"velo", RADDLE_PARTICLE_IN_VELO, false, false},
    {"velo, p > 5 GeV", RADDLE_PARTICLE_IN_VELO, true, false},
    {"velo+UT", VELO_AND_UT, false, false},
    {"velo+UT, p > 5 GeV", VELO_AND_UT, true, false},
    {"long", RADDLE_PARTICLE_LONG, false, false},
    {"long, p > 5 GeV", RADDLE_PARTICLE_LONG, true, false},
    {"long from strange", RADDLE_PARTICLE_LONG | RADDLE_PARTICLE_FROM_STRANGE, false, false},
    {"long from strange, p > 5 GeV", RADDLE_PARTICLE_LONG | RADDLE_PARTICLE_FROM_STRANGE, true, false},
    {"long from beauty", RADDLE_PARTICLE_LONG | RADDLE_PARTICLE_FROM_BEAUTY, false, false},
    {"long from beauty, p > 5 GeV", RADDLE_PARTICLE_LONG | RADDLE_PARTICLE_FROM_BEAUTY, true, false},
    {"long electrons", RADDLE_PARTICLE_LONG, false, true}};

double cli_p_edge(double bin) { return exp2(0.5 * bin + 0.5); }
double cli_eta_edge(double bin) { return 2 + 0.25 * bin; }

/* The outer bins take what lies beyond. */
static int bin_at(double position, int bins) { return (int)fmin(fmax(position, 0), bins - 1); }
static int p_bin(const raddle_particle *particle) { return bin_at(2 * log2(1e-3 * particle->p) - 1, CLI_CURVE_BINS); }

static bool belongs(const raddle_particle *particle, const cli_category *category) {
    return (particle->traits & category->traits) == category->traits && particle->eta > 2 && particle->eta < 5 &&
           (particle->pdg_code == ELECTRON || particle->pdg_code == -ELECTRON) == category->is_electron &&
           (!category->is_fast || particle->p > 5000);
}

static uint32_t count_owned(const uint32_t *hits, uint32_t count, const uint32_t *owned, uint32_t owned_count) {
    uint32_t shared = 0;
    for (uint32_t hit = 0; hit < count; hit++) {
        uint32_t at = 0;
        while (at < owned_count && owned[at] != hits[hit]) at++;
        shared += at < owned_count;
    }
    return shared;
}

typedef struct {
    cli_score *score;
    const raddle_track_record *truth;
    const raddle_track_result *result;
    uint64_t *owners; /* a VELO hit's id, over a particle that owns it; sorted */
    int64_t owner_count;
    uint32_t *matches, *last_track; /* for each particle */
} scorer;

static int by_value(const void *one, const void *other) {
    const uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

static int64_t first_owner(const scorer *job, uint32_t id) {
    int64_t low = 0;
    for (int64_t high = job->owner_count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (job->owners[middle] >> 32 < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

static void note_momentum(cli_score *score, const raddle_particle *particle, float qop) {
    const int bin = bin_at(ERROR_UNIT / (fabs((double)qop) * particle->p), CLI_ERROR_BINS);
    cli_errors *by_p = score->errors_by_p + p_bin(particle);
    score->errors.count++, score->errors.bins[bin]++, by_p->count++, by_p->bins[bin]++;
    score->right_charges += qop * particle->charge > 0;
}

/* Whether the track, with its UT part if that is not NULL, is the particle's. */
static bool match(const scorer *job, const raddle_velo_track *track, const raddle_ut_track *ut, uint32_t number) {
    const raddle_particle *particle = job->truth->particles + number;
    const uint32_t in_velo = count_owned(job->result->track_hits + track->first_hit, track->hit_count,
                                         particle->velo_hits, particle->velo_hit_count);
    const uint32_t in_ut = ut ? count_owned(ut->hits, ut->hit_count, particle->ut_hits, particle->ut_hit_count) : 0;
    if (10 * in_velo < 7U * track->hit_count || (ut && in_ut + 1 < ut->hit_count)) return false;
    const bool is_clone = job->matches[number]++ > 0;
    for (int category = 0; category < CLI_CATEGORIES; category++) {
        if (!belongs(particle, cli_categories + category)) continue;
        cli_category_score *sums = job->score->tracks[ut ? CLI_VELO_UT : CLI_VELO].categories + category;
        sums->clones += is_clone;
        sums->purity += (double)(in_velo + in_ut) / (track->hit_count + (ut ? ut->hit_count : 0));
        sums->hit_efficiency +=
            ut ? (double)in_ut / particle->ut_hit_count : (double)in_velo / particle->velo_hit_count;
    }
    if (ut && !is_clone && (particle->traits & RADDLE_PARTICLE_IN_UT) &&
        belongs(particle, cli_categories + CLI_LONG_CATEGORY))
        note_momentum(job->score, particle, ut->qop);
    return true;
}

/* `serial` is above 0, and differs from track to track. */
static bool match_owners(const scorer *job, const raddle_velo_track *track, const raddle_ut_track *ut,
                         uint32_t serial) {
    bool is_matched = false;
    for (uint32_t hit = 0; hit < track->hit_count; hit++) {
        const uint32_t id = job->result->track_hits[track->first_hit + hit];
        for (int64_t at = first_owner(job, id); at < job->owner_count && job->owners[at] >> 32 == id; at++) {
            const uint32_t particle = (uint32_t)job->owners[at];
            if (job->last_track[particle] != serial) is_matched |= match(job, track, ut, particle);
            job->last_track[particle] = serial;
        }
    }
    return is_matched;
}

static void count(cli_share *share, bool is_found) { share->wanted++, share->found += is_found; }

static void score_tracks(const scorer *job, int kind, bool *is_ghost) {
    cli_track_score *sums = job->score->tracks + kind;
    const raddle_track_result *result = job->result;
    job->score->events[kind]++;
    memset(job->matches, 0, 2 * (size_t)job->truth->particle_count * sizeof *job->matches);
    for (int64_t number = 0; number < (kind == CLI_VELO ? result->velo_track_count : result->ut_track_count);
         number++) {
        const raddle_ut_track *ut = kind == CLI_VELO ? NULL : result->ut_tracks + number;
        const raddle_velo_track *track = result->velo_tracks + (ut ? ut->velo_track : number);
        const bool is_matched = match_owners(job, track, ut, (uint32_t)number + 1);
        const float eta = asinhf(1 / hypotf(track->tx, track->ty));
        if (!ut || (eta > 2 && eta < 5)) count(&sums->ghosts, !is_matched);
        if (is_ghost) is_ghost[number] = !is_matched;
    }
    for (int64_t number = 0; number < job->truth->particle_count; number++) {
        const raddle_particle *particle = job->truth->particles + number;
        for (int category = 0; category < CLI_CATEGORIES; category++)
            if (belongs(particle, cli_categories + category))
                count(&sums->categories[category].particles, job->matches[number]);
        if (!belongs(particle, cli_categories + CLI_LONG_CATEGORY)) continue;
        count(sums->by_p + p_bin(particle), job->matches[number]);
        count(sums->by_eta + bin_at(4 * (particle->eta - 2), CLI_CURVE_BINS), job->matches[number]);
    }
}

/* The true vertex that a found one matches, or NULL. */
static const raddle_true_vertex *origin_of(const raddle_primary_vertex *found, const raddle_track_record *truth) {
    const raddle_true_vertex *nearest = NULL;
    for (const raddle_true_vertex *at = truth->vertices; at < truth->vertices + truth->vertex_count; at++)
        if (!nearest || fabsf(at->z - found->z) < fabsf(nearest->z - found->z)) nearest = at;
    return nearest && fabsf(nearest->z - found->z) < 5 * sqrtf(found->covariance[5]) ? nearest : NULL;
}

static void score_vertices(cli_score *score, const raddle_track_record *truth, const raddle_track_result *result) {
    const raddle_primary_vertex *end = result->vertices + result->vertex_count;
    score->vertex_events++;
    for (const raddle_primary_vertex *found = result->vertices; found < end; found++)
        count(&score->false_vertices, !origin_of(found, truth));
    for (const raddle_true_vertex *wanted = truth->vertices; wanted < truth->vertices + truth->vertex_count; wanted++) {
        if (wanted->tracks < LEAST_VERTEX_TRACKS) continue;
        const raddle_primary_vertex *found = result->vertices;
        while (found < end && origin_of(found, truth) != wanted) found++;
        int near = 0;
        for (int64_t other = 0; other < truth->vertex_count; other++)
            near += fabsf(truth->vertices[other].z - wanted->z) <= 10;
        count(&score->vertices, found < end);
        if (near == 1) count(&score->isolated_vertices, found < end);
        if (found == end) continue;
        const double errors[3] = {found->x - wanted->x, found->y - wanted->y, found->z - wanted->z};
        for (int axis = 0; axis < 3; axis++) score->vertex_squares[axis] += errors[axis] * errors[axis];
    }
}

cli_outcome cli_score_event(cli_score *score, const raddle_track_record *truth, const raddle_track_result *result,
                            raddle_track_stage last_stage, bool *is_ghost) {
    if (truth->vertices && last_stage >= RADDLE_STAGE_VERTICES) score_vertices(score, truth, result);
    if (!truth->particles || last_stage < RADDLE_STAGE_VELO_TRACKS) return CLI_OK;
    scorer job = {.score = score, .truth = truth, .result = result};
    int64_t hits = 0;
    for (int64_t number = 0; number < truth->particle_count; number++) hits += truth->particles[number].velo_hit_count;
    job.owners = cli_allocate(hits + truth->particle_count + 1, 1, sizeof *job.owners, "the truth");
    if (!job.owners) return CLI_FAILED;
    job.matches = (uint32_t *)(job.owners + hits), job.last_track = job.matches + truth->particle_count;
    for (int64_t number = 0; number < truth->particle_count; number++)
        for (uint32_t hit = 0; hit < truth->particles[number].velo_hit_count; hit++)
            job.owners[job.owner_count++] = (uint64_t)truth->particles[number].velo_hits[hit] << 32 | (uint64_t)number;
    qsort(job.owners, (size_t)hits, sizeof *job.owners, by_value);
    score_tracks(&job, CLI_VELO, is_ghost);
    if (last_stage == RADDLE_STAGE_UT_TRACKS && result->ut_hits.count) score_tracks(&job, CLI_VELO_UT, NULL);
    free(job.owners);
    return CLI_OK;
}

double cli_percent(cli_share share) { return share.wanted ? 100.0 * (double)share.found / (double)share.wanted : NAN; }

/* Of p / true p - 1. */
static double quantile(const cli_errors *errors, double share) {
    double left = share * (double)errors->count;
    for (int bin = 0; bin < CLI_ERROR_BINS && errors->count; bin++) {
        const double held = (double)errors->bins[bin];
        if (held > 0 && left <= held) return 100 * ((bin + left / held) / ERROR_UNIT - 1);
        left -= held;
    }
    return NAN;
}

double cli_bias(const cli_errors *errors) { return quantile(errors, 0.5); }
double cli_resolution(const cli_errors *errors) { return (quantile(errors, 0.84) - quantile(errors, 0.16)) / 2; }

static void add_share(cli_share *share, cli_share more) { share->found += more.found, share->wanted += more.wanted; }

static void add_errors(cli_errors *errors, const cli_errors *more) {
    errors->count += more->count;
    for (int bin = 0; bin < CLI_ERROR_BINS; bin++) errors->bins[bin] += more->bins[bin];
}

static void add_tracks(cli_track_score *tracks, const cli_track_score *more) {
    add_share(&tracks->ghosts, more->ghosts);
    for (int i = 0; i < CLI_CATEGORIES; i++) {
        cli_category_score *category = &tracks->categories[i];
        add_share(&category->particles, more->categories[i].particles);
        category->clones += more->categories[i].clones;
        category->purity += more->categories[i].purity;
        category->hit_efficiency += more->categories[i].hit_efficiency;
    }
    for (int bin = 0; bin < CLI_CURVE_BINS; bin++)
        add_share(&tracks->by_p[bin], more->by_p[bin]), add_share(&tracks->by_eta[bin], more->by_eta[bin]);
}

void cli_score_add(cli_score *score, const cli_score *more) {
    for (int kind = 0; kind < CLI_TRACK_KINDS; kind++) {
        score->events[kind] += more->events[kind];
        add_tracks(&score->tracks[kind], &more->tracks[kind]);
    }
    score->vertex_events += more->vertex_events;
    add_errors(&score->errors, &more->errors);
    for (int bin = 0; bin < CLI_CURVE_BINS; bin++) add_errors(&score->errors_by_p[bin], &more->errors_by_p[bin]);
    score->right_charges += more->right_charges;
    add_share(&score->vertices, more->vertices);
    add_share(&score->isolated_vertices, more->isolated_vertices);
    add_share(&score->false_vertices, more->false_vertices);
    for (int axis = 0; axis < 3; axis++) score->vertex_squares[axis] += more->vertex_squares[axis];
}
