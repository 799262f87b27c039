/* Allen's files of truth: an event's particles in one folder, and its vertices in another. */
#include "base/error.h"
#include "base/memory.h"
#include "track/banks.h"
#include "track/events/events.h"

enum { PARTICLE_BYTES = 72, VERTEX_BYTES = 28 };

static raddle_status misfit(const char *what, const char *things) {
    return rd_fail(RADDLE_BAD_FILE, "%s: its size does not fit its list of true %s", what, things);
}

static raddle_particle particle_at(const char *record) {
    raddle_particle particle = {.pdg_code = (int32_t)rd_u32_at(record + 4), .key = rd_u32_at(record)};
    memcpy(&particle.phi, record + 20, sizeof(float));
    memcpy(particle.origin, record + 24, sizeof particle.origin);
    memcpy(&particle.p, record + 8, sizeof(float));
    memcpy(&particle.pt, record + 12, sizeof(float));
    memcpy(&particle.eta, record + 16, sizeof(float));
    memcpy(&particle.charge, record + 64, sizeof(float));
    particle.traits = (record[36] ? RADDLE_PARTICLE_LONG : 0) | (record[38] ? RADDLE_PARTICLE_IN_VELO : 0) |
                      (record[39] ? RADDLE_PARTICLE_IN_UT : 0) | (record[41] ? RADDLE_PARTICLE_FROM_BEAUTY : 0) |
                      (record[43] ? RADDLE_PARTICLE_FROM_STRANGE : 0);
    return particle;
}

static raddle_status read_particles(raddle_track_reader *events, const char *what, const char *data, int64_t bytes) {
    if (bytes < 4) return misfit(what, "particles");
    int64_t at = 4;
    for (int64_t left = rd_u32_at(data); left > 0; left--) {
        if (bytes - at < PARTICLE_BYTES) return misfit(what, "particles");
        raddle_particle particle = particle_at(data + at);
        at += PARTICLE_BYTES;
        for (int list = 0; list < 3; list++) { /* VELO, UT, SciFi */
            const int64_t count = bytes - at >= 4 ? rd_u32_at(data + at) : 0;
            if (bytes - at < 4 + 4 * count) return misfit(what, "particles");
            if (list < 2) {
                RD_TRY(rd_pile_append(events->piles + RD_PILE_IDS, data + at + 4, 4 * count));
                *(list ? &particle.ut_hit_count : &particle.velo_hit_count) = (uint32_t)count;
            }
            at += 4 + 4 * count;
        }
        RD_TRY(rd_add_particle(events, &particle));
    }
    events->has_particles = true;
    return at == bytes ? RADDLE_OK : misfit(what, "particles");
}

raddle_status rd_read_true_vertices(raddle_track_reader *events, const char *what, const char *data, int64_t bytes) {
    if (bytes < 4 || bytes != 4 + (int64_t)rd_u32_at(data) * VERTEX_BYTES) return misfit(what, "vertices");
    events->piles[RD_PILE_VERTICES].bytes = 0;
    for (int64_t at = 4; at < bytes; at += VERTEX_BYTES) {
        double place[3];
        memcpy(place, data + at + 4, sizeof place);
        const raddle_true_vertex vertex = {(float)place[0], (float)place[1], (float)place[2],
                                           (int32_t)rd_u32_at(data + at)};
        RD_TRY(rd_pile_append(events->piles + RD_PILE_VERTICES, &vertex, sizeof vertex));
    }
    events->has_vertices = true;
    return RADDLE_OK;
}

typedef raddle_status reader(raddle_track_reader *events, const char *what, const char *data, int64_t bytes);

/* From the first of the folders that exists, if it has a file for the event. */
static raddle_status read_from(raddle_track_reader *events, const char *home, const char *const *folders,
                               reader *read) {
    char *folder;
    RD_TRY(rd_find_folder(home, folders, &folder));
    if (!folder) return RADDLE_OK;
    char *path;
    rd_bytes bytes;
    raddle_status status = rd_read_event_file(folder, events->name, &path, &bytes);
    if (status == RADDLE_OK && path) status = read(events, path, bytes.data, bytes.size);
    rd_bytes_release(&bytes);
    free(folder), free(path);
    return status;
}

raddle_status rd_read_truth(raddle_track_reader *events, const char *home) {
    static const char *const within[2][5] = {{"truth", "tracks", "MC_info/tracks", ".", NULL},
                                             {"pvs", "PVs", "MC_info/PVs", "../pvs", NULL}};
    static const char *const beside[2][3] = {{"truth", "../MC_info/tracks", NULL}, {"pvs", "../MC_info/PVs", NULL}};
    const char *given = events->truth_folder;
    if (!given && !home) return RADDLE_OK;
    RD_TRY(read_from(events, given ? given : home, given ? within[0] : beside[0], read_particles));
    return read_from(events, given ? given : home, given ? within[1] : beside[1], rd_read_true_vertices);
}
