/* The members of a team that shares a call. One that works alone is a team of one. */
#ifndef RD_SEARCH_TEAM_H
#define RD_SEARCH_TEAM_H

#include <stdbool.h>

#include <raddle/cluster.h>

#include "search/partition.h"

typedef struct {
    raddle_team members;
    int64_t first, total; /* this member's first vector, of all */
} rd_team;

/* `given` may be NULL. Then it counts the vectors, of which this member has `own`. */
raddle_status rd_team_join(const raddle_team *given, int64_t own, rd_team *out);

static inline bool rd_is_alone(const rd_team *team) { return team->members.count == 1; }

raddle_status rd_team_sum(const rd_team *team, double *values, int64_t count);

/* Sums the counted partition's sizes into `sizes`, and gives the number of clusters that are empty for all. */
raddle_status rd_team_count(const rd_team *team, const rd_partition *own, double *sizes, int64_t *empty);

/* rd_partition_fill, by one member after another. It keeps `sizes` up to date. */
raddle_status rd_team_fill(const rd_team *team, rd_partition *own, double *sizes);

#endif
