#include "tune/import.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "report.h"
#include "tune/clblast.h"

static void note(void *skipped, const char *text) {
    enum { MOST_NOTES = 50 };
    const int64_t count = ++*(int64_t *)skipped;
    if (count <= MOST_NOTES + 1) cli_note("%s", count <= MOST_NOTES ? text : "More are skipped.");
}

static cli_outcome read_text(const char *path, char **out) {
    FILE *file = fopen(path, "rbe");
    if (!file) return cli_fail("%s: cannot open: %s", path, strerror(errno));
    size_t room = 0;
    const ssize_t length = getdelim(out, &room, '\0', file);
    const int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (error) return cli_fail("%s: cannot read: %s", path, strerror(error));
    if (length <= 0) return cli_fail("%s: it is empty", path);
    return (*out)[length - 1] ? CLI_OK : cli_fail("%s: it holds zero bytes, as UTF-16 does; save it as UTF-8", path);
}

static cli_outcome import_text(const char *path, const char *text) {
    int64_t imported = 0, skipped = 0;
    const raddle_tune_options options = {.size = sizeof options, .note = note, .context = &skipped};
    const char *start = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3);
    if (start[strspn(start, " \t\r\n")] == '{') CLI_TRY(cli_import_clblast(path, start, &imported, &options));
    else CLI_TRY(cli_library(raddle_tuning_import(text, path, &imported, &options)));
    cli_report_row(
        "files",
        (cli_field[]){cli_text("file", path), cli_count("imported", imported), cli_count("skipped", skipped), {0}});
    return CLI_OK;
}

cli_outcome cli_import_tuning(const char *path) {
    char *text = NULL;
    cli_outcome outcome = read_text(path, &text);
    if (outcome == CLI_OK) outcome = import_text(path, text);
    free(text);
    return outcome;
}
