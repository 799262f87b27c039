/* Text files that commands write. A regular one has another name until it is whole, so a failure leaves the old one. */
#ifndef CLI_TEXT_FILE_H
#define CLI_TEXT_FILE_H

#include <stdio.h>

#include "team.h"

/* All zeros is a closed one. */
typedef struct {
    const char *name;
    char *path, *temporary;
    FILE *stream;
    char *held; /* what a follower has written since it was last passed on */
    size_t held_bytes;
} cli_text_file;

/* Such as a pipe. */
bool cli_is_written_in_place(const char *path);

/* Close the file even if this fails. */
cli_outcome cli_text_file_open(const char *path, cli_text_file *out);

/* In place of opening, for a process that follows the leader. The file must stay where it is. */
cli_outcome cli_text_file_hold(cli_text_file *out);

/* The leader gives what the followers hold to `take` or, if that is NULL, appends it to its own file. */
cli_outcome cli_text_file_pass_on(cli_text_file *file, cli_take_fn *take, void *context);

/* Keeps the file if `outcome` is CLI_OK. Gives the first failure. */
cli_outcome cli_text_file_close(cli_text_file *file, cli_outcome outcome);

/* In any letter case. */
bool cli_has_ending(const char *path, const char *ending);

/* The bytes of the UTF-8 character at `text`, or 0 if there is none that XML allows. */
int cli_character_bytes(const unsigned char *text);

/* Whether a spreadsheet would run the text. In CSV it then gets quotes and an apostrophe, as the library's files do. */
bool cli_is_formula(const char *text);

/* Errors in these two show when the file is closed. */
#define cli_put(stream, ...) ((void)fprintf(stream, __VA_ARGS__))

/* Text within HTML or SVG. */
void cli_put_markup(FILE *stream, const char *text);

#endif
