/* The two halves of the simulation: particles fire channels, and the channels become banks and truth. */
#ifndef RD_TRACK_EVENTS_SIMULATION_H
#define RD_TRACK_EVENTS_SIMULATION_H

#include "track/events/events.h"

enum { RD_NOISE = -1 };

typedef struct {
    /* A pixel's id; or a UT sector << 11, plus the position along it in quarters of a strip. */
    uint32_t channel;
    int32_t particle; /* or RD_NOISE */
} rd_signal;

typedef struct {
    rd_pile pixels, strips; /* of rd_signal */
    rd_pile particles;      /* of raddle_particle, with no hits yet */
} rd_collisions;

/* Makes the current event of them. It reorders the signals. */
raddle_status rd_read_out(raddle_track_reader *events, rd_collisions *collisions);

#endif
