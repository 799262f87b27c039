/* The events, the detector and the options that a call asks for. */
#ifndef CLI_TRACK_SOURCE_H
#define CLI_TRACK_SOURCE_H

#include "command.h"

extern const cli_option cli_detector_options[];

/* All zeros is a closed one. */
typedef struct {
    raddle_device *device;
    raddle_detector *detector;
    raddle_track_options options;
    bool has_geometry;

    char *const *paths;
    int path_count, next_path;
    raddle_track_reader_options reading;
    raddle_track_reader *events;
    int64_t passed; /* events read or skipped */
} cli_source;

/* With no paths, it simulates that many events. */
cli_outcome cli_source_open(const cli_call *call, char *const *paths, int path_count, int64_t simulated,
                            cli_source *out);
void cli_source_close(cli_source *source);

/* `*status` is that of raddle_track_reader_next, whose message it leaves. */
cli_outcome cli_source_next(cli_source *source, raddle_track_record *record, raddle_status *status);

cli_outcome cli_source_skip(cli_source *source, int64_t count);

/* Copies that outlive the next event. All zeros is an empty set. */
typedef struct cli_copy cli_copy;
typedef struct {
    cli_copy *last;
    bool has_failed; /* and the user has been told */
} cli_copies;

/* NULL stays NULL. */
void *cli_copy_of(cli_copies *copies, const void *data, int64_t bytes);
void cli_copies_free(cli_copies *copies);

#endif
