/* Events for tracking, with their truth where it is known: read from files, or simulated. */
#ifndef RADDLE_TRACK_READER_H
#define RADDLE_TRACK_READER_H

#include <raddle/track.h>

/* A sequence of events, of which one is in memory at a time. One thread at a time may use it. */
typedef struct raddle_track_reader raddle_track_reader;

typedef struct {
    uint32_t size;
    uint32_t reserved;
    const char *truth;  /* a folder of Allen's truth files; default: any that lies beside the banks */
    const char *format; /* "bin", "mdf", "json" or "csv"; default: by each file's name */
} raddle_track_reader_options;

/* `path` is a folder of Allen's banks; a file of VELO banks, MDF, velopix JSON or CSV hits; or a folder of such files.
 */
RADDLE_API raddle_status raddle_track_reader_open(const char *path, const raddle_track_reader_options *options,
                                                  raddle_track_reader **out);

/* Raw banks of the built-in detector. An event depends only on the seed and its number. */
RADDLE_API raddle_status raddle_track_reader_simulate(int64_t count, uint64_t seed, raddle_track_reader **out);

RADDLE_API void raddle_track_reader_close(raddle_track_reader *events);

enum {
    RADDLE_PARTICLE_IN_VELO = 1, /* it left hits on three modules or more */
    RADDLE_PARTICLE_IN_UT = 2,   /* and in both of its stations */
    RADDLE_PARTICLE_LONG = 4,    /* it was seen in the VELO and beyond the magnet */
    RADDLE_PARTICLE_FROM_BEAUTY = 8,
    RADDLE_PARTICLE_FROM_STRANGE = 16
};

/* These two structs never grow. */
typedef struct {
    const uint32_t *velo_hits, *ut_hits; /* ids */
    uint32_t velo_hit_count, ut_hit_count;
    uint32_t traits; /* the bits above */
    int32_t pdg_code;
    float p, pt, eta, charge;
    float phi, origin[3]; /* these and the key are 0 where they are not known */
    uint32_t key, reserved;
} raddle_particle;

typedef struct {
    float x, y, z;
    int32_t tracks;
} raddle_true_vertex;

/* What it points to lasts until the next call. */
typedef struct {
    uint32_t size;
    uint32_t reserved;
    const char *name;                /* NULL after the last event */
    const raddle_track_event *event; /* likewise, and after a failure, unless only its truth was damaged */
    int64_t particle_count, vertex_count;
    const raddle_particle *particles;   /* NULL if they are not known */
    const raddle_true_vertex *vertices; /* likewise */
} raddle_track_record;

/* A failure loses only the event or file that the record then names: the next call goes on after it. */
RADDLE_API raddle_status raddle_track_reader_next(raddle_track_reader *events, raddle_track_record *record);

/* Passes over the next `count` events, damaged ones too, reading as little as it can. `skipped` is fewer at the end. */
RADDLE_API raddle_status raddle_track_reader_skip(raddle_track_reader *events, int64_t count, int64_t *skipped);

#endif
