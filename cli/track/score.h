/* Results against the truth, by Allen's definitions, which docs/tracking.md gives. */
#ifndef CLI_TRACK_SCORE_H
#define CLI_TRACK_SCORE_H

#include "outcome.h"

enum { CLI_CATEGORIES = 11, CLI_LONG_CATEGORY = 4, CLI_CURVE_BINS = 12, CLI_ERROR_BINS = 3000 };
enum { CLI_VELO, CLI_VELO_UT, CLI_TRACK_KINDS };

typedef struct {
    const char *name;
    uint32_t traits;
    bool is_fast, is_electron; /* fast is above 5 GeV */
} cli_category;
extern const cli_category cli_categories[CLI_CATEGORIES];

typedef struct {
    int64_t found, wanted;
} cli_share;

typedef struct {
    cli_share particles;
    int64_t clones;
    double purity, hit_efficiency; /* summed over the matches */
} cli_category_score;

typedef struct {
    cli_share ghosts;
    cli_category_score categories[CLI_CATEGORIES];
    cli_share by_p[CLI_CURVE_BINS], by_eta[CLI_CURVE_BINS]; /* of long particles */
} cli_track_score;

/* p / true p, from 0 to 3, in bins of a thousandth. The last takes all beyond. */
typedef struct {
    int64_t count, bins[CLI_ERROR_BINS];
} cli_errors;

/* All zeros is that of no events. */
typedef struct {
    int64_t events[CLI_TRACK_KINDS], vertex_events;
    cli_track_score tracks[CLI_TRACK_KINDS];
    cli_errors errors, errors_by_p[CLI_CURVE_BINS];
    int64_t right_charges;
    cli_share vertices, isolated_vertices, false_vertices;
    double vertex_squares[3]; /* of the errors in x, y and z */
} cli_score;

/* Where a bin of the curves begins: in GeV, and in eta. */
double cli_p_edge(double bin);
double cli_eta_edge(double bin);

/* `is_ghost`, unless it is NULL, receives a flag for each VELO track. */
cli_outcome cli_score_event(cli_score *score, const raddle_track_record *truth, const raddle_track_result *result,
                            raddle_track_stage last_stage, bool *is_ghost);

void cli_score_add(cli_score *score, const cli_score *more);

/* These are percentages, and NaN where nothing was counted. */
double cli_percent(cli_share share);
double cli_bias(const cli_errors *errors);
double cli_resolution(const cli_errors *errors);

#endif
