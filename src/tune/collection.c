#include "tune/collection.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "tune/events.h"
#include "tune/judge.h"

struct rd_collected {
    int section, line_number;
    rd_entry_kind kind;
    double seconds;
    char *key;                    /* the line up to its values, and whether those name a variant */
    char *line;                   /* as we would write it */
    size_t values_start, outcome; /* places in the line */
};

static raddle_status find_section(rd_collection *all, const rd_tuning_section *section, int *out) {
    for (*out = 0; *out < all->section_count; ++*out)
        if (rd_tuning_sections_equal(&all->sections[*out], section)) return RADDLE_OK;
    rd_tuning_section *longer = rd_reallocate(all->sections, all->section_count + 1, sizeof *longer);
    if (!longer) return RADDLE_NO_MEMORY;
    all->sections = longer;
    longer[all->section_count++] = *section;
    return RADDLE_OK;
}

static raddle_status add(rd_collection *all, const rd_tuning_reader *reader, const rd_tuning_entry *entry) {
    if (!(all->count & (all->count - 1))) {
        rd_collected *longer = rd_reallocate(all->entries, 2 * all->count + 1, sizeof *longer);
        if (!longer) return RADDLE_NO_MEMORY;
        all->entries = longer;
    }
    char line[RD_TUNING_LINE_BYTES];
    rd_write_tuning_entry(entry, line);
    size_t start = 0;
    for (int word = 0; word < 4; word++, start++)
        for (; line[start] != ' '; start++) line[start] = (char)tolower((unsigned char)line[start]);
    rd_collected *added = &all->entries[all->count++];
    *added = (rd_collected){.line_number = reader->line_number,
                            .kind = entry->kind,
                            .seconds = entry->seconds,
                            .key = rd_format("%.*s%d", (int)start, line, rd_entry_names_variant(entry)),
                            .line = rd_format("%s", line),
                            .values_start = start,
                            .outcome = entry->kind == RD_CHOSEN ? strlen(line) : strcspn(line, ":") - 1};
    return added->key && added->line ? find_section(all, &reader->section, &added->section) : RADDLE_NO_MEMORY;
}

static raddle_status read_entries(const char *text, const char *source, rd_judge *judge,
                                  const raddle_tune_options *options, rd_collection *all) {
    for (rd_tuning_reader reader = {.at = text}; rd_tuning_next(&reader);) {
        rd_tuning_entry entry = reader.entry;
        rd_configuration configuration;
        char why[RD_TUNING_LINE_BYTES], values[RD_TUNING_LINE_BYTES];
        const bool is_users = !reader.damage && !strncasecmp(entry.kernel, RD_USER_PREFIX, strlen(RD_USER_PREFIX));
        if (reader.damage || (!is_users && !rd_judge_entry(judge, &entry, &configuration, why))) {
            rd_note(options, "%s: line %d is skipped: %s", source, reader.line_number,
                    reader.damage ? reader.damage : why);
            all->skipped++;
            continue;
        }
        if (!is_users) {
            rd_write_configuration(&configuration, judge->file ? &judge->space.declared : NULL, values);
            entry.values = values;
            entry.version = judge->file ? judge->space.declared.version : RD_ANY_VERSION;
        }
        RD_TRY(add(all, &reader, &entry));
    }
    return RADDLE_OK;
}

static int by_key(const rd_collected *a, const rd_collected *b) {
    return a->section != b->section ? a->section - b->section : strcmp(a->key, b->key);
}

/* Equal if the later replaces the earlier: two choices, or two outcomes of the same values. */
static int by_subject(const rd_collected *a, const rd_collected *b) {
    if (by_key(a, b)) return by_key(a, b);
    if (a->kind == RD_CHOSEN || b->kind == RD_CHOSEN) return (a->kind == RD_CHOSEN) - (b->kind == RD_CHOSEN);
    if (a->outcome != b->outcome) return a->outcome < b->outcome ? -1 : 1;
    return strncasecmp(a->line + a->values_start, b->line + b->values_start, a->outcome - a->values_start);
}

static int by_subject_and_age(const void *first, const void *second) {
    const rd_collected *a = first, *b = second;
    return by_subject(a, b) ? by_subject(a, b) : a->line_number - b->line_number;
}

/* A key's times come fastest first, then its failures, and last its choice, which thereby covers them. */
static int as_written(const void *first, const void *second) {
    static const int places[] = {[RD_TIMED] = 0, [RD_FAILED] = 1, [RD_CHOSEN] = 2};
    const rd_collected *a = first, *b = second;
    if (by_key(a, b)) return by_key(a, b);
    if (a->kind != b->kind) return places[a->kind] - places[b->kind];
    if (a->seconds != b->seconds) return a->seconds < b->seconds ? -1 : 1;
    return a->line_number - b->line_number;
}

static void free_entry(const rd_collected *entry) {
    free(entry->key);
    free(entry->line);
}

static void put_in_order(rd_collection *all) {
    qsort(all->entries, (size_t)all->count, sizeof *all->entries, by_subject_and_age);
    int64_t kept = 0;
    for (int64_t i = 0; i < all->count; i++)
        if (i + 1 < all->count && !by_subject(&all->entries[i], &all->entries[i + 1])) free_entry(&all->entries[i]);
        else all->entries[kept++] = all->entries[i];
    all->count = kept;
    qsort(all->entries, (size_t)all->count, sizeof *all->entries, as_written);
}

raddle_status rd_collect(const char *text, const char *source, const rd_operation *const *operations,
                         const raddle_tune_options *options, rd_collection *out) {
    *out = (rd_collection){0};
    rd_catalog catalog;
    raddle_status status = rd_catalog_read(operations, NULL, NULL, &catalog);
    if (status == RADDLE_OK) status = read_entries(text, source, &(rd_judge){.catalog = &catalog}, options, out);
    if (status == RADDLE_OK && out->count) put_in_order(out);
    rd_catalog_free(&catalog);
    return status;
}

void rd_collection_free(rd_collection *collection) {
    for (int64_t i = 0; i < collection->count; i++) free_entry(&collection->entries[i]);
    free(collection->entries);
    free(collection->sections);
}

raddle_status rd_collection_text(const rd_collection *collection, int64_t fastest, bool chooses, char **out) {
    int64_t room = 1 + (int64_t)collection->section_count * (RD_TUNING_LINE_BYTES + 2);
    for (int64_t i = 0; i < collection->count; i++) room += 2 * ((int64_t)strlen(collection->entries[i].line) + 1);
    char *at = *out = rd_allocate(room, 1);
    if (!at) return RADDLE_NO_MEMORY;
    const rd_collected *const end = collection->entries + collection->count;
    for (const rd_collected *entry = collection->entries, *first = entry; entry != end; entry++) {
        if (entry == collection->entries || entry->section != entry[-1].section) {
            char heading[RD_TUNING_LINE_BYTES];
            rd_write_tuning_section(&collection->sections[entry->section], heading);
            at += sprintf(at, "%s%s\n", at == *out ? "" : "\n", heading);
        }
        if (by_key(first, entry)) first = entry;
        if (entry->kind != RD_TIMED || !fastest || entry - first < fastest) at += sprintf(at, "%s\n", entry->line);
        const bool is_last = entry + 1 == end || by_key(entry, entry + 1);
        if (chooses && is_last && first->kind == RD_TIMED && entry->kind != RD_CHOSEN)
            at += sprintf(at, "%.*s\n", (int)first->outcome, first->line);
    }
    return RADDLE_OK;
}
