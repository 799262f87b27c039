#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_SIZED_STRUCT = 4096 };

static _Thread_local char message[RD_MESSAGE_BYTES];

const char *raddle_version(void) { return RD_VERSION_TEXT; }

const char *raddle_last_error(void) { return message; }

void rd_set_error(const char *format, ...) {
    char text[RD_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

void rd_keep_failure(rd_failure *kept, raddle_status status) {
    kept->status = status;
    if (status != RADDLE_OK) memcpy(kept->message, message, sizeof message);
}

raddle_status rd_restore_failure(const rd_failure *kept) {
    if (kept->status != RADDLE_OK) memcpy(message, kept->message, sizeof message);
    return kept->status;
}

static raddle_status read_size(const void *given, const char *what, uint32_t *size) {
    memcpy(size, given, sizeof *size);
    if (*size < 2 * sizeof *size || *size > LARGEST_SIZED_STRUCT || *size % sizeof *size)
        return rd_fail(RADDLE_INVALID, "%s has size %" PRIu32 "; set its size field to sizeof(%s)", what, *size, what);
    return RADDLE_OK;
}

static raddle_status unknown_field(const char *what) {
    return rd_fail(RADDLE_UNAVAILABLE, "%s sets a field that Raddle %s does not have", what, raddle_version());
}

raddle_status rd_read_sized(void *out, uint32_t size, const void *given, const char *what) {
    memset(out, 0, size);
    if (given) {
        uint32_t theirs;
        RD_TRY(read_size(given, what, &theirs));
        for (uint32_t at = size; at < theirs; at++)
            if (((const char *)given)[at]) return unknown_field(what);
        memcpy(out, given, theirs < size ? theirs : size);
    }
    memcpy(out, &size, sizeof size);
    return RADDLE_OK;
}

raddle_status rd_read_sized_reserved(void *out, uint32_t size, const void *given, const char *what) {
    RD_TRY(rd_read_sized(out, size, given, what));
    uint32_t head[2];
    memcpy(head, out, sizeof head);
    return head[1] ? unknown_field(what) : RADDLE_OK;
}

raddle_status rd_write_sized(void *given, const void *filled, uint32_t size, const char *what) {
    uint32_t theirs;
    RD_TRY(read_size(given, what, &theirs));
    memset(given, 0, theirs);
    memcpy(given, filled, theirs < size ? theirs : size);
    memcpy(given, &theirs, sizeof theirs);
    return RADDLE_OK;
}

raddle_status rd_report_progress(raddle_progress_fn progress, void *context, double done) {
    if (progress && progress(context, done)) return rd_fail(RADDLE_CANCELLED, "cancelled by the progress callback");
    return RADDLE_OK;
}
