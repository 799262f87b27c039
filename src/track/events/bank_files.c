/* Allen's folders of banks, with a file for each event and detector, and the container that those files are. */
#include <libgen.h>

#include "base/error.h"
#include "base/memory.h"
#include "track/events/events.h"

raddle_status rd_make_container(const rd_bank *banks, int64_t count, rd_pile *out) {
    uint32_t *head = rd_pile_add(out, count + 2, sizeof *head);
    if (!head) return RADDLE_NO_MEMORY;
    head[0] = (uint32_t)count;
    for (int64_t at = 0; at < count; at++)
        head[at + 2] = head[at + 1] + (uint32_t)(sizeof banks->source + banks[at].bytes);
    for (int64_t at = 0; at < count; at++) {
        RD_TRY(rd_pile_append(out, &banks[at].source, sizeof banks->source));
        RD_TRY(rd_pile_append(out, banks[at].data, banks[at].bytes));
    }
    return RADDLE_OK;
}

static raddle_status read_ut_file(raddle_track_reader *events, const char *folder) {
    char *path;
    rd_bytes bytes;
    raddle_status status = rd_read_event_file(folder, events->name, &path, &bytes);
    if (status == RADDLE_OK && !path) status = rd_fail(RADDLE_IO_FAILED, "%s has no file %s.bin", folder, events->name);
    if (status == RADDLE_OK) status = rd_pile_append(events->piles + RD_PILE_UT, bytes.data, bytes.size);
    events->event.ut_banks = events->piles[RD_PILE_UT].data, events->event.ut_bytes = bytes.size;
    rd_bytes_release(&bytes);
    free(path);
    return status;
}

raddle_status rd_read_bank_files(raddle_track_reader *events) {
    events->event.velo_banks = events->file.size ? events->file.data : "";
    events->event.velo_bytes = events->file.size;
    char *folder = rd_format("%s", events->path), *ut = NULL;
    char *home = folder ? rd_format("%s/..", dirname(folder)) : NULL;
    raddle_status status = home ? rd_find_folder(home, (const char *const[]){"ut", "UT", NULL}, &ut) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK && ut) status = read_ut_file(events, ut);
    events->has_data = status == RADDLE_OK;
    if (status == RADDLE_OK) status = rd_read_truth(events, home);
    free(folder), free(home), free(ut);
    return status;
}
