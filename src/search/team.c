#include "search/team.h"

#include "base/error.h"
#include "base/memory.h"

raddle_status rd_team_sum(const rd_team *team, double *values, int64_t count) {
    if (rd_is_alone(team) || !team->members.sum(team->members.context, values, count)) return RADDLE_OK;
    return rd_fail(RADDLE_CANCELLED, "cancelled by the team");
}

raddle_status rd_team_join(const raddle_team *given, int64_t own, rd_team *out) {
    raddle_team *members = &out->members;
    RD_TRY(rd_read_sized_reserved(members, sizeof *members, given, "raddle_team"));
    if (!given) members->count = 1;
    if (given && (members->member < 0 || members->member >= members->count || !members->sum))
        return rd_fail(RADDLE_INVALID, "a team needs a sum, and a member from 0 to below its count");
    double *counts = rd_allocate(members->count, sizeof *counts);
    if (!counts) return RADDLE_NO_MEMORY;
    counts[members->member] = (double)own;
    const raddle_status status = rd_team_sum(out, counts, members->count);
    out->first = out->total = 0;
    for (int64_t member = 0; member < members->count; out->total += (int64_t)counts[member++])
        if (member == members->member) out->first = out->total;
    free(counts);
    return status;
}

raddle_status rd_team_count(const rd_team *team, const rd_partition *own, double *sizes, int64_t *empty) {
    for (int64_t cluster = 0; cluster < own->clusters; cluster++) sizes[cluster] = own->sizes[cluster];
    RD_TRY(rd_team_sum(team, sizes, own->clusters));
    *empty = 0;
    for (int64_t cluster = 0; cluster < own->clusters; cluster++) *empty += sizes[cluster] == 0;
    return RADDLE_OK;
}

raddle_status rd_team_fill(const rd_team *team, rd_partition *own, double *sizes) {
    for (int64_t member = 0, empty = 1; member < team->members.count && empty > 0; member++) {
        if (member == team->members.member) {
            for (int64_t cluster = 0; cluster < own->clusters; cluster++)
                own->sizes[cluster] = sizes[cluster] < UINT32_MAX ? (u32)sizes[cluster] : UINT32_MAX;
            rd_partition_fill(own);
        }
        RD_TRY(rd_team_count(team, own, sizes, &empty));
    }
    return RADDLE_OK;
}
