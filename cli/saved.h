/* Saved indexes, as commands recognise and open them. */
#ifndef CLI_SAVED_H
#define CLI_SAVED_H

#include "outcome.h"

/* By the name's ending or, for a regular file, its first bytes. */
bool cli_is_saved(const char *path);

cli_outcome cli_saved_open(const char *path, raddle_device *device, const char *variant, raddle_index **out);

/* 0 if it is no regular file. */
int64_t cli_file_bytes(const char *path);

#endif
