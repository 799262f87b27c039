/* What the host and the tracking kernels share. One group works on one event, whose arrays lie where its plan says. */
#ifndef RD_TRACK_LAYOUT_H
#define RD_TRACK_LAYOUT_H

#include "track/kernels/constants.h"

enum {
    RD_NO_HIT = 0xffff, /* so an event has fewer hits than that in each detector */
    RD_MOST_IN_BIN = 128,
    RD_MOST_VERTICES = 128,
    RD_LEADING_WORDS = 4,                                        /* zeros before the VELO's words */
    RD_MOST_CANDIDATES = 64,                                     /* of a track in a UT layer */
    RD_MOST_PAIRS = 2 * RD_MOST_CANDIDATES * RD_MOST_CANDIDATES, /* of the tracks that search together */
    RD_MOST_LANES = 8, /* kernels read up to four times that past an array, into the next */

    RD_ANGLE_BINS = 128, /* of a VELO layer */
    RD_VELO_BINS = RD_VELO_LAYERS * RD_ANGLE_BINS,
    RD_STRIP_BINS = 512, /* of a UT layer */
    RD_UT_BINS = RD_UT_LAYERS * RD_STRIP_BINS
};

/* Why an event is too busy to have results. */
enum { RD_TOO_MANY_HITS = 1, RD_CROWDED_VELO, RD_TOO_MANY_TRACKS, RD_TOO_MANY_VERTICES, RD_CROWDED_UT };

/* An offset into a buffer, in units of 16 bytes. */
typedef u32 rd_spot;
#define RD_AT(type, buffer, spot)                                                                                      \
    ((RD_GLOBAL type *)((buffer) + 4 * (u64)(spot))) /* NOLINT(bugprone-macro-parentheses) */

typedef struct {
    rd_spot x, y, z, id, module;
} rd_velo_spots;

typedef struct {
    rd_spot x, z, y_begin, y_end, weight, id, layer;
} rd_ut_spots;

typedef struct {
    /* In the input: a detector has words or hits. A VELO word holds its sensor in bits 23 to 30, and the words ascend.
     * A UT word holds its board in the upper half. */
    u32 velo_word_count, velo_given_count, ut_word_count, ut_given_count;
    rd_spot velo_words, ut_words;
    rd_velo_spots velo_given;
    rd_ut_spots ut_given;

    /* The rest is in the work buffer. Hits are sorted into bins, which hold the index of their first. */
    u32 hit_room, track_room;
    rd_velo_spots velo;
    rd_ut_spots ut;
    rd_spot velo_bins, ut_bins, chains, chain_of_track, fits, vertices, ut_tracks;

    /* Each stage has the same scratch memory to itself. */
    rd_spot tickets, sources, rivals; /* for sorting */
    rd_spot parents, pixel_sums[3];   /* for clustering */
    rd_velo_spots clusters;
    rd_spot seeds, seeded, free_x, free_y, free_z, free_hits, free_before, live[2]; /* for the search by triplet */
    rd_spot beam_tracks;                                                            /* for vertices */
    rd_spot matches, claims, open[2], pairs;                                        /* for matching */
} rd_event_plan;

typedef struct {
    u32 fault;
    u32 velo_hits, velo_tracks, track_hits, vertices, ut_hits, ut_tracks, narrowed_tracks;
} rd_event_tally;

/* Where an event's results go, once their sizes are known. */
typedef struct {
    rd_spot velo_tracks, track_hits, vertices, ut_tracks;
    rd_velo_spots velo;
    rd_ut_spots ut;
} rd_event_parcel;

typedef struct {
    float most_scatter, least_search_p, least_search_pt, least_p, least_pt, most_ut_chi2, least_vertex_tracks;
} rd_track_cuts;

/* A VELO track's hits, from high z to low. */
typedef struct {
    u32 first_hit; /* among those of all the event's tracks */
    u16 count;
    u16 hits[RD_VELO_LAYERS];
} rd_chain;

/* The triplet around a hit, and the chain that it has become. That may be RD_NO_HIT. */
typedef struct {
    u16 far, near, chain;
} rd_seed;

/* A track that is being followed, with its last two hits. Once it has a chain, `seed` is the length of that. */
typedef struct {
    u16 seed, chain, older, newer;
} rd_live_track;

/* A VELO track's line at the UT's middle, and the best UT hits found for it. */
typedef struct {
    float x, y, tx, ty;
    float kick;       /* its bend in mrad, if its q/p were 1 / GeV */
    float most_per_p; /* 1 / GeV, in its search */
    int deflection_row, is_narrowed;
    float shift, bend, y_shift;
    float likelihood, qop, chi2;
    int hit_count;
    u16 hits[RD_UT_LAYERS]; /* by layer, or RD_NO_HIT */
} rd_ut_match;

/* These three are raddle_velo_track, raddle_primary_vertex and raddle_ut_track. */
typedef struct {
    u32 first_hit;
    u16 hit_count, is_backward;
    float chi2, x, y, z, tx, ty, covariance[3];
    i32 vertex;
} rd_velo_track;

typedef struct {
    float x, y, z, covariance[6], chi2, tracks;
} rd_primary_vertex;

typedef struct {
    u32 velo_track, hit_count, hits[RD_UT_LAYERS];
    float qop, chi2, x, y, tx;
} rd_ut_track;

#endif
