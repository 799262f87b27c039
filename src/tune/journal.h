/* Adding to the user's results. Lines are only ever appended, each piece under a lock, so that neither a second tuner
 * nor an interruption loses any. */
#ifndef RD_TUNE_JOURNAL_H
#define RD_TUNE_JOURNAL_H

#include "device/tuning_text.h"

typedef struct {
    char *path;
    int64_t end; /* while the file has this size, its last heading is ours */
} rd_journal;

/* Fails if the file cannot be written. rd_journal_close follows in any case. */
raddle_status rd_journal_open(rd_journal *out);
void rd_journal_close(rd_journal *journal);

/* All the entries of one journal are for one section. */
raddle_status rd_journal_add(rd_journal *journal, const rd_tuning_section *section, const rd_tuning_entry *entry);

/* Whole lines that start with a heading. */
raddle_status rd_journal_add_text(rd_journal *journal, const char *text);

#endif
