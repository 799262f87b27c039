/* A sequence of events, and the readers that fill in its current one. */
#ifndef RD_TRACK_EVENTS_EVENTS_H
#define RD_TRACK_EVENTS_EVENTS_H

#include <raddle/track_reader.h>

#include "io/table.h"

/* An array that grows. All zeros is an empty one. */
typedef struct {
    char *data;
    int64_t bytes, capacity;
} rd_pile;

/* Gives the new items, zeroed, or NULL if memory ran out. The others may move. */
void *rd_pile_add(rd_pile *pile, int64_t count, int64_t size);
raddle_status rd_pile_append(rd_pile *pile, const void *data, int64_t bytes);

/* The current event's memory. */
enum {
    RD_PILE_VELO,
    RD_PILE_UT,
    RD_PILE_X,
    RD_PILE_Y,
    RD_PILE_Z,
    RD_PILE_MODULES,
    RD_PILE_PARTICLES,
    RD_PILE_IDS,
    RD_PILE_VERTICES,
    RD_PILE_SCRATCH,
    RD_PILE_PIECES,
    RD_PILES
};

/* The columns of a CSV file, and its rows in stretches of one event each. */
typedef struct {
    rd_table table;
    int64_t columns[6], evicted;
    rd_pile stretches;
} rd_hit_table;

struct raddle_track_reader {
    /* Reads the event at `position` of the open file, and moves on. It sets has_more first, so a failure may go on. */
    raddle_status (*read)(raddle_track_reader *events);
    const char *path;
    rd_bytes file;
    int64_t position;
    bool has_more;
    bool is_skipping; /* so moving on is enough */
    rd_hit_table csv;

    rd_pile paths; /* of char pointers */
    int64_t next_path;
    char *truth_folder;
    int format; /* from 1; 0 if it goes by the name */

    struct rd_track_constants *simulated; /* the detector, if so */
    int64_t simulated_count;
    uint64_t seed;

    char name[256];
    raddle_track_event event;
    bool has_data; /* so a failure is that of its truth */
    bool has_particles, has_vertices;
    rd_pile piles[RD_PILES];
};

raddle_status rd_read_bank_files(raddle_track_reader *events);
raddle_status rd_read_mdf_record(raddle_track_reader *events);
raddle_status rd_read_json_event(raddle_track_reader *events);
raddle_status rd_read_csv_event(raddle_track_reader *events);
raddle_status rd_simulate_event(raddle_track_reader *events);

/* Names the event after the open file, without its folder and endings. */
void rd_name_after_file(raddle_track_reader *events);

/* A particle's hits follow its predecessor's in the ids, VELO then UT. Its pointers are set later. */
raddle_status rd_add_particle(raddle_track_reader *events, const raddle_particle *particle);

/* One bank of Allen's container, of which `data` is all but the source. */
typedef struct {
    uint32_t source;
    const char *data;
    int64_t bytes;
} rd_bank;
raddle_status rd_make_container(const rd_bank *banks, int64_t count, rd_pile *out);

/* Reads the named event's truth, where there is any. `home` is the folder that holds the banks' folders, or NULL. */
raddle_status rd_read_truth(raddle_track_reader *events, const char *home);
raddle_status rd_read_true_vertices(raddle_track_reader *events, const char *what, const char *data, int64_t bytes);

/* Folders */

bool rd_is_folder(const char *path);

/* The first of the subfolders that exists, or NULL. `names` ends with NULL. Release with free. */
raddle_status rd_find_folder(const char *home, const char *const *names, char **out);

/* Maps and expands NAME.bin in the folder, which may be compressed. `*path` is NULL if there is none; else free it. */
raddle_status rd_read_event_file(const char *folder, const char *name, char **path, rd_bytes *out);

/* Adds the paths of the event files that `path` stands for. */
raddle_status rd_list_event_files(const char *path, rd_pile *paths);

#endif
