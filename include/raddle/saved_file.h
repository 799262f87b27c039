/* What holds for every file that Raddle saves, whatever is in it. docs/format.md defines the format. */
#ifndef RADDLE_SAVED_FILE_H
#define RADDLE_SAVED_FILE_H

#include <raddle/base.h>

/* The eight bytes with which such a file begins. */
#define RADDLE_SAVED_FILE_MAGIC "\211RADDLE\n"

typedef struct {
    uint32_t size;
    uint32_t reserved; /* must be 0 */
    raddle_progress_fn progress;
    void *progress_context;
} raddle_verify_options;

/* Reads the whole file, and gives RADDLE_BAD_FILE if any byte is not as it was written. Opening a large file checks
 * only its structure. */
RADDLE_API raddle_status raddle_saved_file_verify(const char *path, const raddle_verify_options *options);

#endif
