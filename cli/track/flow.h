/* Sends a source's events through batches that take turns, and hands over their results in order. */
#ifndef CLI_TRACK_FLOW_H
#define CLI_TRACK_FLOW_H

#include "source.h"

/* The record has the name and the truth. An event that failed has a reason in place of a result. */
typedef cli_outcome cli_event_fn(void *context, const raddle_track_record *record, const raddle_track_result *result,
                                 const char *reason);

typedef struct {
    cli_event_fn *visit;
    cli_outcome (*end_round)(void *context); /* once each process of the team has visited a batch, or has none left */
    void *context;
} cli_visitor;

/* A `batch_size` of 0 is the device's own. The processes of a team take batches in turn. */
cli_outcome cli_run_events(cli_source *source, int64_t batch_size, const cli_visitor *visitor);

#endif
