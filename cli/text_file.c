#include "text_file.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static cli_outcome cannot_write(const char *path) { return cli_fail("%s: cannot write: %s", path, strerror(errno)); }

bool cli_is_written_in_place(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 &&
           (!S_ISREG(about.st_mode) || strncmp(path, "/dev/std", 8) == 0 || strncmp(path, "/dev/fd/", 8) == 0);
}

cli_outcome cli_text_file_open(const char *path, cli_text_file *out) {
    *out = (cli_text_file){.name = path};
    if (cli_is_written_in_place(path)) out->stream = fopen(path, "ae");
    else {
        out->path = realpath(path, NULL); /* a link keeps pointing at the file */
        if (!out->path) out->path = strdup(path);
        char *temporary;
        if (!out->path || asprintf(&temporary, "%s.%d.part", out->path, (int)getpid()) < 0) return cannot_write(path);
        out->temporary = temporary;
        out->stream = fopen(temporary, "we");
    }
    return out->stream ? CLI_OK : cannot_write(path);
}

cli_outcome cli_text_file_hold(cli_text_file *out) {
    *out = (cli_text_file){.name = "memory"};
    out->stream = open_memstream(&out->held, &out->held_bytes);
    return out->stream ? CLI_OK : cannot_write(out->name);
}

static void append(void *stream, const char *data, int64_t bytes) { (void)fwrite(data, 1, (size_t)bytes, stream); }

cli_outcome cli_text_file_pass_on(cli_text_file *file, cli_take_fn *take, void *context) {
    if (cli_is_leader()) return cli_team_collect(NULL, 0, take ? take : append, take ? context : file->stream);
    if (fflush(file->stream) || ferror(file->stream)) return cannot_write(file->name);
    CLI_TRY(cli_team_collect(file->held, (int64_t)file->held_bytes, NULL, NULL));
    return fseek(file->stream, 0, SEEK_SET) ? cannot_write(file->name) : CLI_OK;
}

cli_outcome cli_text_file_close(cli_text_file *file, cli_outcome outcome) {
    const char *path = file->name;
    if (file->stream) {
        const bool has_failed = ferror(file->stream);
        if ((fclose(file->stream) || has_failed) && outcome == CLI_OK) outcome = cannot_write(path);
        if (file->temporary && outcome == CLI_OK && rename(file->temporary, file->path)) outcome = cannot_write(path);
        if (file->temporary && outcome != CLI_OK) (void)unlink(file->temporary);
    }
    free(file->path);
    free(file->temporary);
    free(file->held);
    *file = (cli_text_file){0};
    return outcome;
}

bool cli_has_ending(const char *path, const char *ending) {
    const char *last = strrchr(path, '.');
    return last && strcasecmp(last, ending) == 0;
}

bool cli_is_formula(const char *text) {
    text += strspn(text, "'");
    char *end;
    (void)strtod(text, &end);
    return *text && text[1] && *end && strchr("=+-@\t\r", *text);
}

/* A file's name may hold any bytes. */
int cli_character_bytes(const unsigned char *text) {
    if (*text < 0x80) return *text >= ' ';
    const int bytes = __builtin_clz(~((unsigned)*text << 24));
    if (*text < 0xc2 || *text > 0xf4) return 0;
    for (int i = 1; i < bytes; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    return bytes;
}

void cli_put_markup(FILE *stream, const char *text) {
    while (*text) {
        const int bytes = cli_character_bytes((const unsigned char *)text);
        if (strchr("<>&", *text)) cli_put(stream, "&#%d;", *text);
        else cli_put(stream, "%.*s", bytes ? bytes : 1, bytes ? text : "?");
        text += bytes ? bytes : 1;
    }
}
