/* A kernel file of the user's. */
#ifndef RD_TUNE_USER_FILE_H
#define RD_TUNE_USER_FILE_H

#include "device/expression.h"
#include "device/source.h"

typedef struct {
    char *path;
    char *code;       /* the file without its comments, with each line where it was */
    rd_source source; /* for the compiler; it owns its strings */
} rd_user_file;

/* Reads the file, unless `text` is its content. rd_user_file_free follows in any case. */
raddle_status rd_user_file_read(const char *path, const char *text, rd_user_file *out);
void rd_user_file_free(rd_user_file *file);

/* What follows "WORD(" in the declaration of this number, from 0, that starts a line so; NULL past the last. */
const char *rd_user_declaration(const rd_user_file *file, const char *word, int number);

/* Puts the path and the line of `at`, a place in the code, before the message. */
void rd_user_file_blame(const rd_user_file *file, const char *at);
#define rd_fail_at(file, at, ...) (rd_set_error(__VA_ARGS__), rd_user_file_blame(file, at), RADDLE_BAD_FILE)

static inline const char *rd_skip_blanks(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\n') text++;
    return text;
}

/* What follows the parenthesis that closes the one at `open`; the end of the text if none does. */
const char *rd_skip_parentheses(const char *open);

#endif
