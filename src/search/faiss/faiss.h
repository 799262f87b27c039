/* Faiss's index files. docs/faiss.md says what can pass each way. */
#ifndef RD_SEARCH_FAISS_H
#define RD_SEARCH_FAISS_H

#include "base/progress.h"
#include "io/file.h"
#include "search/contents.h"

/* Whether a file begins as any of Faiss's do, those that are refused included. */
bool rd_is_faiss_file(const rd_bytes *file);

/* Checks every size, link, list number and id. Free `out` even if this fails. */
raddle_status rd_faiss_read(const char *path, const rd_bytes *file, rd_contents *out);

/* Fails if the format cannot hold this kind of index. */
raddle_status rd_faiss_check(const rd_recipe *recipe);

/* Any old file stays whole until the new one is complete. The device links the upper levels of a graph. */
raddle_status rd_faiss_write(raddle_device *device, const char *path, const rd_contents *contents,
                             const rd_progress *progress);

#endif
