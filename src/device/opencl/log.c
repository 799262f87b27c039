#include "device/opencl/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define NAMELESS "<kernel>:"
#define DIRECTIVE "#line 1 \""

/* How the line is known by the last directive before it, if there is one. */
static void find_origin(const char *text, long *line, const char **name) {
    long first = 0;
    for (long number = 1; text && number < *line; number++) {
        if (!strncmp(text, DIRECTIVE, strlen(DIRECTIVE))) first = number, *name = text + strlen(DIRECTIVE);
        text = strchr(text, '\n');
        if (text) text++;
    }
    *line -= first;
}

void rd_opencl_place_errors(const char *text) {
    char placed[RD_MESSAGE_BYTES];
    const char *rest = raddle_last_error();
    size_t used = 0;
    for (const char *found; used < sizeof placed && (found = strstr(rest, NAMELESS));) {
        char *end;
        const char *name = "<kernel>\"";
        long line = strtol(found + strlen(NAMELESS), &end, 10);
        find_origin(text, &line, &name);
        used += (size_t)snprintf(placed + used, sizeof placed - used, "%.*s%.*s:%ld", (int)(found - rest), rest,
                                 (int)strcspn(name, "\""), name, line);
        rest = end;
    }
    if (used) rd_set_error("%s%s", placed, used < sizeof placed ? rest : "");
}
