/* Saved indexes, ours and Faiss's, as commands recognise, open and write them. */
#ifndef CLI_SAVED_H
#define CLI_SAVED_H

#include "outcome.h"

/* By the name's ending alone. */
bool cli_names_index(const char *path);
bool cli_names_faiss(const char *path);

/* By the name's ending or, for a regular file, its first bytes. */
bool cli_is_saved(const char *path);
bool cli_is_faiss(const char *path);

cli_outcome cli_saved_open(const char *path, raddle_device *device, const char *variant, raddle_index **out);

/* Writes Faiss's format if the name asks for it, and otherwise ours. */
cli_outcome cli_saved_write(const raddle_index *index, const char *path);

/* Fails as writing such an index would, and writes nothing. */
cli_outcome cli_saved_check(const raddle_index *index, const char *path);

bool cli_is_folder(const char *path);

/* 0 if it is no regular file. */
int64_t cli_file_bytes(const char *path);

#endif
