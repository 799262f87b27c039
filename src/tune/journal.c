#include "tune/journal.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/tuning.h"
#include "io/file.h"

raddle_status rd_journal_open(rd_journal *out) {
    *out = (rd_journal){NULL, -1};
    RD_TRY(rd_user_tuning_path(&out->path));
    if (!out->path)
        return rd_fail(RADDLE_UNAVAILABLE, "there is nowhere to keep tuning results: name a file in RADDLE_TUNING");
    char *slash = strrchr(out->path, '/');
    if (slash && slash != out->path) {
        *slash = '\0';
        const raddle_status made = rd_make_folders(out->path);
        *slash = '/';
        RD_TRY(made);
    }
    return rd_file_append(out->path, "", "", &(int64_t){-1});
}

void rd_journal_close(rd_journal *journal) { free(journal->path); }

/* A heading starts with a line end, in case the file lacks its last. */
raddle_status rd_journal_add(rd_journal *journal, const rd_tuning_section *section, const rd_tuning_entry *entry) {
    char text[RD_TUNING_LINE_BYTES], heading[RD_TUNING_LINE_BYTES + 2], line[RD_TUNING_LINE_BYTES + 1];
    rd_write_tuning_section(section, text);
    (void)snprintf(heading, sizeof heading, "\n%s\n", text);
    rd_write_tuning_entry(entry, text);
    (void)snprintf(line, sizeof line, "%s\n", text);
    return rd_file_append(journal->path, heading, line, &journal->end);
}

raddle_status rd_journal_add_text(rd_journal *journal, const char *text) {
    return rd_file_append(journal->path, "\n", text, &(int64_t){-1});
}
